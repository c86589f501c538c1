"""The columns that describe an index's documents, by document number."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from arcomem.index.document import METADATA, DocumentBatch
from arcomem.index.store.column import Column, ColumnWriter

COLUMNS = ("docno", *METADATA, "text")


class Documents:
    """A missing value is the empty string. Dates are in UTC, as in 2024-03-01T12:00:00Z."""

    def __init__(self, folder: Path) -> None:
        self.docno = Column(folder / "docno")
        self.url = Column(folder / "url")
        self.title = Column(folder / "title")
        self.date = Column(folder / "date")
        self.mimetype = Column(folder / "mimetype")
        self.digest = Column(folder / "digest")
        self.text = Column(folder / "text", cached_blocks=1)  # a block of it can be very large

    def __len__(self) -> int:
        return len(self.docno)

    def number(self, docno: str) -> int | None:
        """The number of the first document with that name, if there is one."""
        return self._numbers.get(docno)

    @cached_property
    def times(self) -> np.ndarray:
        """The dates as datetime64 to the second, with NaT for those that are missing."""
        return np.array([date[:-1] for date in self.date], "datetime64[s]")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.docno.values[::-1], reversed(range(len(self))), strict=True))


def stored_dates(batch: DocumentBatch) -> Sequence[str]:
    """The documents' dates in the one form that is stored. What is no date is left out."""
    dates = batch.column("date")
    stored = {date: _stored_date(date) for date in set(dates)}
    return list(map(stored.__getitem__, dates))


def _stored_date(text: str) -> str:
    from arcomem.archive.capture import parse_date

    seconds = parse_date(text) if text else None
    return "" if seconds is None else f"{np.datetime64(seconds, 's')}Z"


@contextmanager
def column_writers(folder: Path, names: tuple[str, ...]) -> Iterator[dict[str, ColumnWriter]]:
    """Makes the folder, and finishes its columns when the block succeeds."""
    folder.mkdir()
    with ExitStack() as files:
        writers = {
            name: ColumnWriter(files.enter_context(open(folder / name, "wb"))) for name in names
        }
        yield writers
        for writer in writers.values():
            writer.finish()
