"""The table operations on HBase. Writes are safe to repeat, and the registry commits them."""

import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from arcomem import storage
from arcomem.archive import Account, Capture, Resource
from arcomem.archive.capture import id_prefix
from arcomem.archive.survey import PIECE_BYTES
from arcomem.common.errors import ArcomemError
from arcomem.common.fingerprint import fingerprint
from arcomem.common.progress import progress
from arcomem.engines import Engine, Job
from arcomem.storage import Location
from arcomem.storage.hbase import HBase
from arcomem.storage.table_names import check_table_name
from arcomem.tables.base import Split, Tables, is_a_crawl, not_a_crawl
from arcomem.tables.hbase.cells import write_all
from arcomem.tables.hbase.crawl import FAMILIES, CrawlRows, source_column, upload
from arcomem.tables.hbase.ranges import KeyRange, key_ranges
from arcomem.tables.hbase.registry import REGISTRY, Registry, State
from arcomem.tables.hbase.splits import PartSplit, RangeSplit
from arcomem.tables.ingest import Archive, Ingestion, IngestReport, link_archives, linked_parts
from arcomem.tables.rows import merge_rows, read_rows

_KEYS_ONLY = b"FirstKeyOnlyFilter() AND KeyOnlyFilter()"


class HBaseTables(Tables):
    def __init__(self, address: str) -> None:
        self._hbase = HBase(address)
        self.address = str(self._hbase.address)

    def check(self) -> None:
        self._hbase.check()

    def names(self) -> list[str]:
        names = self._hbase.call(lambda connection: connection.tables())
        return sorted({name.decode() for name in names} - {REGISTRY})

    def exists(self, table: str) -> bool:
        """A table that a killed writer left doesn't count."""
        return super().exists(table) and Registry(self._hbase, table).state().kind != "unfinished"

    def ingest(
        self,
        paths: Iterable[str | Path],
        table: str,
        engine: Engine,
        piece_bytes: int = PIECE_BYTES,
    ) -> IngestReport:
        registry = Registry(self._hbase, check_table_name(table))
        state = registry.state() if self._hbase.exists(table) else State("unfinished")
        if state.kind == "plain":
            raise not_a_crawl(table)
        ingestion = Ingestion(paths, state.archives, piece_bytes)
        if ingestion.new:
            with tempfile.TemporaryDirectory(prefix="arcomem-ingest-") as local:
                folder = engine.scratch(Path(local))
                try:
                    ingestion.catalogue(folder, engine)
                    self._add(table, registry, state, ingestion.new, folder, engine)
                finally:
                    storage.remove(folder)
        return ingestion.report(table)

    def accounts(self, table: str) -> list[Account]:
        return [archive.account for archive in self._state(table).archives]

    def splits(self, table: str) -> Sequence[Split]:
        state = self._state(table)
        if state.kind == "crawl":
            crawl, ranges = self._crawl(table, state.archives), state.ranges
            version = [part.name for part in linked_parts(state.archives)]
        else:
            keys = self._hbase.scan(table, page=10_000, filter=_KEYS_ONLY)
            crawl, ranges = None, key_ranges((key, 0) for key, _ in keys)
            version = [uuid.uuid4().hex]  # anyone may have written to it
        content, starts = fingerprint(version), [bytes.fromhex(span.start) for span in ranges]
        return [
            RangeSplit(
                self._hbase, table, crawl, start, stop, fingerprint(content, span), *span[1:]
            )
            for span, start, stop in zip_longest(ranges, starts, starts[1:])
        ]

    def splits_by_file(self, table: str) -> Sequence[Split]:
        archives = sorted(self._archives(table), key=lambda archive: archive.info.location)
        crawl = self._crawl(table, archives)
        return [PartSplit(crawl, part) for part in linked_parts(archives)]

    def captures(self, table: str) -> Iterator[Capture]:
        return (stored.capture for stored in self._crawl(table, self._archives(table)).scan())

    def replace(self, table: str, row_files: Sequence[Location]) -> None:
        registry = Registry(self._hbase, check_table_name(table))
        if self._hbase.exists(table) and registry.state().kind == "crawl":
            raise is_a_crawl(table)
        names = {name for file in row_files for _, columns in read_rows(file) for name in columns}
        self._recreate(table, registry, {name.partition(":")[0] for name in names} or {"data"})
        cells = (
            (key.encode(), {name.encode(): value})
            for key, columns in merge_rows(row_files)
            for name, value in columns.items()
        )
        write_all(self._hbase, table, cells)
        registry.commit(State("plain"))

    def verify(self) -> int:
        """HBase checksums its own files, and a body is checked whenever it is read."""
        registries = (Registry(self._hbase, table) for table in self.names())
        return sum(
            registry.verify(_catalogue(registry.state().archives)) for registry in registries
        )

    def _resources_of(self, table: str, url: str) -> Iterable[Resource]:
        crawl, prefix = self._crawl(table, self._archives(table)), id_prefix(url).encode()
        return crawl.resources(crawl.scan(prefix, prefix + b":"), lambda found: found.url == url)

    def _add(
        self,
        table: str,
        registry: Registry,
        state: State,
        new: list[Archive],
        folder: Location,
        engine: Engine,
    ) -> None:
        """Earlier archives stay, even if their files have changed, as HBase has their bodies."""
        known = [archive for archive in state.archives if archive.account.state != "failed"]
        if not known and all(archive.account.state == "failed" for archive in new):
            return
        if state.kind == "unfinished":
            self._recreate(table, registry, FAMILIES)
        written = {part.name for archive in known for part in archive.linked}
        held = _catalogue(known)
        registry.download({part.name for archive in known for part in archive.parts}, folder)
        link_archives(archives := known + new, folder)

        def uploads(archives: list[Archive], revisits_only: bool) -> list[partial[None]]:
            return [
                partial(upload, self._hbase, table, folder, part, source_column(a), revisits_only)
                for a in archives
                for part in a.linked
                if part.records and not (revisits_only and part.name in written)
            ]

        # Revisits that readers can see must not point to rows that are yet to come.
        for tasks in filter(None, (uploads(new, False), uploads(known, True))):
            with progress("upload", len(tasks)) as advance:
                engine.results(Job("upload", tasks), advance)
        registry.upload(_catalogue(archives) - held, folder)
        registry.commit(State("crawl", archives, self._ranges(table)))

    def _ranges(self, table: str) -> list[KeyRange]:
        sizes = self._hbase.scan(table, page=10_000, columns=[b"meta:size"])
        return key_ranges((key, int(cells[b"meta:size"])) for key, cells in sizes)

    def _recreate(self, table: str, registry: Registry, families: Iterable[str]) -> None:
        registry.commit(State("unfinished"))
        self._hbase.drop(table)
        self._hbase.create(table, sorted(families))

    def _state(self, table: str) -> State:
        if not self._hbase.exists(table):
            raise self._missing(table)
        state = Registry(self._hbase, table).state()
        if state.kind == "unfinished":
            raise ArcomemError(
                f"table '{table}' in {self.address} is being written, or its writer was "
                "interrupted and must be run again."
            )
        return state

    def _archives(self, table: str) -> list[Archive]:
        if (state := self._state(table)).kind != "crawl":
            raise not_a_crawl(table)
        return state.archives

    def _crawl(self, table: str, archives: list[Archive]) -> CrawlRows:
        return CrawlRows(self._hbase, table, frozenset(map(source_column, archives)))


def _catalogue(archives: list[Archive]) -> set[str]:
    return {part.name for archive in archives for part in (*archive.parts, *archive.linked)}
