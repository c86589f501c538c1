"""An open index, or several, and the ways to search it."""

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache, partial
from os import PathLike
from typing import Any, TypeVar

import numpy as np

from arcomem.common.errors import UsageError
from arcomem.index.reader import IndexReader
from arcomem.index.scorers import BINNED, Scorer
from arcomem.retrieval import feedback
from arcomem.retrieval.collection import Collection, Document
from arcomem.retrieval.evaluation import CountOperator, Evaluator, ExtentOperator, Window
from arcomem.retrieval.evaluation.custom import operator_class
from arcomem.retrieval.filters import Filter
from arcomem.retrieval.hits import Hits
from arcomem.retrieval.language.compiler import (
    NOTHING,
    compile_extents,
    compile_query,
    explicit_text,
)
from arcomem.retrieval.language.settings import Model, parse_model, parse_scorer
from arcomem.retrieval.language.simple import SimpleParser
from arcomem.retrieval.language.structured import Rewriter
from arcomem.retrieval.language.syntax import MAX_LENGTH
from arcomem.retrieval.snippets import Highlighter
from arcomem.retrieval.tree import DEFAULT, Node

Id = TypeVar("Id", bound=Hashable)
Query = str | Node
"""Text in any of the three modes, or what `Searcher.compile` made of it."""

DEFAULT_SCORER = "dirichlet"


