"""What every kind of table offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from arcomem.archive import Account, Capture, Resource
from arcomem.archive.capture import clean_url
from arcomem.archive.survey import PIECE_BYTES
from arcomem.common.errors import ArcomemError, suggest
from arcomem.engines import Engine
from arcomem.storage import Location
from arcomem.tables.columns import Row, crawl_row
from arcomem.tables.ingest import IngestReport

Wanted = Callable[[Capture], bool]


@dataclass(frozen=True)
class MimetypeFilter:
    """The regular expression must match the whole type."""

    regex: str
    use_header: bool = False

    def __call__(self, capture: Capture) -> bool:
        mimetype = capture.mimetype if self.use_header else capture.detected_mimetype
        return re.fullmatch(self.regex, mimetype) is not None


class Split(ABC):
    """A share of a table that a task can read for itself."""

    fingerprint: str  # changes whenever the content may have
    records: int  # an estimate, as is `bytes`
    bytes: int

    @abstractmethod
    def resources(self, wanted: Wanted | None = None) -> Iterator[Resource]:
        """Reads no body but those that are wanted."""

    def rows(self) -> Iterator[Row]:
        return map(crawl_row, self.resources())


class Tables(ABC):
    address: str

    def check(self) -> None:  # noqa: B027
        """Fails within seconds, naming the service, if the tables can't be reached."""

    @abstractmethod
    def names(self) -> list[str]: ...

    def exists(self, table: str) -> bool:
        return table in self.names()

    @abstractmethod
    def ingest(
        self,
        paths: Iterable[str | Path],
        table: str,
        engine: Engine,
        piece_bytes: int = PIECE_BYTES,
    ) -> IngestReport:
        """Adds the archives in files, folders and globs: all of them or, if killed, none."""

    @abstractmethod
    def accounts(self, table: str) -> list[Account]:
        """What each ingested file gave; nothing for a plain table."""

    @abstractmethod
    def splits(self, table: str) -> Sequence[Split]:
        """In the order that is quickest to read: HBase's is by key, an embedded crawl's by file."""

    def splits_by_file(self, table: str) -> Sequence[Split]:
        """A crawl in the order of its archives, for work whose result depends on the order."""
        return self.splits(table)

    @abstractmethod
    def captures(self, table: str) -> Iterator[Capture]: ...

    @abstractmethod
    def replace(self, table: str, row_files: Sequence[Location]) -> None:
        """Makes a plain table of `RowWriter`'s files. Rows with one key merge; later cells win."""

    @abstractmethod
    def verify(self) -> int:
        """Checks the stored files against their checksums, and returns how many there are."""

    def find(self, table: str, url: str, date: datetime | None = None) -> Resource:
        """The capture of a URL that is nearest to a date, or else the latest."""
        found = list(self._resources_of(table, clean_url(url)))
        if not found:
            raise ArcomemError(f"table '{table}' has no capture of {url}; see `arcomem list`.")

        def rank(resource: Resource) -> tuple[object, ...]:
            distance = abs(resource.date - date) if date else -resource.date.timestamp()
            return not resource.digest, distance, resource.truncated, resource.id

        return min(found, key=rank)

    @abstractmethod
    def _resources_of(self, table: str, url: str) -> Iterable[Resource]: ...

    def _missing(self, table: str) -> ArcomemError:
        advice = suggest(table, self.names()) or " Ingest some archives first, or give --input."
        return ArcomemError(f"there is no table '{table}' in {self.address}.{advice}")


def not_a_crawl(table: str) -> ArcomemError:
    return ArcomemError(f"table '{table}' holds plain rows, not a crawl; use an hbaseProcess.")


def is_a_crawl(table: str) -> ArcomemError:
    return ArcomemError(f"table '{table}' holds a crawl, which a module's output never replaces.")
