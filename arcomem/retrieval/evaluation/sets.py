"""Sets of documents, as a bit for each. A member's place is the number of bits before its own."""

from collections.abc import Sequence

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.common.jit.instructions import count_bits


class DocumentSet:
    """The union of some lists of documents, out of `total`."""

    def __init__(self, lists: Sequence[np.ndarray], total: int) -> None:
        self._bits = np.zeros(total // 64 + 1, np.int64)
        for documents in lists:
            _add(self._bits, documents)
        self._before = np.empty(len(self._bits), np.int32)
        self.documents = np.empty(_count(self._bits, self._before), np.int64)  # ascending
        for documents in lists:
            _list(self._bits, self._before, documents, self.documents)

    def spread(self, documents: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A value for each member: the one given for its document, or else 0."""
        return self.add_to(np.zeros(len(self.documents)), documents, values)

    def add_to(self, totals: np.ndarray, documents: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Adds the documents' values to an array that has one for each member."""
        _add_to(self._bits, self._before, documents, values, totals)
        return totals

    def holds(self, documents: np.ndarray) -> np.ndarray:
        return (self._bits[documents >> 6] >> (documents & 63) & 1).astype(bool)


@inner_loop
def add_member(bits: np.ndarray, member: int) -> None:
    bits[member >> 6] |= 1 << (member & 63)


@inner_loop
def count_members(bits: np.ndarray, before: np.ndarray) -> int:
    """Fills `before` with the number of members before each word."""
    size = 0
    for word in range(len(bits)):
        before[word] = size
        size += count_bits(bits[word])
    return size


@inner_loop
def place_of(bits: np.ndarray, before: np.ndarray, member: int) -> int:
    word = member >> 6
    return before[word] + count_bits(bits[word] & ((1 << (member & 63)) - 1))


@flat_kernel
def _add(bits: np.ndarray, documents: np.ndarray) -> None:
    for document in documents:
        add_member(bits, document)


@flat_kernel
def _count(bits: np.ndarray, before: np.ndarray) -> int:
    return count_members(bits, before)


@flat_kernel
def _list(bits: np.ndarray, before: np.ndarray, documents: np.ndarray, members: np.ndarray) -> None:
    for document in documents:
        members[place_of(bits, before, document)] = document


@flat_kernel
def _add_to(
    bits: np.ndarray,
    before: np.ndarray,
    documents: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
) -> None:
    for i in range(len(documents)):
        if bits[documents[i] >> 6] >> (documents[i] & 63) & 1:
            totals[place_of(bits, before, documents[i])] += values[i]