class Searcher:
    """Threads may share it.

    Its methods take these options, which docs/queries.md describes: `scorer`, `model`, `mode`,
    and the filters `site`, `mimetype`, `since`, `until` and `docnos`.
    """

    def __init__(
        self,
        paths: str | PathLike[str] | Iterable[str | PathLike[str]],
        custom_operators: bool = True,
    ) -> None:
        """Turn `custom_operators` off for strangers' queries, as they name code to import."""
        self._readers = _open_alike([paths] if isinstance(paths, str | PathLike) else paths)
        self._custom_operators = custom_operators
        self._evaluator = Evaluator(self._readers)
        self.analyzer = self._readers[0].analyzer
        self.collection = Collection(self._readers)
        self._simple = SimpleParser(self.analyzer, self._evaluator.fields)
        self._mask = lru_cache(maxsize=8)(partial(Filter.mask, collection=self.collection))

    def __len__(self) -> int:
        return len(self.collection)

    @property
    def replaced(self) -> bool:
        """Whether an index has been rebuilt since. This object still searches the earlier one."""
        return any(reader.replaced for reader in self._readers)

    def search(
        self,
        query: Query,
        k: int = 10,
        *,
        scorer: str | None = None,
        model: str | None = None,
        mode: str | None = None,
        fold: bool = False,
        **filters: Any,
    ) -> Hits:
        """The best `k` documents. With `fold`, identical captures count as one."""
        if k < 1:
            raise UsageError(f"The number of results must be 1 or more, not {k}.")
        allowed = self._allowed(filters) if filters else None
        if not (model or mode or fold) and (flat := self._flat(query, scorer)):
            numbers, scores = self._evaluator.rank_flat([flat[0]], flat[1], k, allowed)[0]
        else:
            tree = self.compile(query, scorer=scorer, model=model, mode=mode, **filters)
            numbers, scores = (self._rank_folded if fold else self._rank)(tree, k, allowed)
        return Hits(self.collection, numbers, scores, allowed, fold)

    def batch_search(
        self, queries: Mapping[Id, Query], k: int = 1000, **options: Any
    ) -> dict[Id, Hits]:
        """Like `search` for each query, but the plain ones are ranked together."""
        found: dict[Id, Hits] = {}
        if k > 0 and not any(
            value is not None for key, value in options.items() if key != "scorer"
        ):
            groups: dict[Scorer, dict[Id, Any]] = {}
            for name, query in queries.items():
                if flat := self._flat(query, options.get("scorer")):
                    groups.setdefault(flat[1], {})[name] = flat[0]
            for scorer, group in groups.items():
                ranked = self._evaluator.rank_flat([*group.values()], scorer, k, None)
                for name, (numbers, scores) in zip(group, ranked, strict=True):
                    found[name] = Hits(self.collection, numbers, scores)
        return {
            name: found[name] if name in found else self.search(query, k, **options)
            for name, query in queries.items()
        }

    def compile(
        self,
        query: Query,
        *,
        scorer: str | None = None,
        model: str | None = None,
        mode: str | None = None,
        **filters: Any,
    ) -> Node:
        """The explicit tree that a query stands for. Filters matter only to feedback."""
        if isinstance(query, Node):
            return query
        rewriter = self._rewriter(scorer or DEFAULT_SCORER, filters)
        binned = bool(self._evaluator.binned) and not scorer
        chosen = parse_model(model) if model else None
        return compile_query(query, mode, chosen, self._simple, rewriter, binned)

    def explain(self, query: Query, **options: Any) -> str:
        """The query in explicit syntax, which gives the same results."""
        return explicit_text(self.compile(query, **options), self.analyzer)

    def matches(self, query: Query, **filters: Any) -> np.ndarray:
        """The numbers of all the documents that a search would rank."""
        tree = self.compile(query)
        if tree is NOTHING:
            return np.empty(0, np.int64)
        return self._evaluator.matches(tree, self._allowed(filters))

    def extents(self, query: str) -> dict[str, list[tuple[int, int]]]:
        """Where a word, field or window occurs: its (begin, end) positions in each document."""
        found: dict[str, list[tuple[int, int]]] = {}
        if node := compile_extents(query, self._rewriter(DEFAULT_SCORER, {})):
            numbers, begins, ends = self._evaluator.extents(node)
            docnos = self.collection.column("docno")[numbers]
            for docno, begin, end in zip(docnos, begins.tolist(), ends.tolist(), strict=True):
                found.setdefault(docno, []).append((begin, end))
        return found

    def highlighter(self, query: Query) -> Highlighter:
        return Highlighter(self.analyzer, self.compile(query))

    def document(self, docno: str) -> Document | None:
        number = self.collection.number(docno)
        return None if number is None else Document(self.collection, number)

    def _flat(self, query: Query, scorer: str | None) -> tuple[dict[Any, float], Scorer] | None:
        """Plain words and lone phrases skip the tree, which would take longer than ranking."""
        if not isinstance(query, str) or len(query) > MAX_LENGTH:
            return None
        function = _kernel_scorer(scorer or DEFAULT_SCORER)
        if function and (bag := self._simple.bag_of_words(query)):
            return bag, BINNED if not scorer and self._evaluator.binned else function
        if function and (terms := self._simple.lone_phrase(query)):
            return {Window(terms, 1, True): 1}, function
        return None

    def _rewriter(self, scorer: str, filters: Mapping[str, Any]) -> Rewriter:
        feature = parse_scorer(scorer)
        expand = partial(self._expand, scorer=feature, filters=filters)
        return Rewriter(self.analyzer, self._evaluator, feature, expand, self._custom_kind)

    def _allowed(self, filters: Mapping[str, Any]) -> np.ndarray | None:
        return self._mask(Filter.of(**filters)) if filters else None

    def _rank(
        self, tree: Node, k: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if tree is NOTHING:
            return np.empty(0, np.int64), np.empty(0)
        return self._evaluator.rank(tree, k, allowed)

    def _rank_folded(
        self, tree: Node, k: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        depth = 2 * k
        while True:
            numbers, scores = self._rank(tree, depth, allowed)
            kept = self.collection.contents.first_of_each(numbers)[:k]
            if len(kept) == k or len(numbers) < depth:
                return numbers[kept], scores[kept]
            depth *= 8

    def _expand(self, query: Node, model: Model, scorer: Node, filters: Mapping[str, Any]) -> Node:
        if not all(reader.has_text for reader in self._readers):
            raise UsageError("Feedback reads the documents' text, which this index doesn't store.")
        depth = int(model.parameters["fbDocs"])
        numbers, scores = self._rank_folded(query, depth, self._allowed(filters))
        documents = (self.analyzer.terms(self.collection.text(n)) for n in numbers.tolist())
        return feedback.expand(query, model, scorer, documents, scores, self._evaluator.collection)

    def _custom_kind(self, node: Node) -> str:
        if not self._custom_operators:
            raise UsageError("custom operators are turned off here.")
        found = operator_class(node)
        if issubclass(found, ExtentOperator):
            return "extents"
        return "counts" if issubclass(found, CountOperator) else "scores"


@lru_cache(maxsize=64)
def _kernel_scorer(setting: str) -> Scorer | None:
    """None for a scorer that is kept to a field, which needs a tree."""
    parameters = dict(parse_scorer(setting).parameters)
    return None if "field" in parameters else Scorer.of(str(parameters.pop(DEFAULT)), parameters)


def _open_alike(paths: Iterable[str | PathLike[str]]) -> list[IndexReader]:
    readers = [IndexReader(path) for path in dict.fromkeys(map(os.path.abspath, paths))]
    if not readers:
        raise UsageError("Name at least one index.")
    for reader in readers:
        if reader.analyzer != readers[0].analyzer:
            raise UsageError(
                f"{readers[0].path} and {reader.path} can't be searched as one: "
                "they were built with different stemmers or stop words."
            )
    return readers
