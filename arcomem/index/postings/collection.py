"""Segments read as one run of documents."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arcomem.common.errors import DamagedError
from arcomem.common.jit import kernel
from arcomem.common.jit.instructions import address_of
from arcomem.index.postings.cursor import CURSOR, count_at, read_positions, rewind, seek, unpack
from arcomem.index.postings.lanes import LANES
from arcomem.index.postings.lexicon import encode_terms, list_terms, open_list
from arcomem.index.postings.pages import FILE, PAGE, DamagedPage, PagedFile, damaged, verify
from arcomem.index.postings.segment import Segment

MISSING_PRIOR = math.log(1e-10)


class ListFiles:
    """A file of lists from each segment, for kernels to read."""

    def __init__(self, files: Sequence[PagedFile], bases: np.ndarray) -> None:
        self._files = files
        self._descriptions = np.array([file.description for file in files], FILE)
        self.arguments = self._descriptions, bases

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a kernel with the files, each one's first document (and the end), and the rest."""
        try:
            return function(*self.arguments, *arguments)
        except DamagedPage:
            raise self.damage() from None

    def damage(self) -> DamagedError:
        """The error for the file in which a kernel has met a `DamagedPage`."""
        file = self._files[int(self._descriptions["damaged"].argmax())]
        return damaged(file.path, "a page fails its checksum")

    def vocabulary(self, segment: int) -> list[str]:
        """The terms of one segment, in no useful order."""
        text = np.empty(self._descriptions[segment]["pages"] * PAGE, np.uint8)
        terms = text[: self.run(list_terms, segment, text)].tobytes().split(b"\xff")[:-1]
        return [term.decode("utf-8", "surrogatepass") for term in terms]

    def statistics(self, terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each term's total count, and its number of documents."""
        return self._statistics(*encode_terms(terms))

    def counts(self, terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The terms' lists end to end: where each starts, the documents, and the counts."""
        encoded = encode_terms(terms)
        _, df = self._statistics(*encoded)
        starts = np.concatenate([[0], df.cumsum()])
        documents, counts = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.float64)
        self.run(_read_counts, *encoded, documents, counts)
        return starts, documents, counts

    def positions(self, term: str, documents: np.ndarray) -> np.ndarray:
        """A term's occurrences in the given ascending documents, as `document << 32 | position`."""
        text, starts = encode_terms([term])
        cf, _ = self._statistics(text, starts)
        positions = np.empty(cf[0] + LANES, np.int64)
        return positions[: self.run(_read_positions, text, documents, positions)]

    def _statistics(self, text: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cf, df = np.zeros((2, len(starts) - 1), np.int64)
        self.run(_add_statistics, text, starts, cf, df)
        return cf, df


class Bins(NamedTuple):
    """A binned index, opened: a score is `step` times the bin, plus the document's penalty."""

    lists: ListFiles
    step: float
    penalties: np.ndarray


class Collection:
    """Segments, with documents numbered across them and statistics over them all."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.bases = np.cumsum([0, *(len(segment.lengths) for segment in segments)])
        self.lengths = np.concatenate([np.empty(0, np.int32), *(s.lengths for s in segments)])
        self.documents = len(self.lengths)
        self.tokens = int(self.lengths.sum())
        self.postings = ListFiles([segment.postings for segment in segments], self.bases)

    @cached_property
    def fields(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The begins and ends of each field's elements, as `document << 32 | position`."""
        parts: dict[str, list[np.ndarray]] = {}
        for base, segment in zip(self.bases, self.segments, strict=False):
            for name, (documents, begins, ends) in segment.fields.items():
                parts.setdefault(name, []).append((documents + base << 32) + [begins, ends])
        return {name: tuple(np.concatenate(keys, axis=1)) for name, keys in parts.items()}

    @cached_property
    def priors(self) -> dict[str, np.ndarray]:
        """Each prior's value for every document."""
        priors: dict[str, np.ndarray] = {}
        for base, segment in zip(self.bases, self.segments, strict=False):
            for name, values in segment.priors.items():
                if name not in priors:
                    priors[name] = np.full(self.documents, MISSING_PRIOR)
                np.copyto(priors[name][base : base + len(values)], values, where=~np.isnan(values))
        return priors

    def open_bins(self) -> Bins:
        """Opens the binned lists of segments that were all binned together."""
        files = [segment.binned for segment in self.segments if segment.binned]
        binnings = [segment.binning.read() for segment in self.segments if segment.binning]
        penalties = np.concatenate([binning["penalties"] for binning in binnings])
        return Bins(ListFiles(files, self.bases), float(binnings[0]["step"][0]), penalties)


@kernel
def _add_statistics(
    files: np.ndarray,
    bases: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
    cf: np.ndarray,
    df: np.ndarray,
) -> None:
    cursors = np.empty(1, CURSOR)
    for term in range(len(cf)):
        address, size = address_of(text) + starts[term], starts[term + 1] - starts[term]
        for segment in range(len(files)):
            open_list(cursors[0], files[segment], bases[segment], address, size)
            cf[term] += cursors[0].cf
            df[term] += cursors[0].df


@kernel
def _read_counts(
    files: np.ndarray,
    bases: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
) -> None:
    cursors, read = np.empty(1, CURSOR), 0
    for term in range(len(starts) - 1):
        address, size = address_of(text) + starts[term], starts[term + 1] - starts[term]
        for segment in range(len(files)):
            cursor = cursors[0]
            open_list(cursor, files[segment], bases[segment], address, size)
            rewind(cursor)
            for block in range(cursor.blocks):
                cursor.block = block
                unpack(cursor)
                for i in range(cursor.size):
                    documents[read + i] = cursor.documents[i]
                    counts[read + i] = count_at(cursor, i)
                read += cursor.size


@kernel
def _read_positions(
    files: np.ndarray,
    bases: np.ndarray,
    term: np.ndarray,
    documents: np.ndarray,
    positions: np.ndarray,
) -> int:
    cursors, wanted, read = np.empty(1, CURSOR), 0, 0
    for segment in range(len(files)):
        cursor = cursors[0]
        open_list(cursor, files[segment], bases[segment], address_of(term), len(term))
        rewind(cursor)
        if cursor.df:
            verify(files[segment], cursor.positions, cursor.end)
        while wanted < len(documents) and documents[wanted] < bases[segment + 1]:
            if seek(cursor, documents[wanted]) == documents[wanted]:
                first, read = read, read_positions(cursor, 0, positions, read)
                for i in range(first, read):
                    positions[i] += documents[wanted] << 32
            wanted += 1
    return read
