"""An open index, or several, and the ways to search it."""

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from arcomem.common.errors import UsageError
from arcomem.index.reader import IndexReader
from arcomem.index.scorers import BINNED, Scorer
from arcomem.retrieval import feedback
from arcomem.retrieval.collection import Collection, Document
from arcomem.retrieval.evaluation import CountOperator, Evaluator, ExtentOperator, FlatQuery
from arcomem.retrieval.evaluation.custom import operator_class
from arcomem.retrieval.evaluation.flattening import clause_tree
from arcomem.retrieval.filters import Filter
from arcomem.retrieval.hits import Hits
from arcomem.retrieval.language.compiler import (
    NOTHING,
    compile_extents,
    compile_query,
    explicit_text,
)
from arcomem.retrieval.language.flat import Flat, FlatParser
from arcomem.retrieval.language.settings import Model, parse_model, parse_scorer
from arcomem.retrieval.language.simple import SimpleParser
from arcomem.retrieval.language.structured import Rewriter
from arcomem.retrieval.tree import DEFAULT, Node

if TYPE_CHECKING:
    from arcomem.retrieval.snippets import Highlighter

Id = TypeVar("Id", bound=Hashable)
Prepared = Node | Flat
Query = str | Prepared
"""Text in any of the three modes, or what `Searcher.prepare` or `compile` made of it."""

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
        self._flat_parser = FlatParser(self.analyzer, self._simple)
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
        prepared = self._prepare(query, scorer, model, mode, filters)
        allowed = self._allowed(filters)
        numbers, scores = (self._rank_folded if fold else self._rank)(prepared, k, allowed)
        return Hits(self.collection, numbers, scores, allowed, fold)

    def batch_search(
        self,
        queries: Mapping[Id, Query],
        k: int = 1000,
        *,
        scorer: str | None = None,
        model: str | None = None,
        mode: str | None = None,
        fold: bool = False,
        **filters: Any,
    ) -> dict[Id, Hits]:
        """Like `search` for each query, but the flat ones are ranked together."""
        found: dict[Id, Any] = dict.fromkeys(queries)  # in the queries' order
        groups: dict[Scorer, dict[Id, FlatQuery]] = {}
        for name, query in queries.items():
            prepared = self._prepare(query, scorer, model, mode, filters)
            if isinstance(prepared, Flat) and k > 0 and not fold:
                groups.setdefault(prepared.scorer, {})[name] = prepared.clauses
            else:
                found[name] = self.search(prepared, k, fold=fold, **filters)
        for function, group in groups.items():
            allowed = self._allowed(filters)
            ranked = self._evaluator.rank_flat([*group.values()], function, k, allowed)
            for name, (numbers, scores) in zip(group, ranked, strict=True):
                found[name] = Hits(self.collection, numbers, scores)
        return found

    def prepare(
        self,
        query: Query,
        *,
        scorer: str | None = None,
        model: str | None = None,
        mode: str | None = None,
        **filters: Any,
    ) -> Prepared:
        """A query in the form that is quickest to run, for a caller that runs it many ways."""
        return self._prepare(query, scorer, model, mode, filters)

    def compile(
        self,
        query: str | Node,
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

    def explain(self, query: str | Node, **options: Any) -> str:
        """The query in explicit syntax, which gives the same results."""
        return explicit_text(self.compile(query, **options), self.analyzer)

    def matches(self, query: Query, **filters: Any) -> np.ndarray:
        """The numbers of all the documents that a search would rank."""
        prepared, allowed = self.prepare(query), self._allowed(filters)
        if isinstance(prepared, Flat) and (terms := prepared.terms()):
            found = np.zeros(len(self), bool)
            found[self._evaluator.collection.postings.counts(terms)[1]] = True
            return np.flatnonzero(found if allowed is None else found & allowed)
        if prepared is NOTHING:
            return np.empty(0, np.int64)
        return self._evaluator.matches(self._tree(prepared), allowed)

    def extents(self, query: str) -> dict[str, list[tuple[int, int]]]:
        """Where a word, field or window occurs: its (begin, end) positions in each document."""
        found: dict[str, list[tuple[int, int]]] = {}
        if node := compile_extents(query, self._rewriter(DEFAULT_SCORER, {})):
            numbers, begins, ends = self._evaluator.extents(node)
            docnos = self.collection.column("docno")[numbers]
            for docno, begin, end in zip(docnos, begins.tolist(), ends.tolist(), strict=True):
                found.setdefault(docno, []).append((begin, end))
        return found

    def highlighter(self, query: Query) -> "Highlighter":
        from arcomem.retrieval.snippets import Highlighter

        return Highlighter(self.analyzer, self._tree(query))

    def document(self, docno: str) -> Document | None:
        number = self.collection.number(docno)
        return None if number is None else Document(self.collection, number)

    def _prepare(
        self,
        query: Query,
        scorer: str | None,
        model: str | None,
        mode: str | None,
        filters: Mapping[str, Any],
    ) -> Prepared:
        if not isinstance(query, str):
            return query
        if not mode and (function := _kernel_scorer(scorer or DEFAULT_SCORER)):
            if not model and '"' not in query and (clauses := self._flat_parser.words(query)):
                return Flat(clauses, BINNED if not scorer and self._evaluator.binned else function)
            if clauses := self._flat_parser.windows(query, model):
                return Flat(clauses, function)
        return self.compile(query, scorer=scorer, model=model, mode=mode, **filters)

    def _tree(self, query: Query) -> Node:
        """A tree that matches what the query does, though it may score otherwise."""
        if isinstance(query, Flat):
            return Node("combine", {}, tuple(map(clause_tree, query.clauses)))
        return self.compile(query)

    def _rewriter(self, scorer: str, filters: Mapping[str, Any]) -> Rewriter:
        feature = parse_scorer(scorer)
        expand = partial(self._expand, scorer=feature, filters=filters)
        return Rewriter(self.analyzer, self._evaluator, feature, expand, self._custom_kind)

    def _allowed(self, filters: Mapping[str, Any]) -> np.ndarray | None:
        return self._mask(Filter.of(**filters)) if filters else None

    def _rank(
        self, query: Prepared, k: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(query, Flat):
            return self._evaluator.rank_one(query.clauses, query.scorer, k, allowed)
        if query is NOTHING:
            return np.empty(0, np.int64), np.empty(0)
        return self._evaluator.rank(query, k, allowed)

    def _rank_folded(
        self, query: Prepared, k: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if not self.collection.has_digests:
            return self._rank(query, k, allowed)
        depth = 2 * k
        while True:
            numbers, scores = self._rank(query, depth, allowed)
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
