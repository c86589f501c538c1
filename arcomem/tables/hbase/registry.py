"""What arcomem knows of each HBase table, kept in a table of its own."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import xxhash
from isal import isal_zlib

from arcomem import storage
from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage import Location
from arcomem.storage.hbase import HBase
from arcomem.tables.hbase.cells import gather, spread, write_all
from arcomem.tables.hbase.ranges import KeyRange
from arcomem.tables.ingest import Archive

if TYPE_CHECKING:
    from happybase import Connection

REGISTRY = "arcomem_tables"
_VERSION = 1
_HEAD, _DATA = b"t:state", b"t:data"


@dataclass
class State:
    kind: Literal["crawl", "plain", "unfinished"] = "plain"  # as is a table that others made
    archives: list[Archive] = field(default_factory=list)
    ranges: list[KeyRange] = field(default_factory=list)


class Registry:
    """Row `TABLE` names the current state; rows `TABLE/CHECKSUM...` hold immutable files."""

    def __init__(self, hbase: HBase, table: str) -> None:
        self._hbase, self._table = hbase, table
        self._key = table.encode()
        found = hbase.rows(REGISTRY, [self._key]) if hbase.exists(REGISTRY) else {}
        self.head = found.get(self._key, {}).get(_HEAD)

    def state(self) -> State:
        if not self.head:
            return State()
        data = json.loads(isal_zlib.decompress(self.read(self.head.decode())))
        if data["version"] > _VERSION:
            raise ArcomemError(f"table '{self._table}' has a newer format; upgrade arcomem.")
        archives = list(map(Archive.from_json, data["archives"]))
        return State(data["kind"], archives, [KeyRange(*span) for span in data["ranges"]])

    def commit(self, state: State) -> None:
        """Fails if another writer has committed since this one looked."""
        archives = [archive.to_json() for archive in state.archives]
        data = {
            "version": _VERSION,
            "kind": state.kind,
            "archives": archives,
            "ranges": state.ranges,
        }
        stored = isal_zlib.compress(json.dumps(data).encode())
        head = f"{xxhash.xxh3_64_hexdigest(stored)}.state".encode()

        def swap(connection: "Connection") -> bool:
            from Hbase_thrift import Mutation  # a module that importing happybase generates

            put = Mutation(column=_HEAD, value=head)
            swapped = connection.client.checkAndPut(
                REGISTRY.encode(), self._key, _HEAD, self.head, put, {}
            )
            # A first attempt may have got through before its connection broke.
            return swapped or connection.table(REGISTRY).row(self._key).get(_HEAD) == head

        if not self._hbase.exists(REGISTRY):
            self._hbase.create(REGISTRY, ["t"])
        self._write(head.decode(), stored)
        if not self._hbase.call(swap):
            raise ArcomemError(f"another run changed table '{self._table}' meanwhile; try again.")
        self.head = head

    def download(self, names: Iterable[str], folder: Location) -> None:
        for name in names:
            with storage.staged_file(storage.join(folder, name)) as path:
                path.write_bytes(self.read(name))

    def upload(self, names: Iterable[str], folder: Location) -> None:
        for name in names:
            self._write(name, storage.read_bytes(storage.join(folder, name)))

    def verify(self, names: Iterable[str]) -> int:
        return sum(bool(self.read(name)) for name in names)

    def _row(self, name: str) -> bytes:
        return f"{self._table}/{name}".encode()

    def _write(self, name: str, stored: bytes) -> None:
        rows = ((self._row(name), cells) for cells in spread(_DATA, [stored]))
        write_all(self._hbase, REGISTRY, rows)

    def read(self, name: str) -> bytes:
        stored = b"".join(gather(self._hbase, REGISTRY, self._row(name), _DATA, {}))
        if not name.startswith(xxhash.xxh3_64_hexdigest(stored)):
            raise DamagedError(
                f"row {self._row(name).decode()} of {REGISTRY} is damaged or missing. Drop table "
                f"'{self._table}', and ingest its archives again."
            )
        return stored
