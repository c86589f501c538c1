"""Users' own operators: `#feature:class=my_module.MyOperator:key=value( children )`."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from arcomem.common.code import load_class
from arcomem.common.errors import ArcomemError, UsageError
from arcomem.index.postings import Collection
from arcomem.retrieval.evaluation.beliefs import Belief
from arcomem.retrieval.evaluation.lists import POSITION, Counts, Extents
from arcomem.retrieval.evaluation.sets import DocumentSet
from arcomem.retrieval.tree import Node

Child = Extents | Counts | Belief


class Document(NamedTuple):
    """The document that an operator is asked about."""

    index: Any  # the IndexReader that holds it
    number: int  # within that index
    length: int

    @property
    def docno(self) -> str:
        return self.index.documents.docno[self.number]


class Statistics(NamedTuple):
    """A child's total count, and the number of documents in which it occurs."""

    cf: float
    df: int


class Operator:
    """What all custom operators have. One is made for each use in a query.

    Its method is called with a document and a value for each child: a list of (begin, end) pairs,
    a count or a score, according to the child's kind.
    """

    parameters: dict[str, str]
    statistics: list[Statistics | None]  # for each child, or None if it gives scores
    collection: Collection  # with its numbers of `tokens` and `documents`

    def setup(self) -> None:
        """Called once, before any document."""

    def read_part(self, document: Document, name: str, parse: Callable[[bytes], Any]) -> Any:
        """A custom part of the document's index. `parse` is called once for each open index."""
        parsed = vars(document.index).setdefault("parsed_parts", {})
        if (key := (type(self), name)) not in parsed:
            parsed[key] = parse(bytes(document.index.part(name)))
        return parsed[key]


class CountOperator(Operator):
    count: Callable[..., float]
    """`count(document, *children)`, asked wherever a child occurs, or with none, everywhere."""


class ExtentOperator(Operator):
    extents: Callable[..., Iterable[tuple[int, int]]]
    """`extents(document, *children)` gives (begin, end) pairs, and is asked as `count` is."""


class ScoreOperator(Operator):
    score: Callable[..., float]
    """`score(document, *children)`, asked about each of the query's candidates."""


def operator_class(node: Node) -> type[Operator]:
    name = str(node.parameters["class"])
    found = load_class(name)
    if not issubclass(found, CountOperator | ExtentOperator | ScoreOperator):
        raise UsageError(f"'{name}' is not a CountOperator, ExtentOperator or ScoreOperator.")
    return found


class Application:
    """A custom operator with its evaluated children."""

    def __init__(
        self, node: Node, children: Sequence[Child], collection: Collection, readers: Sequence[Any]
    ) -> None:
        self._node, self._children = node, children
        self._collection, self._readers = collection, readers
        counts = [child.counts() if isinstance(child, Extents) else child for child in children]
        self._statistics = [
            Statistics(float(c.counts.sum()), len(c.counts)) if isinstance(c, Counts) else None
            for c in counts
        ]
        proposals = [[c.documents] if isinstance(c, Counts) else c.proposals for c in counts]
        self.belief = Belief([part for parts in proposals for part in parts], self._scores)

    def counts(self) -> Counts:
        candidates = self._candidates()
        counts = np.array(self._ask("count", candidates, _checked_count), float)
        return Counts(candidates.documents[counts > 0], counts[counts > 0])

    def extents(self) -> Extents:
        candidates = self._candidates()
        found = self._ask("extents", candidates, _checked_extents)
        pairs = np.array([pair for pairs in found for pair in pairs], np.int64).reshape(-1, 2)
        origins = np.repeat(candidates.documents << 32, np.array(list(map(len, found)), np.int64))
        return Extents(origins + pairs[:, 0], origins + pairs[:, 1])

    def _scores(self, candidates: DocumentSet) -> np.ndarray:
        return np.array(self._ask("score", candidates, lambda score, _: float(score)), float)

    def _candidates(self) -> DocumentSet:
        return self.belief.candidates(self._collection.documents)

    def _ask(
        self, method: str, candidates: DocumentSet, check: Callable[[Any, Document], Any]
    ) -> list[Any]:
        columns = [_values(child, candidates) for child in self._children]
        document, answers = None, []
        try:
            answer = getattr(self._create(), method)
            for document, *values in zip(self._documents(candidates), *columns, strict=True):
                answers.append(check(answer(document, *values), document))
        except ArcomemError:
            raise
        except Exception as error:
            place = f" on {document.docno}" if document else ""
            name = self._node.parameters["class"]
            raise ArcomemError(f"{name} failed{place}: {type(error).__name__}: {error}") from error
        return answers

    def _create(self) -> Operator:
        created = operator_class(self._node)()
        created.parameters = {k: str(v) for k, v in self._node.parameters.items() if k != "class"}
        created.statistics, created.collection = self._statistics, self._collection
        created.setup()
        return created

    def _documents(self, candidates: DocumentSet) -> Iterator[Document]:
        base, documents = 0, candidates.documents
        for reader in self._readers:
            end = base + sum(segment.count for segment in reader.segments)
            own = documents[(base <= documents) & (documents < end)]
            lengths = self._collection.lengths[own].tolist()
            yield from map(Document, repeat(reader), (own - base).tolist(), lengths)
            base = end


def _values(child: Child, candidates: DocumentSet) -> Iterable[Any]:
    """What a child gives in each candidate, as plain Python values."""
    if isinstance(child, Belief):
        return child.score(candidates).tolist()
    if isinstance(child, Counts):
        return candidates.spread(*child).tolist()
    begins, ends = (child.begins & POSITION).tolist(), (child.ends & POSITION).tolist()
    firsts = child.begins.searchsorted(candidates.documents << 32).tolist()
    stops = child.begins.searchsorted(candidates.documents + 1 << 32).tolist()
    return (
        list(zip(begins[first:stop], ends[first:stop], strict=True))
        for first, stop in zip(firsts, stops, strict=True)
    )


def _checked_count(count: float, _: Document) -> float:
    if not 0 <= count < 1e30:
        raise ValueError(f"a count must be finite and not negative, but it gave {count}")
    return count


def _checked_extents(pairs: Iterable[tuple[int, int]], document: Document) -> list[tuple[int, int]]:
    extents = sorted((operator.index(begin), operator.index(end)) for begin, end in pairs)
    for begin, end in extents:
        if not 0 <= begin <= end <= document.length:
            raise ValueError(f"({begin}, {end}) is not within the {document.length} positions")
    return extents
