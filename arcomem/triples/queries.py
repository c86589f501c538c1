"""Lets through only queries that read the knowledge base, and nothing beyond it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

import pyoxigraph as ox

from arcomem.common.errors import UsageError
from arcomem.common.text import open_text
from arcomem.triples.vocabulary import PREFIXES

MAX_QUERY_CHARACTERS = 1_000_000
MAX_NESTING = 32
MAX_CHAIN = 500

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
_BRACKET_OR_OPERATOR = re.compile(
    r"[][(){}]|\|\|?|&&|[-+*/!^;,]|\.(?!\d)|\b(?:BIND|FILTER)\b", re.I
)
_SELECT_ALL = re.compile(r"[^{(*]*?\bSELECT\s*+(?:DISTINCT|REDUCED)?\s*+\*", re.IGNORECASE)
_SENTENCE = re.compile(r"\b[A-Z][A-Za-z]* (?:[\w*]+ )+\w+")
_CHARACTER_CLASS = re.compile(r"(,|^expected)\s+\[.*", re.DOTALL)
_CODE_POINT = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5}|0010[0-9A-Fa-f]{4})")


class QueryError(UsageError):
    """A query is malformed, or asks for something that is not allowed."""


@dataclass
class _Group:
    bracket: str
    chain: int = 0  # operators so far
    within: int = 0  # the longest chain among its own groups


def read_query(argument: str) -> str:
    """The query that a user typed, or the one in the file that they named."""
    if not os.path.exists(argument) and not re.fullmatch(r"\S+\.(rq|sparql)", argument):
        return argument
    with open_text(argument) as file:
        return file.read(MAX_QUERY_CHARACTERS + 1)


def check_query(sparql: str) -> None:
    if not sparql.strip():
        raise QueryError("The query is empty.")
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


def with_columns(sparql: str) -> str:
    """A checked query, with the `*` of its SELECT spelt out in the order that the variables come.

    The standard leaves that order open, and each store would choose another.
    """
    blanked = _OPAQUE.sub(lambda text: " " * len(text[0]), sparql)
    if not (star := _SELECT_ALL.match(blanked)):
        return sparql
    try:
        answer = ox.Store().query(sparql, prefixes=PREFIXES)
    except RuntimeError:  # a function that only another store knows
        return sparql
    assert isinstance(answer, ox.QuerySolutions)
    places = {name: n for n, name in enumerate(dict.fromkeys(re.findall(r"[?$](\w+)", blanked)))}
    columns = sorted(answer.variables, key=lambda column: places.get(column.value, len(places)))
    listed = " ".join(map(str, columns)) or "*"
    return f"{sparql[: star.end() - 1]} {listed} {sparql[star.end() :]}"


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
    """Parsers recurse on brackets and along chains of operators, and would overflow the stack."""
    groups = [_Group("{")]
    for token in _BRACKET_OR_OPERATOR.findall(skeleton):
        if token in "([{":
            groups[-1].chain += token != "("  # groups are joined to each other in a chain too
            groups.append(_Group(token))
        elif token in ")]}" and len(groups) > 1:
            closed = groups.pop()
            groups[-1].within = max(groups[-1].within, closed.chain + closed.within)
        elif groups[-1].bracket + token not in ("{+", "{-", "(,"):  # lists of values are flat
            groups[-1].chain += 1
        if len(groups) - 1 > MAX_NESTING:
            raise QueryError(f"A query may nest brackets {MAX_NESTING} deep at most.")
        if groups[-1].chain + groups[-1].within > MAX_CHAIN:
            raise QueryError(f"A query may chain {MAX_CHAIN} patterns or operators at most.")


def _skeleton(sparql: str) -> str:
    """The query without its strings, IRIs and comments."""
    return _OPAQUE.sub(" ", sparql)


def _explain(error: Exception, sparql: str) -> str:
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return str(error)
    line, column = int(place[1]), int(place[2])
    before = sparql.split("\n")[line - 1][: column - 1][-60:]
    # The parser lists its own sentences, if it has any, among the tokens that it could have taken.
    sentence = _SENTENCE.search(place[3])
    expected = " ".join(_CHARACTER_CLASS.sub("", place[3]).split())[:200]
    cause = sentence[0] if sentence else expected or "it can't go on like this"
    return f"at line {line}, column {column}, after {before!r}: {cause}."
