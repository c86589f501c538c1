"""Captures as HBase rows: the family `meta` to filter on, and `content` with the bodies."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import xxhash

from arcomem.archive import Capture, Resource
from arcomem.archive.bodies import Bodies, no_original
from arcomem.archive.catalogue import Part
from arcomem.archive.entries import Entry
from arcomem.archive.resource import Body
from arcomem.common.errors import DamagedError
from arcomem.common.fingerprint import fingerprint
from arcomem.storage import Location
from arcomem.storage.hbase import Cells, HBase, Row
from arcomem.tables.base import Wanted
from arcomem.tables.columns import capture_in, meta_columns
from arcomem.tables.hbase.cells import BATCH_BYTES, gather, spread, write_all
from arcomem.tables.ingest import Archive

FAMILIES = ("meta", "content")
_HEADERS, _PAYLOAD = b"content:headers", b"content:payload"
_ORIGINAL, _REVISIT_HEADERS = b"meta:original", b"meta:revisit_headers"
_BATCH_ROWS = 500
_BATCHES_AHEAD = 2
_FETCHERS = ThreadPoolExecutor(_BATCHES_AHEAD + 1)


def source_column(archive: Archive) -> bytes:
    """Marks an archive's rows, which count only once the registry lists that archive."""
    return f"meta:source.{fingerprint(archive.info)[:12]}".encode()


def upload(
    hbase: HBase, table: str, folder: Location, part: Part, source: bytes, revisits_only: bool
) -> None:
    """Safe to repeat. `revisits_only` updates those that have found their original."""
    bodies = Bodies(folder)

    def rows(entry: Entry) -> Iterator[Row]:
        key, meta = entry.id.encode(), meta_columns(entry.capture()) | {source: b""}
        if entry.reference:
            meta[_REVISIT_HEADERS] = entry.reference.head.encode("latin-1")
            meta[_ORIGINAL] = entry.original.encode()
        elif entry.place:
            body = bodies.read(entry.place)
            yield from ((key, cells) for cells in spread(_PAYLOAD, body.payload()))
            meta[_HEADERS] = body.head.encode("latin-1")
        yield key, meta

    entries = [entry for entry in part.entries(folder) if entry.original or not revisits_only]
    write_all(hbase, table, (row for entry in entries for row in rows(entry)))
    hbase.close()


class Stored(NamedTuple):
    """A capture, and how to come by its body."""

    capture: Capture
    body_key: bytes  # a revisit's is that of its original, or empty
    own_head: str

    @classmethod
    def in_row(cls, key: bytes, meta: Cells) -> "Stored":
        head = meta.get(_REVISIT_HEADERS, b"").decode("latin-1")
        return cls(capture_in(key, meta), meta.get(_ORIGINAL, key), head)

    @classmethod
    def of_entry(cls, entry: Entry) -> "Stored":
        if entry.reference:
            return cls(entry.capture(), entry.original.encode(), entry.reference.head)
        return cls(entry.capture(), entry.id.encode(), "")


@dataclass(frozen=True)
class CrawlRows:
    """The rows of the archives that have been committed."""

    hbase: HBase
    table: str
    sources: frozenset[bytes]

    def scan(self, start: bytes = b"", stop: bytes | None = None) -> Iterator[Stored]:
        rows = self.hbase.scan(self.table, start, stop, columns=[b"meta"])
        return (Stored.in_row(*row) for row in rows if not self.sources.isdisjoint(row[1]))

    def resources(self, captures: Iterable[Stored], wanted: Wanted | None) -> Iterator[Resource]:
        """Bodies come in batches: none until one is asked for, and then two batches ahead."""
        chosen = (stored for stored in captures if not wanted or wanted(stored.capture))
        batches = (_Batch(self.hbase, self.table, batch) for batch in _in_batches(chosen))
        window = deque(islice(batches, _BATCHES_AHEAD))
        while window:
            window.extend(islice(batches, 1))
            batch = window.popleft()
            fetch = cache(partial(batch.bodies, tuple(window)))
            for capture, key, own_head in batch.captures:
                load = partial(self._body, key, capture.digest, fetch) if key else no_original
                yield Resource(capture, load, own_head)

    def _body(self, key: bytes, digest: str, fetch: Callable[[], dict[bytes, Cells]]) -> Body:
        cells = fetch().get(key, {})

        def payload() -> Iterator[bytes]:
            found = xxhash.xxh3_128()
            for piece in gather(self.hbase, self.table, key, _PAYLOAD, cells):
                found.update(piece)
                yield piece
            if found.hexdigest() != digest:
                raise DamagedError(
                    f"the body in row {key.decode()} of table '{self.table}' is damaged or "
                    "missing. Drop the table, and ingest its archives again."
                )

        return Body(cells.get(_HEADERS, b"").decode("latin-1"), payload)


@dataclass
class _Batch:
    hbase: HBase
    table: str
    captures: list[Stored]
    _requested: Future[dict[bytes, Cells]] | None = None

    def bodies(self, following: Iterable["_Batch"]) -> dict[bytes, Cells]:
        """By key. The server prepares those that follow while these are in use."""
        own, *_ = [batch._request() for batch in (self, *following)]
        return own.result()

    def _request(self) -> Future[dict[bytes, Cells]]:
        self._requested = self._requested or _FETCHERS.submit(self._fetch)
        return self._requested

    def _fetch(self) -> dict[bytes, Cells]:
        keys = sorted({stored.body_key for stored in self.captures} - {b""})
        return self.hbase.rows(self.table, keys, [_HEADERS, _PAYLOAD])


def _in_batches(captures: Iterable[Stored]) -> Iterator[list[Stored]]:
    batch: list[Stored] = []
    size = 0
    for stored in captures:
        batch.append(stored)
        if (size := size + stored.capture.size) >= BATCH_BYTES or len(batch) == _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    yield batch
