"""Rewrites structured and explicit queries, in Indri's or Galago's spellings, to explicit trees."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from arcomem.common.errors import suggest
from arcomem.index.analysis import Analyzer
from arcomem.index.scorers import SCORERS
from arcomem.retrieval.language import builders as build
from arcomem.retrieval.language.settings import (
    Model,
    check_keys,
    checked_number,
    model_of,
    scorer_of,
)
from arcomem.retrieval.language.spellings import canonical
from arcomem.retrieval.language.syntax import WORD, Expression
from arcomem.retrieval.tree import COUNT_OPERATORS, EXTENT_OPERATORS, Node, leaf

_KINDS = ("extents", "counts", "scores")  # each can stand in for the next


class Contents(Protocol):
    """What an index has, beside words."""

    @property
    def fields(self) -> Collection[str]: ...
    @property
    def priors(self) -> Collection[str]: ...
    @property
    def binned(self) -> bool: ...


@dataclass(frozen=True)
class Rewriter:
    """A method `_NAME` rewrites each operator. None results where the index stops every word."""

    analyzer: Analyzer
    index: Contents
    scorer: Node
    expand: Callable[[Node, Model], Node]
    """Adds relevance feedback to a query."""
    custom_kind: Callable[[Node], str]
    """Whether a custom operator gives extents, counts or scores."""
    sums: bool = False
    """Whether `#combine` is a sum, as in explicit mode, or a mean."""

    def rewrite(self, expression: Expression) -> Node | None:
        expression = canonical(expression)
        return getattr(self, f"_{expression.operator.strip('<>')}")(expression)

    def scores(self, expression: Expression) -> Node | None:
        node = self.rewrite(expression)
        if node is None or self._kind(node) == "scores":
            return node
        return build.scored(node, self.scorer)

    def dependence_model(self, units: list[Expression], model: Model) -> Node | None:
        words = [(1.0, node) for node in map(self._extents_of, units) if node]
        return build.dependence_model(words, model, self.scorer) if words else None

    def _giving(self, kind: str, expression: Expression) -> Node | None:
        node = self.rewrite(expression)
        if node and _KINDS.index(found := self._kind(node)) > _KINDS.index(kind):
            raise expression.error(f"#{expression.operator} gives {found}, but {kind} are needed.")
        return build.counted(node) if node and kind == "counts" else node

    def _extents_of(self, expression: Expression) -> Node | None:
        return self._giving("extents", expression)

    def _counts_of(self, expression: Expression) -> Node | None:
        return self._giving("counts", expression)

    def _kind(self, node: Node) -> str:
        if node.operator == "feature" and "class" in node.parameters:
            return self.custom_kind(node)
        if node.operator in EXTENT_OPERATORS:
            return "extents"
        return "counts" if node.operator in COUNT_OPERATORS else "scores"

    # Lists

    def _word(self, expression: Expression) -> Node | None:
        return build.phrase(self._terms(expression))

    _positions = _word

    def _counts(self, expression: Expression) -> Node | None:
        node = self._word(expression)
        return node and build.counted(node)

    def _binned(self, expression: Expression) -> Node | None:
        if not self.index.binned:
            raise expression.error("#binned needs one index, built with --binned.")
        terms = filter(None, self._terms(expression))
        return _single([leaf("binned", term) for term in terms], "combine")

    def _terms(self, expression: Expression) -> Sequence[str | None]:
        if expression.parameters.keys() == {"term"} and not expression.children:
            return [expression.parameters["term"]]
        return self.analyzer.terms(_name(expression))

    def _extents(self, expression: Expression) -> Node:
        return leaf("extents", self._field(expression, _name(expression)))

    def _scores(self, expression: Expression) -> Node:
        if (name := _name(expression)) not in self.index.priors:
            raise expression.error(
                f"the index has no prior '{name}'.{suggest(name, self.index.priors)}"
            )
        return leaf("scores", name)

    def _field(self, expression: Expression, name: str) -> str:
        if name.lower() not in self.index.fields:
            hint = (
                suggest(name, self.index.fields) or ' Quote a word that has a dot in it: "a.org".'
            )
            raise expression.error(f"the index has no field '{name}'.{hint}")
        return name.lower()

    # Extents and counts

    def _ordered(self, expression: Expression) -> Node | None:
        slots: list[Node | None] = []
        for child in expression.children:
            node = self._extents_of(child)
            is_stopped_word = not node and child.operator == WORD
            slots += [None] * len(self._terms(child)) if is_stopped_word else [node]
        return build.ordered(slots, _width(expression))

    def _unordered(self, expression: Expression) -> Node | None:
        members, width = _each(self._extents_of, expression), _width(expression)
        return build.window("unordered", members, width) if members else None

    def _synonym(self, expression: Expression) -> Node | None:
        parts = _weighted(self._extents_of, expression)
        if any(weight <= 0 for weight, _ in parts):
            raise expression.error("a synonym's weights must be above 0.")
        return _with_weights("synonym", parts)

    def _inside(self, expression: Expression) -> Node | None:
        inner, outer = map(self._extents_of, _arguments(expression, 2))
        return inner and outer and Node("inside", {}, (inner, outer))

    def _restricted(self, expression: Expression) -> Node | None:
        field = self._field(expression, expression.parameters[""])
        inner = self._extents_of(expression.children[0])
        return inner and build.inside(inner, field)

    def _band(self, expression: Expression) -> Node | None:
        check_keys(expression, ())
        members = _each(self._counts_of, expression)
        return Node("band", {}, tuple(members)) if members else None

    # Scores

    def _feature(self, expression: Expression) -> Node | None:
        parameters = dict(expression.parameters)
        if "class" in parameters:
            with expression.blamed():
                self.custom_kind(Node("feature", parameters))
            if "" in parameters:
                raise expression.error("a custom operator's parameters are written key=value.")
            return Node("feature", parameters, tuple(_each(self.rewrite, expression)))
        name = parameters.pop("", "dirichlet")
        scorer = scorer_of(replace(expression, operator=name, parameters=parameters))
        (child,) = _arguments(expression, 1, expression.parameters)
        if "field" in parameters:
            self._field(expression, parameters["field"])
        node = self._giving("extents" if "field" in parameters else "counts", child)
        return node and build.scored(node, scorer)

    def _smoothed(self, expression: Expression) -> Node | None:
        field = self._field(expression, expression.parameters[""])
        scorer = Node("feature", {**self.scorer.parameters, "field": field})
        node = self._extents_of(expression.children[0])
        return node and build.scored(node, scorer)

    def _combine(self, expression: Expression) -> Node | None:
        parts = _weighted(self.scores, expression, ("norm",))
        norm = expression.parameters.get("norm", str(not self.sums)).lower()
        if norm not in ("true", "false"):
            raise expression.error(f"norm must be true or false, not '{norm}'.")
        if not parts:
            return None
        return build.weighted_sum(build.normalised(parts) if norm == "true" else parts)

    def _scale(self, expression: Expression) -> Node | None:
        (child,) = _arguments(expression, 1, ("weight",))
        weight, node = (
            expression.weight(expression.parameters.get("weight", "1")),
            self.scores(child),
        )
        return node and Node("scale", {"weight": weight}, (node,))

    def _wsum(self, expression: Expression) -> Node | None:
        parts = _weighted(self.scores, expression)
        if parts and not any(weight for weight, _ in parts):
            raise expression.error("#wsum needs a weight other than 0.")
        return _with_weights("wsum", parts)

    def _or(self, expression: Expression) -> Node | None:
        check_keys(expression, ())
        return _single(_each(self.scores, expression), expression.operator)

    _max = _or

    def _not(self, expression: Expression) -> Node | None:
        node = self.scores(*_arguments(expression, 1))
        return node and Node("not", {}, (node,))

    def _filreq(self, expression: Expression) -> Node | None:
        condition, query = _arguments(expression, 2)
        test, node = self._counts_of(condition), self.scores(query)
        return Node(expression.operator, {}, (test, node)) if test and node else node

    _filrej = _filreq

    def _filter(self, expression: Expression) -> Node | None:
        """Galago 1's sum, over only the documents that match every child."""
        if not (total := replace(self, sums=True)._combine(expression)):
            return None
        features = (node for node in total.children if node.name in SCORERS)
        tests = [node.children[0] for node in features if node.operator == "feature"]
        if len(tests) < len(total.children):
            raise expression.error("each child of #filter must be a count, or a scorer of one.")
        return Node("filreq", {}, (Node("band", {}, tuple(tests)), total))

    def _sdm(self, expression: Expression) -> Node | None:
        return self.dependence_model(expression.children, model_of(expression))

    _fdm = _sdm

    def _rm3(self, expression: Expression) -> Node | None:
        model, query = model_of(expression), self._combine(replace(expression, parameters={}))
        return query and self.expand(query, model)


