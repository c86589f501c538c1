"""The shares of an HBase table: ranges of keys, or the rows that came of a part of an archive."""

from collections.abc import Iterator
from dataclasses import dataclass

from arcomem.archive import Resource
from arcomem.archive.catalogue import Part, entries_in
from arcomem.storage.hbase import HBase
from arcomem.tables.base import Split, Wanted, not_a_crawl
from arcomem.tables.columns import Row
from arcomem.tables.hbase.crawl import CrawlRows, Stored
from arcomem.tables.hbase.registry import Registry

_PLAIN_PAGE = 100  # rows of unknown size


@dataclass
class RangeSplit(Split):
    hbase: HBase
    table: str
    crawl: CrawlRows | None
    start: bytes
    stop: bytes | None
    fingerprint: str
    records: int
    bytes: int

    def resources(self, wanted: Wanted | None = None) -> Iterator[Resource]:
        if not self.crawl:
            raise not_a_crawl(self.table)
        return self.crawl.resources(self.crawl.scan(self.start, self.stop), wanted)

    def rows(self) -> Iterator[Row]:
        if self.crawl:
            yield from super().rows()
            return
        for key, cells in self.hbase.scan(self.table, self.start, self.stop, page=_PLAIN_PAGE):
            yield _text(key), {_text(name): value for name, value in cells.items()}


@dataclass
class PartSplit(Split):
    crawl: CrawlRows
    part: Part

    def __post_init__(self) -> None:
        self.fingerprint, self.records, self.bytes = self.part[:3]

    def resources(self, wanted: Wanted | None = None) -> Iterator[Resource]:
        stored = Registry(self.crawl.hbase, self.crawl.table).read(self.part.name)
        return self.crawl.resources(map(Stored.of_entry, entries_in(stored)), wanted)


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")
