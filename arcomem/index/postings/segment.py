"""One segment's files, all mapped when it is opened."""

import zlib
from functools import cached_property
from pathlib import Path

import numpy as np

from arcomem.index.postings.arrays import ArraysFile
from arcomem.index.postings.pages import PagedFile


def seed_of(lengths: np.ndarray) -> int:
    """What a segment's checksums start from, so that lists made for other documents fail them."""
    return zlib.crc32(lengths.data)


class Segment:
    """The lists, lengths, fields and priors of a run of documents, which it numbers from 0."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = Path(folder)
        self.lengths = ArraysFile(folder / "lengths").read()["lengths"]
        self.postings = PagedFile(folder / "postings", seed_of(self.lengths))
        self._fields = ArraysFile(folder / "fields")
        self._priors = ArraysFile(folder / "priors")
        self.binned = self.binning = None
        if (folder / "binned").exists():
            self.binned = PagedFile(folder / "binned", seed_of(self.lengths))
            self.binning = ArraysFile(folder / "binning")

    @cached_property
    def fields(self) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each field's elements: their documents, begins and ends."""
        return {
            name: (np.cumsum(gaps, dtype=np.int64), begins, begins + sizes)
            for name, (gaps, begins, sizes) in self._fields.read().items()
        }

    @cached_property
    def priors(self) -> dict[str, np.ndarray]:
        return self._priors.read()