_Rewrite = Callable[[Expression], Node | None]


def _name(expression: Expression) -> str:
    _arguments(expression, 0, ("",))
    if "" not in expression.parameters:
        raise expression.error(f"expected a name, as in #{expression.operator}:name().")
    return expression.parameters[""]


def _width(expression: Expression) -> float | None:
    check_keys(expression, ("width",))
    width = expression.parameters.get("width")
    return None if width is None else checked_number(expression, "width", width)


def _arguments(expression: Expression, count: int, keys: Collection[str] = ()) -> list[Expression]:
    check_keys(expression, keys)
    if (found := len(expression.children)) != count:
        wanted = ("no arguments", "one argument", "two arguments")[count]
        raise expression.error(f"#{expression.operator} takes {wanted}, not {found}.")
    return expression.children


def _each(rewrite: _Rewrite, expression: Expression) -> list[Node]:
    return [node for child in expression.children if (node := rewrite(child))]


def _weighted(
    rewrite: _Rewrite, expression: Expression, keys: Collection[str] = ()
) -> list[build.Weighted]:
    children = {str(number): child for number, child in enumerate(expression.children)}
    check_keys(expression, {*children, *keys})
    return [
        (expression.weight(expression.parameters.get(number, "1")), node)
        for number, child in children.items()
        if (node := rewrite(child))
    ]


def _with_weights(operator: str, parts: list[build.Weighted]) -> Node | None:
    weights = {str(number): weight for number, (weight, _) in enumerate(parts) if weight != 1}
    return Node(operator, weights, tuple(node for _, node in parts)) if parts else None


def _single(children: list[Node], operator: str) -> Node | None:
    """The operator over its children, which one child or none can do without."""
    return Node(operator, {}, tuple(children)) if len(children) > 1 else next(iter(children), None)
