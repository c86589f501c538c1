"""Explicit query trees: the one form of query that is evaluated.

Each operator gives a list of extents (which are counts too), of counts, or of scores. Where
scores are needed and counts are given, `#feature:dirichlet` is put around them.

Extents
    #positions:WORD()            the occurrences of an index term
    #extents:FIELD()             the elements of a field
    #ordered:width=N(e...)       in order, each less than N after the last; no width is unlimited
    #unordered:width=N(e...)     in any order, within a span of N; no width is unlimited
    #synonym:0=W:1=W(e...)       the union; an extent of child i counts for W (default 1)
    #inside(inner outer)         the extents of inner that lie within one of outer
Counts
    #counts:WORD()               how often an index term occurs
    #band(c...)                  1 where every child occurs
Scores
    #feature:dirichlet:mu=1500:collectionProbability=P(c)
    #feature:linear:lambda=0.5:collectionProbability=P(c)
    #feature:bm25:k=1.2:b=0.75(c)
        With `:field=NAME`, counts, lengths and statistics are taken within that field alone.
    #scores:PRIOR()              a stored value for each document; adds no candidates
    #binned:WORD()               a term's score as it was quantised in a binned index
    #combine(s...)               the sum
    #scale:weight=W(s)           W times the child
    #wsum:0=W:1=W(s...)          ln(sum(W * exp(s)) / sum(abs(W))); weights default to 1
    #or(s...)                    ln(1 - product(1 - exp(s)))
    #not(s)                      ln(1 - exp(s)); adds no candidates
    #max(s...)                   the largest
    #filreq(f s), #filrej(f s)   s, with its candidates kept to where f occurs, or does not
Any of the three
    #feature:class=my.Operator:key=value(...)
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

DEFAULT = "default"
"""The key of the parameter that is written without one, as `dog` is in `#counts:dog()`."""

LIST_OPERATORS = frozenset({"positions", "counts", "extents", "scores", "binned"})
EXTENT_OPERATORS = frozenset({"positions", "extents", "ordered", "unordered", "synonym", "inside"})
COUNT_OPERATORS = frozenset({"counts", "band"})
SCORE_OPERATORS = frozenset(
    {"feature", "scores", "binned", "combine", "scale", "wsum", "or", "not", "max"}
    | {"filreq", "filrej"}
)
OPERATORS = EXTENT_OPERATORS | COUNT_OPERATORS | SCORE_OPERATORS

_PLAIN = re.compile(r"[\w.+-]+")


@dataclass(slots=True)
class Node:
    """An operator applied to children. `str(node)` is its explicit syntax."""

    operator: str
    parameters: Mapping[str, str | float] = field(default_factory=dict)
    children: tuple["Node", ...] = ()

    @property
    def name(self) -> str:
        """The parameter without a key: a word, field, prior or scorer."""
        return str(self.parameters.get(DEFAULT, ""))

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        parameters = "".join(
            f":{_quoted(value)}" if key == DEFAULT else f":{key}={_quoted(value)}"
            for key, value in self.parameters.items()
        )
        children = "".join(f" {child}" for child in self.children)
        return f"#{self.operator}{parameters}({children}{' ' if children else ''})"


def leaf(operator: str, name: str) -> Node:
    """Make a list operator, such as `#counts:dog()`."""
    return Node(operator, {DEFAULT: name})


def _quoted(value: str | float) -> str:
    text = value if isinstance(value, str) else str(value).removesuffix(".0")
    if _PLAIN.fullmatch(text):
        return text
    delimiter = next((mark for mark in "/|!%~^\"'" if mark not in text), "\N{BROKEN BAR}")
    return f"@{delimiter}{text}{delimiter}"
