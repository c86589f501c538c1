"""Lists of extents and of counts over a whole collection, and the operators on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arcomem.retrieval.evaluation.proximity import Operands, match_inside, match_window
from arcomem.retrieval.evaluation.sets import DocumentSet

POSITION = 2**32 - 1  # masks the position in `document << 32 | position`


class Counts(NamedTuple):
    """Ascending documents, each with a count above 0."""

    documents: np.ndarray
    counts: np.ndarray


class Extents(NamedTuple):
    """Begins, ascending, and ends as `document << 32 | position`, and what each counts for."""

    begins: np.ndarray
    ends: np.ndarray
    weights: np.ndarray | None = None  # all 1

    def take(self, chosen: np.ndarray) -> "Extents":
        weights = None if self.weights is None else self.weights[chosen]
        return Extents(self.begins[chosen], self.ends[chosen], weights)

    def counts(self) -> Counts:
        return _totals(self.begins >> 32, self.weights)


NO_EXTENTS = Extents(np.empty(0, np.int64), np.empty(0, np.int64))


def window(children: Sequence[Extents], width: int, ordered: bool) -> Extents:
    """`#ordered` or `#unordered`. A match counts for the product of its members' weights."""
    if len(children) == 1:
        return children[0]
    sizes = [len(child.begins) for child in children]
    if not all(sizes):
        return NO_EXTENTS
    begins, ends, weights = _joined(children)
    operands = Operands(begins, ends, 0, np.cumsum([0, *sizes]), np.empty(len(sizes), np.int64))
    matches = np.empty((len(sizes), sizes[0] if ordered else len(begins)), np.int64)
    matches = matches[:, : match_window(operands, width, ordered, matches)]
    product = None if weights is None else weights[matches].prod(axis=0)
    return Extents(begins[matches].min(axis=0), ends[matches].max(axis=0), product)


def synonym(children: Sequence[Extents], weights: Sequence[float]) -> Extents:
    """All the children's extents. Those that begin together stay in the children's order."""
    joined = _joined(
        [
            child if weight == 1 else child._replace(weights=_weights(child) * weight)
            for child, weight in zip(children, weights, strict=True)
        ]
    )
    return joined.take(joined.begins.argsort(kind="stable"))


def inside(inner: Extents, outer: Extents) -> Extents:
    held = np.empty(len(inner.begins), np.int64)
    found = match_inside(inner.begins, inner.ends, outer.begins, outer.ends, held)
    return inner.take(held[:found])


def add_counts(children: Sequence[Counts], weights: Sequence[float], total: int) -> Counts:
    """A synonym's counts, which need no positions."""
    weighted = [(child, weight) for child, weight in zip(children, weights, strict=True) if weight]
    union = DocumentSet([child.documents for child, _ in weighted], total)
    sums = np.zeros(len(union.documents))
    for (documents, counts), weight in weighted:
        union.add_to(sums, documents, counts * weight)
    return Counts(union.documents, sums)


def intersection(first: np.ndarray | None, second: np.ndarray) -> np.ndarray:
    """The documents in two ascending arrays. None stands for all."""
    if first is None:
        return second
    shorter, longer = sorted((first, second), key=len)
    return shorter[np.isin(shorter, longer, kind="table")]


def _joined(children: Sequence[Extents]) -> Extents:
    begins = np.concatenate([child.begins for child in children])
    ends = np.concatenate([child.ends for child in children])
    if all(child.weights is None for child in children):
        return Extents(begins, ends)
    return Extents(begins, ends, np.concatenate([_weights(child) for child in children]))


def _weights(extents: Extents) -> np.ndarray:
    return np.ones(len(extents.begins)) if extents.weights is None else extents.weights


def _totals(documents: np.ndarray, weights: np.ndarray | None) -> Counts:
    """Sums the weights in each run of one document."""
    firsts = np.flatnonzero(np.diff(documents, prepend=-1) > 0)
    if weights is None:
        return Counts(documents[firsts], np.diff(firsts, append=len(documents)).astype(float))
    counts = np.add.reduceat(weights, firsts)
    return Counts(documents[firsts[counts > 0]], counts[counts > 0])
