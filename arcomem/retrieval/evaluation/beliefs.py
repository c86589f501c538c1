"""Score operators. The candidates are settled first, and then every node scores them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from arcomem.index.postings.weighting import dirichlet_penalties, weigh
from arcomem.index.scorers import DIRICHLET, Scorer
from arcomem.retrieval.evaluation.lists import Counts


class Candidates:
    """The ascending documents that are to be scored."""

    def __init__(self, documents: np.ndarray, total: int) -> None:
        self.documents = documents
        self._places = np.full(total, len(documents), np.int32)
        self._places[documents] = np.arange(len(documents))

    def spread(self, documents: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A value for each candidate: the one given for its document, or else 0."""
        spread = np.zeros(len(self.documents) + 1)
        spread[self._places[documents]] = values
        return spread[:-1]


class Belief(NamedTuple):
    """A score node: the lists of documents that it puts forward, and its way to score any.

    A query that has no such list at all, as when it is a prior alone, ranks every document.
    """

    proposals: list[np.ndarray]
    score: Callable[[Candidates], np.ndarray]

    def proposed(self, total: int) -> np.ndarray:
        """Whether each document is a candidate."""
        mask = np.full(total, not self.proposals)
        for documents in self.proposals:
            mask[documents] = True
        return mask


def scored(scorer: Scorer, matches: Counts, lengths: np.ndarray, tokens: int) -> Belief:
    """A built-in scorer, over documents that have the given lengths."""
    documents, counts = matches
    starts, cf, df = np.array([0, len(counts)]), np.array([counts.sum()]), np.array([len(counts)])
    absent, gains = weigh(scorer, starts, counts, lengths[documents], cf, df, tokens, len(lengths))

    def score(candidates: Candidates) -> np.ndarray:
        scores = candidates.spread(documents, gains) + absent
        if scorer.kind == DIRICHLET:
            scores += dirichlet_penalties(scorer.first, lengths[candidates.documents])
        return scores

    return Belief([documents], score)


def binned(bins: Counts, step: float, penalties: np.ndarray) -> Belief:
    gains = bins.counts * step
    return Belief(
        [bins.documents], lambda c: c.spread(bins.documents, gains) + penalties[c.documents]
    )


def prior(values: np.ndarray) -> Belief:
    return Belief([], lambda candidates: values[candidates.documents])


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


def filtered(child: Belief, passes: np.ndarray) -> Belief:
    return Belief([np.flatnonzero(child.proposed(len(passes)) & passes)], child.score)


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
