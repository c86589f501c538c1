"""Ranks and matches explicit queries over one or more indexes."""

import math
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from arcomem.index.postings.collection import ListFiles
from arcomem.index.postings.pages import DamagedPage
from arcomem.index.scorers import BINS, DIRICHLET, Scorer
from arcomem.retrieval.evaluation.beliefs import Belief
from arcomem.retrieval.evaluation.flat import FlatQuery, encode_clauses, rank_queries
from arcomem.retrieval.evaluation.flattening import flatten
from arcomem.retrieval.evaluation.interpreter import Interpreter
from arcomem.retrieval.evaluation.lists import POSITION
from arcomem.retrieval.evaluation.sets import DocumentSet
from arcomem.retrieval.tree import Node

Ranked = tuple[np.ndarray, np.ndarray]
"""Document numbers and their scores: the best first, and the lower number first among equals."""

_NO_PENALTIES, _ALL_ALLOWED, _ONE_QUERY = np.empty(0), np.empty(0, bool), np.empty(0, np.int64)


class Evaluator:
    """Searches indexes as one, numbering their documents in turn. Threads may share it.

    `allowed` is a flag for each document. It restricts the results, but not the statistics.
    """

    def __init__(self, readers: Sequence[Any]) -> None:
        self._interpreter = Interpreter(readers)
        self.collection = self._interpreter.collection
        self.lengths = self.collection.lengths
        self.binned = self._interpreter.binned
        self._total = self.collection.documents
        self._ranker = lru_cache(8)(self._bind_kernel)

    @property
    def fields(self) -> list[str]:
        return list(self.collection.fields)

    @property
    def priors(self) -> list[str]:
        return list(self.collection.priors)

    def rank(self, node: Node, k: int, allowed: np.ndarray | None = None) -> Ranked:
        if flat := flatten(node):
            return self.rank_one(flat[1], flat[0], k, allowed)
        belief = self._interpreter.belief(node)
        candidates = self._candidates(belief, allowed)
        with np.errstate(all="ignore"):
            scores = np.fmax(belief.score(candidates), -np.inf)  # What is not a number comes last.
        best = _best_places(scores, k)
        return candidates.documents[best], scores[best]

    def rank_one(
        self, query: FlatQuery, scorer: Scorer, k: int, allowed: np.ndarray | None = None
    ) -> Ranked:
        """Ranks a query as `rank` would its tree, without the cost of building one."""
        k = k if k < self._total else self._total
        numbers, scores = np.empty(k, np.int64), np.empty(k)
        flags = _ALL_ALLOWED if allowed is None else self._checked(allowed)
        text, weights = encode_clauses(query), array("d", [*query.values()])
        try:
            found = self._ranker(scorer)(flags, text, weights, _ONE_QUERY, k, numbers, scores)
        except DamagedPage:
            raise self._lists(scorer).damage() from None
        return (numbers, scores) if found == k else (numbers[:found], scores[:found])

    def rank_flat(
        self,
        queries: Sequence[FlatQuery],
        scorer: Scorer,
        k: int,
        allowed: np.ndarray | None = None,
    ) -> list[Ranked]:
        """`rank_one` for each query, in one call of the kernel."""
        k = min(k, self._total)
        numbers, scores = np.empty(len(queries) * k, np.int64), np.empty(len(queries) * k)
        flags = _ALL_ALLOWED if allowed is None else self._checked(allowed)
        text = encode_clauses([*chain.from_iterable(queries)])
        weights = array("d", [weight for query in queries for weight in query.values()])
        sizes = np.fromiter(map(len, queries), np.int64)
        try:
            self._ranker(scorer)(flags, text, weights, sizes, k, numbers, scores)
        except DamagedPage:
            raise self._lists(scorer).damage() from None
        bounds = pairwise([0, *sizes.cumsum().tolist()])
        return [(numbers[start:stop], scores[start:stop]) for start, stop in bounds]

    def matches(self, node: Node, allowed: np.ndarray | None = None) -> np.ndarray:
        """All the documents that `rank` would consider, ascending."""
        return self._candidates(self._interpreter.belief(node), allowed).documents

    def extents(self, node: Node) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The document, begin and end of each of a node's extents."""
        begins, ends, _ = self._interpreter.extents(node)
        return begins >> 32, begins & POSITION, ends & POSITION

    def _lists(self, scorer: Scorer) -> ListFiles:
        return self._interpreter.bins.lists if scorer.kind == BINS else self.collection.postings

    def _bind_kernel(self, scorer: Scorer) -> Callable[..., int]:
        """`rank_queries`, given all that is the same for every query under a scorer."""
        penalties = _NO_PENALTIES
        if scorer.kind == DIRICHLET:
            penalties = self._interpreter.lengths().penalties(scorer.first)
        elif scorer.kind == BINS:
            _, step, stored = self._interpreter.bins
            scorer, penalties = Scorer(BINS, step, 0.0), stored if stored.any() else penalties
        constants = np.array([*scorer, self.collection.tokens, self.lengths.max(initial=0)], float)
        given = *self._lists(scorer).arguments, self.lengths, penalties, constants
        rest = _ALL_ALLOWED, b"", array("d"), _ONE_QUERY, 0, _ONE_QUERY, _NO_PENALTIES
        return partial(rank_queries.code_for(*given, *rest), *given)

    def _candidates(self, belief: Belief, allowed: np.ndarray | None) -> DocumentSet:
        return belief.candidates(self._total, None if allowed is None else self._checked(allowed))

    def _checked(self, allowed: np.ndarray) -> np.ndarray:
        if allowed.shape != self.lengths.shape:
            raise ValueError(f"a filter needs {len(self.lengths)} flags, not {len(allowed)}")
        return np.require(allowed, bool, ("C", "W"))


def _best_places(scores: np.ndarray, k: int) -> np.ndarray:
    """Where the k best scores are, best first, and earliest first among equals."""
    sample = scores[:: max(math.isqrt(len(scores) // k), 1)]  # Its k-th is no better than theirs.
    least = np.partition(sample, -k)[-k] if k < len(sample) else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:k]]
