"""Lets through only queries that read the knowledge base, and nothing beyond it."""

import re
from contextlib import suppress

import pyoxigraph as ox

from arcomem.common.errors import UsageError
from arcomem.triples.vocabulary import PREFIXES

MAX_QUERY_CHARACTERS = 1_000_000
MAX_NESTING = 32
MAX_OPERATORS = 1000

_OPAQUE = re.compile(
    r"""
      \"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\Z) | '''(?:\\.|[^\\])*?(?:'''|\Z)    # long strings
    | "(?:\\.|[^"\\])*+"? | '(?:\\.|[^'\\])*+'?                            # strings
    | <[^<>"{}|^`\s]*+> | \#[^\n\r]*+ | \\.                                # IRI, comment, escape
    """,
    re.VERBOSE | re.DOTALL,
)
_OUTWARD = re.compile("service|from|graph", re.IGNORECASE)
_UPDATES = "INSERT|DELETE|LOAD|CLEAR|CREATE|DROP|COPY|MOVE|ADD|WITH"
_REFUSED = re.compile(rf"(?<![\w?$:@-])({_UPDATES}|SERVICE|FROM|GRAPH)(?![\w:-])", re.IGNORECASE)
_REASONS = {
    "SERVICE": "a query may not contact other servers",
    "FROM": "the knowledge base is one graph",
    "GRAPH": "the knowledge base is one graph",
}
_OPERATOR = re.compile(
    r"\|\|?|&&|[*/{]|(?<![\s(])[-+]|[-+](?!\d)|\b(?:BIND|FILTER)\b", re.IGNORECASE
)
_CODE_POINT = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5}|0010[0-9A-Fa-f]{4})")


class QueryError(UsageError):
    """A query is malformed, or asks for something that is not allowed."""


def check_query(sparql: str) -> None:
    if len(sparql) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"A query may have {MAX_QUERY_CHARACTERS:,} characters at most.")
    _check_syntax(sparql)
    # Some stores expand \u escapes before they parse, so that is a second reading to check.
    expanded = _CODE_POINT.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), sparql)
    if expanded != sparql and _OUTWARD.search(expanded):
        _check_syntax(expanded)


def with_prefixes(sparql: str) -> str:
    """The query with the standard prefixes that it does not declare itself."""
    declared = re.findall(r"PREFIX\s*([\w.-]*):", _skeleton(sparql), re.IGNORECASE)
    missing = (
        f"PREFIX {name}: <{base}> " for name, base in PREFIXES.items() if name not in declared
    )
    return "".join(missing) + sparql


def _check_syntax(sparql: str) -> None:
    """The parser decides what is a keyword: misspelt, one is an error, but a name is a name."""
    skeleton = _skeleton(sparql)
    _check_size(skeleton)
    misspelt = _OUTWARD.sub(lambda word: word[0][:-1] + "xX"[word[0][-1].isupper()], sparql)
    try:
        with suppress(RuntimeError):  # a function that only another store knows
            ox.Store().query(misspelt, prefixes=PREFIXES)
    except (SyntaxError, UnicodeError) as error:
        if refused := _REFUSED.search(skeleton):
            keyword = refused[1].upper()
            reason = _REASONS.get(keyword, "only modules write to the knowledge base")
            raise QueryError(f"{keyword} is not allowed: {reason}.") from None
        raise QueryError(f"The query is not valid SPARQL: {_explain(error, sparql)}") from None


def _check_size(skeleton: str) -> None:
    """The parsers recurse on brackets and on chains of operators, and would overflow."""
    depth = 0
    for bracket in re.findall(r"[][(){}]", skeleton):
        depth += 1 if bracket in "([{" else -1
        if depth > MAX_NESTING:
            raise QueryError(f"A query may nest brackets {MAX_NESTING} deep at most.")
    if len(_OPERATOR.findall(skeleton)) > MAX_OPERATORS:
        raise QueryError(f"A query may have {MAX_OPERATORS:,} operators and groups at most.")


def _skeleton(sparql: str) -> str:
    """The query without its strings, IRIs and comments."""
    return _OPAQUE.sub(" ", sparql)


def _explain(error: Exception, sparql: str) -> str:
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return str(error)
    line, column = int(place[1]), int(place[2])
    before = sparql.split("\n")[line - 1][: column - 1][-60:]
    expected = " ".join(place[3].split())[:200]
    return f"at line {line}, column {column}, after {before!r}: {expected}"
