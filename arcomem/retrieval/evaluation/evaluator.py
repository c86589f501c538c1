"""Ranks and matches explicit queries over one or more indexes."""

from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from arcomem.index.postings.weighting import dirichlet_penalties
from arcomem.index.scorers import BINS, DIRICHLET, Scorer
from arcomem.retrieval.evaluation.beliefs import Belief, Candidates
from arcomem.retrieval.evaluation.flat import FlatQuery, encode_clauses, rank_queries
from arcomem.retrieval.evaluation.flattening import flatten
from arcomem.retrieval.evaluation.interpreter import Interpreter
from arcomem.retrieval.evaluation.lists import POSITION, Counts
from arcomem.retrieval.evaluation.top import best_places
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
        documents = self._candidates(belief, allowed)
        with np.errstate(all="ignore"):
            scores = belief.score(Candidates(documents, self.collection.documents))
        scores = np.fmax(scores, -np.inf)  # What is not a number comes last.
        best = best_places(scores, k)
        return documents[best], scores[best]

    def rank_one(
        self, query: FlatQuery, scorer: Scorer, k: int, allowed: np.ndarray | None = None
    ) -> Ranked:
        """Ranks a query as `rank` would its tree, without the cost of building one."""
        if k > len(self.lengths):
            k = len(self.lengths)
        numbers, scores = np.empty(k, np.int64), np.empty(k)
        flags = _ALL_ALLOWED if allowed is None else self._checked(allowed)
        text, weights = encode_clauses(query), array("d", [*query.values()])
        found = k and self._ranker(scorer)(flags, text, weights, _ONE_QUERY, k, numbers, scores)
        return (numbers, scores) if found == k else (numbers[:found], scores[:found])

    def rank_flat(
        self,
        queries: Sequence[FlatQuery],
        scorer: Scorer,
        k: int,
        allowed: np.ndarray | None = None,
    ) -> list[Ranked]:
        """`rank_one` for each query, in one call of the kernel."""
        k = min(k, len(self.lengths))
        if not k or not queries:
            return [self.rank_one(query, scorer, k) for query in queries]
        numbers, scores = np.empty(len(queries) * k, np.int64), np.empty(len(queries) * k)
        flags = _ALL_ALLOWED if allowed is None else self._checked(allowed)
        text = encode_clauses([clause for query in queries for clause in query])
        weights = array("d", [weight for query in queries for weight in query.values()])
        sizes = np.fromiter(map(len, queries), np.int64)
        self._ranker(scorer)(flags, text, weights, sizes, k, numbers, scores)
        bounds = pairwise([0, *sizes.cumsum().tolist()])
        return [(numbers[start:stop], scores[start:stop]) for start, stop in bounds]

    def matches(self, node: Node, allowed: np.ndarray | None = None) -> np.ndarray:
        """All the documents that `rank` would consider, ascending."""
        return self._candidates(self._interpreter.belief(node), allowed)

    def counts(self, node: Node) -> Counts:
        return self._interpreter.counts(node)

    def extents(self, node: Node) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The document, begin and end of each of a node's extents."""
        begins, ends, _ = self._interpreter.extents(node)
        return begins >> 32, begins & POSITION, ends & POSITION

    def statistics(self, node: Node) -> tuple[float, int]:
        """A node's total count, and the number of documents in which it occurs."""
        counts = self.counts(node).counts
        return float(counts.sum()), len(counts)

    def _bind_kernel(self, scorer: Scorer) -> Callable[..., int]:
        lists, penalties = self.collection.postings, _NO_PENALTIES
        if scorer.kind == DIRICHLET:
            penalties = dirichlet_penalties(scorer.first, self.lengths)
        elif scorer.kind == BINS:
            lists, step, stored = self._interpreter.bins
            scorer, penalties = Scorer(BINS, step, 0.0), stored if stored.any() else penalties
        constants = np.array([*scorer, self.collection.tokens, self.lengths.max()], float)
        return partial(lists.run, rank_queries, self.lengths, penalties, constants)

    def _candidates(self, belief: Belief, allowed: np.ndarray | None) -> np.ndarray:
        proposed = belief.proposed(self.collection.documents)
        return np.flatnonzero(proposed if allowed is None else proposed & self._checked(allowed))

    def _checked(self, allowed: np.ndarray) -> np.ndarray:
        if allowed.shape != self.lengths.shape:
            raise ValueError(f"a filter needs {len(self.lengths)} flags, not {len(allowed)}")
        return np.require(allowed, bool, "CW")
