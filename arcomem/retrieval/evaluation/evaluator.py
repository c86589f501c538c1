"""Ranks and matches explicit queries over one or more indexes."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from arcomem.common.errors import UsageError
from arcomem.index.postings.weighting import dirichlet_penalties
from arcomem.index.scorers import BINS, DIRICHLET, Scorer
from arcomem.retrieval.evaluation import beliefs
from arcomem.retrieval.evaluation.beliefs import Belief, Candidates
from arcomem.retrieval.evaluation.flat import UNFIT, FlatQuery, encode_queries, rank_queries
from arcomem.retrieval.evaluation.flattening import clause_tree, flatten
from arcomem.retrieval.evaluation.interpreter import Interpreter
from arcomem.retrieval.evaluation.lists import POSITION, Counts
from arcomem.retrieval.evaluation.top import best_places
from arcomem.retrieval.evaluation.windows import new_stamps
from arcomem.retrieval.tree import Node, leaf

Ranked = tuple[np.ndarray, np.ndarray]
"""Document numbers and their scores: the best first, and the lower number first among equals."""

_NO_PENALTIES, _ALL_ALLOWED = np.empty(0), np.empty(0, bool)


class Evaluator:
    """Searches indexes as one, numbering their documents in turn. Threads may share it.

    `allowed` is a flag for each document. It restricts the results, but not the statistics.
    """

    def __init__(self, readers: Sequence[Any]) -> None:
        self._interpreter = Interpreter(readers)
        self.collection = self._interpreter.collection
        self.lengths = self.collection.lengths
        self.binned = self._interpreter.binned
        self._penalties = lru_cache(4)(partial(dirichlet_penalties, lengths=self.lengths))
        self._thread = threading.local()

    @property
    def fields(self) -> list[str]:
        return list(self.collection.fields)

    @property
    def priors(self) -> list[str]:
        return list(self.collection.priors)

    def rank(self, node: Node, k: int, allowed: np.ndarray | None = None) -> Ranked:
        if flat := flatten(node):
            scorer, query = flat
            return self.rank_flat([query], scorer, k, allowed)[0]
        return self._rank_all(self._interpreter.belief(node), k, allowed)

    def rank_flat(
        self,
        queries: Sequence[FlatQuery],
        scorer: Scorer,
        k: int,
        allowed: np.ndarray | None = None,
    ) -> list[Ranked]:
        """Ranks each query as `rank` would its tree, without the cost of building one."""
        k = max(min(k, self.collection.documents), 0)
        numbers, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
        sizes = np.zeros(len(queries), np.int64)
        lists, parameters, penalties = self.collection.postings, scorer, _NO_PENALTIES
        if scorer.kind == DIRICHLET:
            penalties = self._penalties(scorer.first)
        elif scorer.kind == BINS:
            if not all(isinstance(clause, str) for query in queries for clause in query):
                raise UsageError("binned scores are kept for single terms, not for windows.")
            lists, parameters, penalties = self._binned_scoring
        if k:
            flags = _ALL_ALLOWED if allowed is None else self._checked(allowed)
            lists.run(
                rank_queries,
                *encode_queries(queries),
                *parameters,
                *(self.collection.tokens, self.lengths, penalties, flags, self._stamps()),
                *(numbers, scores, sizes),
            )
        return [
            self._rank_all(self._sum(queries[row], scorer), k, allowed)
            if size == UNFIT
            else (numbers[row, :size], scores[row, :size])
            for row, size in enumerate(sizes.tolist())
        ]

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

    @cached_property
    def _binned_scoring(self) -> tuple[Any, Scorer, np.ndarray]:
        lists, step, penalties = self._interpreter.bins
        return lists, Scorer(BINS, step, 0.0), penalties if penalties.any() else _NO_PENALTIES

    def _stamps(self) -> np.ndarray:
        if not hasattr(self._thread, "stamps"):
            self._thread.stamps = new_stamps(self.lengths)
        return self._thread.stamps

    def _sum(self, query: FlatQuery, scorer: Scorer) -> Belief:
        """A flat query with weights that pruning can't bound, for the interpreter."""

        def score(clause: Any) -> Belief:
            if scorer.kind == BINS:
                return self._interpreter.belief(leaf("binned", clause))
            counts = self.counts(clause_tree(clause))
            return beliefs.scored(scorer, counts, self.lengths, self.collection.tokens)

        return beliefs.combine([beliefs.scale(score(c), weight) for c, weight in query.items()])

    def _rank_all(self, belief: Belief, k: int, allowed: np.ndarray | None) -> Ranked:
        documents = self._candidates(belief, allowed)
        with np.errstate(all="ignore"):
            scores = belief.score(Candidates(documents, self.collection.documents))
        scores = np.fmax(scores, -np.inf)  # What is not a number comes last.
        best = best_places(scores, max(k, 0))
        return documents[best], scores[best]

    def _candidates(self, belief: Belief, allowed: np.ndarray | None) -> np.ndarray:
        proposed = belief.proposed(self.collection.documents)
        return np.flatnonzero(proposed if allowed is None else proposed & self._checked(allowed))

    def _checked(self, allowed: np.ndarray) -> np.ndarray:
        if allowed.shape != self.lengths.shape:
            raise ValueError(f"a filter needs {len(self.lengths)} flags, not {len(allowed)}")
        return np.require(allowed, bool, "CW")
