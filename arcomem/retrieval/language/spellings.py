"""The many ways in which Indri and the versions of Galago spell each operator, reduced to one."""

import re
from dataclasses import replace

from arcomem.common.errors import suggest
from arcomem.index.scorers import SCORERS
from arcomem.retrieval import tree
from arcomem.retrieval.language.settings import MODELS
from arcomem.retrieval.language.syntax import RESTRICTED, SMOOTHED, WORD, Expression

_ALIASES = {
    "od": "ordered",
    "uw": "unordered",
    "syn": "synonym",
    "wsyn": "synonym",
    "any": "synonym",
    "all": "band",
    "weight": "combine",
    "require": "filreq",
    "reject": "filrej",
    "logprobnot": "not",
    "prior": "scores",
    "field": "extents",
    "text": "positions",
    "seqdep": "sdm",
    "fulldep": "fdm",
    "rm": "rm3",
}
_SCORERS = {*SCORERS, "jm"}
_OPERATORS = {*tree.OPERATORS, *MODELS, "filter"}
_NAMES = {*_OPERATORS, *_ALIASES, *_SCORERS}
_KEYLESS = {"ordered": "width", "unordered": "width", "scale": "weight"}
_SIZED_WINDOW = re.compile(r"(od|uw|)([0-9]+)")

# A `#` that begins a word, a name, perhaps parameters, and a bracket: C#(x) and page#a(1) are text.
_OPERATOR = re.compile(r"(?<![^\s({<,])#(\w+)(?::(?:@\S[^#(]*|[^\s#(])*+)?(\s*)[(\[]")


def has_operator(query: str) -> bool:
    """Before "#1 (2017)" or "#tag (a remark)", the space makes it text."""
    return any(
        not space or (name.lower() in _NAMES and name.lower() not in ("all", "any", "text"))
        for name, space in _OPERATOR.findall(query)
    )


def has_bare_word(expression: Expression) -> bool:
    return expression.operator == WORD or any(map(has_bare_word, canonical(expression).children))


def canonical(expression: Expression) -> Expression:
    """The expression under its explicit name, with widths and weights as keyed parameters."""
    name, parameters, children = expression.operator, {**expression.parameters}, expression.children
    if name in (WORD, RESTRICTED, SMOOTHED):
        return expression
    if window := _SIZED_WINDOW.fullmatch(name):
        name, parameters["width"] = window[1] or "od", window[2]
    elif name not in _NAMES:
        hint = suggest(f"#{name}", (f"#{valid}" for valid in _NAMES))
        raise expression.error(f"unknown operator #{name}.{hint or ' For plain text, omit the #.'}")
    if name in ("weight", "wsyn") or (name == "wsum" and _has_inline_weights(expression)):
        parameters |= _inline_weights(expression)
        children = children[1::2]
    elif name == "prior" and [child.operator for child in children] == [WORD]:
        parameters, children = parameters | children[0].parameters, []
    elif name == "any" and not children and parameters:
        name = "extents"
    elif name in _SCORERS:
        name, parameters = "feature", {**parameters, "": name}
    name = _ALIASES.get(name, name)
    if name in tree.LIST_OPERATORS and parameters.pop("part", "").startswith("postings"):
        name = "positions" if name == "extents" else name  # Galago's #extents also lists words
    if name in _KEYLESS and "" in parameters and _KEYLESS[name] not in parameters:
        parameters[_KEYLESS[name]] = parameters.pop("")
    return replace(expression, operator=name, parameters=parameters, children=children)


def _has_inline_weights(expression: Expression) -> bool:
    first = expression.children[0] if expression.children and not expression.parameters else None
    return bool(first and first.operator == WORD and re.match(r"[-+.\d]", first.parameters[""]))


def _inline_weights(expression: Expression) -> dict[str, str]:
    weights = expression.children[::2]
    for weight in weights:
        if weight.operator != WORD:
            raise weight.error("expected a weight here.")
        weight.weight(weight.parameters[""])
    if len(expression.children) % 2:
        raise weights[-1].error("this weight has nothing after it.")
    return {str(number): weight.parameters[""] for number, weight in enumerate(weights)}
