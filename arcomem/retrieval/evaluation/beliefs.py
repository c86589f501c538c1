"""Score operators. The candidates are settled first, and then every node scores them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from arcomem.index.postings.weighting import dirichlet_penalties, weigh
from arcomem.index.scorers import DIRICHLET, Scorer
from arcomem.retrieval.evaluation.lists import Counts
from arcomem.retrieval.evaluation.sets import DocumentSet


class Lengths:
    """Each document's length, as a whole or within one field."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.total = values, int(values.sum())
        self.penalties = lru_cache(4)(partial(dirichlet_penalties, lengths=values))


class Belief(NamedTuple):
    """A score node: the lists of documents that it puts forward, and its way to score any.

    A query that has no such list at all, as when it is a prior alone, ranks every document.
    """

    proposals: list[np.ndarray]
    score: Callable[[DocumentSet], np.ndarray]

    def candidates(self, total: int, allowed: np.ndarray | None = None) -> DocumentSet:
        lists = self.proposals or [np.arange(total)]
        return DocumentSet(lists if allowed is None else [d[allowed[d]] for d in lists], total)


def scored(scorer: Scorer, matches: Counts, lengths: Lengths) -> Belief:
    """A built-in scorer, over documents that have the given lengths."""
    documents, counts = matches
    starts, cf, df = np.array([0, len(counts)]), np.array([counts.sum()]), np.array([len(counts)])
    own, totals = lengths.values.take(documents), (lengths.total, len(lengths.values))
    absent, gains = weigh(scorer, starts, counts, own, cf, df, *totals)

    def score(candidates: DocumentSet) -> np.ndarray:
        if scorer.kind == DIRICHLET:
            scores = lengths.penalties(scorer.first).take(candidates.documents)
            scores += absent[0]
        else:
            scores = np.full(len(candidates.documents), absent[0])
        return candidates.add_to(scores, documents, gains)

    return Belief([documents], score)


def binned(bins: Counts, step: float, penalties: np.ndarray) -> Belief:
    gains = bins.counts * step
    return Belief(
        [bins.documents], lambda c: c.add_to(penalties[c.documents], bins.documents, gains)
    )


def prior(values: np.ndarray) -> Belief:
    return Belief([], lambda candidates: values.take(candidates.documents))


def scale(child: Belief, weight: float) -> Belief:
    return Belief(child.proposals, lambda candidates: weight * child.score(candidates))


def combine(children: Sequence[Belief]) -> Belief:
    return _joint(children, _sum)


def maximum(children: Sequence[Belief]) -> Belief:
    return _joint(children, lambda scores: reduce(np.maximum, scores))


def weighted_sum(children: Sequence[Belief], weights: Sequence[float]) -> Belief:
    shares = np.array(weights) / (sum(map(abs, weights)) or 1)

    def join(scores: Iterator[np.ndarray]) -> np.ndarray:
        # Probabilities are taken relative to the greatest, which might underflow by itself.
        rows = list(scores)
        most = reduce(np.maximum, rows)
        return most + np.log(_sum(w * np.exp(s - most) for w, s in zip(shares, rows, strict=True)))

    return _joint(children, join)


def disjunction(children: Sequence[Belief]) -> Belief:
    def either(known: np.ndarray, other: np.ndarray) -> np.ndarray:
        return known + other * (1 - known)

    return _joint(children, lambda scores: np.log(reduce(either, map(_probability, scores))))


def negation(child: Belief) -> Belief:
    return Belief([], lambda candidates: np.log1p(-_probability(child.score(candidates))))


def filtered(child: Belief, condition: Belief, required: bool, total: int) -> Belief:
    documents = child.candidates(total).documents
    return Belief(
        [documents[condition.candidates(total).holds(documents) == required]], child.score
    )


def _joint(
    children: Sequence[Belief], join: Callable[[Iterator[np.ndarray]], np.ndarray]
) -> Belief:
    if not children:
        return Belief([np.empty(0, np.int64)], lambda c: np.zeros(len(c.documents)))
    proposals = [documents for child in children for documents in child.proposals]
    return Belief(proposals, lambda c: join(child.score(c) for child in children))


def _sum(scores: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(np.add, scores)


def _probability(scores: np.ndarray) -> np.ndarray:
    """Scores above 0, as BM25 gives, are no logarithms of probabilities, and count as certain."""
    return np.exp(np.minimum(scores, 0))
