"""The one spelling of each term, in N-Triples, so that equal triples are equal lines everywhere."""

import re
from functools import lru_cache

import pyoxigraph as ox

from arcomem.triples.iris import valid_iri
from arcomem.triples.vocabulary import XSD

_INTEGER = f"{XSD}integer"
_DATE_TIME = f"{XSD}dateTime"
# A capture's time. Hour 24 is left to Oxigraph, which makes it the next day's 00.
_UTC_SECOND = re.compile(r"([1-9]\d{3}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d)(?:Z|\+00:00)", re.ASCII)
_ANY = ox.NamedNode("urn:arcomem:any")


@lru_cache(maxsize=256)  # predicates, and the subject in hand, come again and again
def iri(url: str) -> str:
    try:
        return str(ox.NamedNode(url))
    except ValueError:
        return f"<{valid_iri(url)}>"


def literal(text: str, language: str | None = None, datatype: str | None = None) -> str:
    if not text.isascii():  # no RDF syntax can hold half of a surrogate pair
        text = text.encode(errors="replace").decode()
    if datatype is not None and language is None:
        return _typed(text, str(datatype))
    return str(ox.Literal(text, language=language))


def line(triple: ox.Triple) -> bytes:
    """The line of a triple that a store returned."""
    value = triple.object
    if isinstance(value, ox.Literal):
        written = literal(value.value, value.language, value.datatype.value)
    else:
        written = str(value)
    return f"{triple.subject} {triple.predicate} {written} .\n".encode()


def _typed(text: str, datatype: str) -> str:
    """Oxigraph stores values, not spellings: what it gives back is the form that all stores get."""
    if datatype == _INTEGER and text.isascii() and text.isdigit() and text[0] != "0":
        return f'"{text}"^^<{_INTEGER}>'
    if datatype == _DATE_TIME and (moment := _UTC_SECOND.fullmatch(text)):
        return f'"{moment[1]}Z"^^<{_DATE_TIME}>'
    store = ox.Store()
    store.add(ox.Quad(_ANY, _ANY, ox.Literal(text, datatype=ox.NamedNode(valid_iri(datatype)))))
    return str(next(iter(store)).object)
