"""What a map task reads: a split of captures, of rows or of lines."""

import bz2
import gzip
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.common.fingerprint import fingerprint

if TYPE_CHECKING:
    from arcomem.archive import Capture, Resource
    from arcomem.tables import Split

Filter = Callable[["Capture"], bool] | None

MAX_LINE_BYTES = 256 * 2**20
DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open}


class Source(ABC):
    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Changes whenever the records may have."""

    @abstractmethod
    def records(self, filters: Sequence[Filter]) -> Iterator[Any]:
        """The records that any of the filters wants."""

    def arguments(self, record: Any) -> tuple[Any, ...]:
        """What the mapper is called with."""
        return record

    @abstractmethod
    def identify(self, record: Any) -> str:
        """A name for the record that is the same on every engine."""

    @abstractmethod
    def locate(self, record: Any) -> str:
        """Where a user can find the record."""


@dataclass(frozen=True)
class TableSource(Source):
    split: "Split"

    @property
    def fingerprint(self) -> str:
        return self.split.fingerprint


class Captures(TableSource):
    def records(self, filters: Sequence[Filter]) -> Iterator["Resource"]:
        return self.split.resources(lambda capture: any(not f or f(capture) for f in filters))

    def arguments(self, record: "Resource") -> tuple[Any, ...]:
        return (record,)

    def identify(self, record: "Resource") -> str:
        return record.id

    def locate(self, record: "Resource") -> str:
        return f"{record.url} ({record.file}, offset {record.offset})"


class Rows(TableSource):
    def records(self, filters: Sequence[Filter]) -> Iterator[tuple[str, dict[str, bytes]]]:
        return self.split.rows()

    def identify(self, record: tuple[str, Any]) -> str:
        return record[0]

    def locate(self, record: tuple[str, Any]) -> str:
        return f"the row {record[0]!r}"


@dataclass(frozen=True)
class Lines(Source):
    """The lines that begin within a range of a UTF-8 file's bytes."""

    file: storage.FileInfo  # as the user knows it
    copy: storage.Location  # where the task can read it
    start: int = 0
    stop: float = float("inf")

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.file, self.start, self.stop)

    def records(self, filters: Sequence[Filter]) -> Iterator[tuple[int, bytes]]:
        with storage.open_read(self.copy) as stream:
            if decompress := DECOMPRESSORS.get(self.copy.rpartition(".")[2]):
                stream = decompress(stream)
            try:
                offset = self.start and stream.seek(self.start - 1) + len(self._line(stream))
                while offset < self.stop and (line := self._line(stream)):
                    yield offset, line
                    offset += len(line)
            except (EOFError, OSError) as error:
                raise ArcomemError(f"{self.file.location} can't be read: {error}") from None

    def arguments(self, record: tuple[int, bytes]) -> tuple[Any, ...]:
        offset, line = record
        return self.file.location, line.rstrip(b"\r\n").decode("utf-8" if offset else "utf-8-sig")

    def identify(self, record: tuple[int, bytes]) -> str:
        return record[1].decode("latin-1")  # not its place, which differs with the engine's splits

    def locate(self, record: tuple[int, bytes]) -> str:
        return f"the line at offset {record[0]} of {self.file.location}"

    def _line(self, stream: Any) -> bytes:
        line = stream.readline(MAX_LINE_BYTES + 1)
        if len(line) > MAX_LINE_BYTES:
            limit = f"the limit of {MAX_LINE_BYTES >> 20} MB"
            raise ArcomemError(f"{self.file.location} has a line longer than {limit}.")
        return line


class First(Source):
    """The first records of several sources, for a trial."""

    def __init__(self, sources: Sequence[Source], count: int) -> None:
        self._sources, self._count = sources, count

    @property
    def fingerprint(self) -> str:
        return fingerprint([source.fingerprint for source in self._sources], self._count)

    def records(self, filters: Sequence[Filter]) -> Iterator[Any]:
        def read(source: Source) -> Iterator[Any]:
            self._current = source
            return source.records(filters)

        return islice(chain.from_iterable(map(read, self._sources)), self._count)

    def arguments(self, record: Any) -> tuple[Any, ...]:
        return self._current.arguments(record)

    def identify(self, record: Any) -> str:
        return self._current.identify(record)

    def locate(self, record: Any) -> str:
        return self._current.locate(record)
