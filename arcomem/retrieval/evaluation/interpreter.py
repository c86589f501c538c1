"""Evaluates any tree, an operator at a time over whole lists."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from arcomem.common.errors import UsageError, suggest
from arcomem.index.postings import Collection
from arcomem.index.postings.collection import Bins
from arcomem.retrieval.evaluation import beliefs, lists
from arcomem.retrieval.evaluation.beliefs import Belief, Lengths
from arcomem.retrieval.evaluation.custom import (
    Application,
    Child,
    CountOperator,
    ExtentOperator,
    operator_class,
)
from arcomem.retrieval.evaluation.lists import NO_EXTENTS, Counts, Extents
from arcomem.retrieval.evaluation.parameters import (
    children_of,
    scorer_of,
    weight_of,
    weights_of,
    width_of,
)
from arcomem.retrieval.tree import COUNT_OPERATORS, DEFAULT, EXTENT_OPERATORS, OPERATORS, Node, leaf

_JOINTS = {"combine": beliefs.combine, "max": beliefs.maximum, "or": beliefs.disjunction}


def kind_of(node: Node) -> type[Child]:
    """What a node gives. Extents can serve as counts, and counts are scored where need be."""
    if node.operator not in OPERATORS:
        raise UsageError(f"#{node.operator} is not an operator.{suggest(node.operator, OPERATORS)}")
    if node.operator == "feature" and "class" in node.parameters:
        custom = operator_class(node)
        if issubclass(custom, ExtentOperator):
            return Extents
        return Counts if issubclass(custom, CountOperator) else Belief
    if node.operator == "synonym" and Counts in map(kind_of, node.children):
        return Counts
    if node.operator in EXTENT_OPERATORS:
        return Extents
    return Counts if node.operator in COUNT_OPERATORS else Belief


class Interpreter:
    def __init__(self, readers: Sequence[Any]) -> None:
        self._readers = readers
        segments = [segment.postings for reader in readers for segment in reader.segments]
        self.collection = Collection(segments)
        self.lengths = lru_cache(16)(self._measure)
        # Bins are made from one index's statistics, so those of two can't be compared.
        self.binned = len(readers) == 1 and bool(segments) and all(s.binned for s in segments)

    @cached_property
    def bins(self) -> Bins:
        if not self.binned:
            raise UsageError("binned scores need a single index that was built with --binned.")
        return self.collection.open_bins()

    def extents(self, node: Node, needed: np.ndarray | None = None) -> Extents:
        """A node's extents. Those outside the `needed` documents may be left out."""
        if kind_of(node) is not Extents:
            raise UsageError(f"{node} gives no positions, which are needed where it stands.")
        match node.operator:
            case "positions":
                documents = self.counts(node).documents if needed is None else needed
                begins = self.collection.postings.positions(node.name, documents)
                return Extents(begins, begins + 1)
            case "extents":
                return self._field(node.name)
            case "synonym":
                children = [self.extents(child, needed) for child in children_of(node)]
                return lists.synonym(children, weights_of(node, least=0))
            case "inside":
                return lists.inside(*self._together(children_of(node, 2), needed))
            case "ordered" | "unordered":
                children = self._together(children_of(node), needed)
                return lists.window(children, width_of(node), node.operator == "ordered")
        return self._custom(node).extents()

    def counts(self, node: Node) -> Counts:
        if (kind := kind_of(node)) is Belief:
            raise UsageError(f"{node} gives scores, but counts are needed where it stands.")
        match node.operator:
            case "positions" | "counts":
                return Counts(*self.collection.postings.counts([node.name])[1:])
            case "synonym":
                children = [self.counts(child) for child in children_of(node)]
                weights = weights_of(node, least=0)
                return lists.add_counts(children, weights, self.collection.documents)
            case "band":
                occurrences = [self.counts(child).documents for child in children_of(node)]
                documents = reduce(lists.intersection, occurrences)
                return Counts(documents, np.ones(len(documents)))
        return self.extents(node).counts() if kind is Extents else self._custom(node).counts()

    def belief(self, node: Node) -> Belief:
        if kind_of(node) is not Belief:
            return self._feature(Node("feature", {DEFAULT: "dirichlet"}, (node,)))
        match node.operator:
            case "feature":
                custom = "class" in node.parameters
                return self._custom(node).belief if custom else self._feature(node)
            case "scores":
                return beliefs.prior(self._prior(node.name))
            case "binned":
                bins = Counts(*self.bins.lists.counts([node.name])[1:])
                return beliefs.binned(bins, self.bins.step, self.bins.penalties)
            case "scale":
                return beliefs.scale(self.belief(*children_of(node, 1)), weight_of(node))
            case "not":
                return beliefs.negation(self.belief(*children_of(node, 1)))
            case "wsum":
                return beliefs.weighted_sum(list(map(self.belief, node.children)), weights_of(node))
            case "filreq" | "filrej":
                condition, query = map(self.belief, children_of(node, 2))
                required = node.operator == "filreq"
                return beliefs.filtered(query, condition, required, self.collection.documents)
        return _JOINTS[node.operator](list(map(self.belief, node.children)))

    def _together(self, children: Sequence[Node], needed: np.ndarray | None) -> list[Extents]:
        """The children's extents, for an operator that needs all of them in one document."""
        terms = {child.name: child for child in children if child.operator == "positions"}
        for term in terms.values():
            needed = lists.intersection(needed, self.counts(term).documents)
        others = {}
        for child in children:
            if child.operator != "positions":
                others[id(child)] = found = self.extents(child, needed)
                needed = lists.intersection(needed, found._replace(weights=None).counts().documents)
        words = {name: self.extents(term, needed) for name, term in terms.items()}
        return [others[id(c)] if id(c) in others else words[c.name] for c in children]

    def _feature(self, node: Node) -> Belief:
        (child,), scorer = children_of(node, 1), scorer_of(node)
        if "field" not in node.parameters:
            return beliefs.scored(scorer, self.counts(child), self.lengths())
        name = str(node.parameters["field"])
        within = Node("inside", {}, (child, leaf("extents", name)))
        return beliefs.scored(scorer, self.counts(within), self.lengths(name))

    def _measure(self, field: str | None = None) -> Lengths:
        if field is None:
            return Lengths(self.collection.lengths)
        begins, ends, _ = self._field(field)
        sums = np.bincount(begins >> 32, ends - begins, self.collection.documents)
        return Lengths(sums.astype(np.int32))

    def _field(self, name: str) -> Extents:
        fields = self.collection.fields
        return Extents(*fields[name]) if name in fields else NO_EXTENTS

    def _prior(self, name: str) -> np.ndarray:
        priors = self.collection.priors
        if name not in priors:
            raise UsageError(f"the index has no prior '{name}'.{suggest(name, priors)}")
        return priors[name]

    def _custom(self, node: Node) -> Application:
        ways: dict[type, Any] = {Extents: self.extents, Counts: self.counts, Belief: self.belief}
        children = [ways[kind_of(child)](child) for child in node.children]
        return Application(node, children, self.collection, self._readers)
