"""Converts between the rdflib terms that modules use and what the stores hold."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyoxigraph as ox
from rdflib import BNode, Graph, Literal, URIRef, Variable
from rdflib.query import Result
from rdflib.term import Identifier

from arcomem.triples import canonical
from arcomem.triples.store import Answer
from arcomem.triples.vocabulary import XSD

NameBlank = Callable[[str], str]
_STRING = f"{XSD}string"
_INTEGER = f"{XSD}integer"
_DATE_TIME = f"{XSD}dateTime"


def encode_triple(subject: Any, predicate: Any, value: Any, name_blank: NameBlank) -> str:
    """A triple's canonical line. The object may be a plain value, as Literal would take it."""
    if not isinstance(predicate, URIRef):
        raise TypeError(f"A triple's predicate must be a URIRef, not {predicate!r:.200}.")
    if not isinstance(subject, (URIRef, BNode)):
        raise TypeError(f"A triple's subject must be a URIRef or a BNode, not {subject!r:.200}.")
    return (
        f"{encode(subject, name_blank)} {canonical.iri(predicate)} {encode(value, name_blank)} .\n"
    )


def encode(term: Any, name_blank: NameBlank) -> str:
    # Exact types first: isinstance is slow to say no to rdflib's abstract classes.
    kind = type(term)
    if kind is URIRef:
        return canonical.iri(term)
    if kind is str:
        return canonical.literal(term)
    if kind is int:
        return canonical.literal(str(term), datatype=_INTEGER)
    if kind is float:
        return str(ox.Literal(term))
    if kind is datetime:
        return canonical.literal(term.isoformat(), datatype=_DATE_TIME)
    if isinstance(term, Literal):
        return canonical.literal(str(term), term.language, term.datatype)
    if isinstance(term, BNode):
        return name_blank(str(term))
    if isinstance(term, URIRef):
        return canonical.iri(term)
    if type(term).__module__ == "numpy":
        return encode(term.tolist(), name_blank)
    if isinstance(term, (str, int, float, Decimal, date, time, timedelta)):
        return encode(Literal(term), name_blank)
    raise TypeError(f"A triple's object must be an RDF term or a value, not {term!r:.200}.")


def decode(term: Any, *, normalize: bool = True) -> Identifier:
    """The rdflib term for one of Oxigraph's."""
    if isinstance(term, ox.Literal):
        plain = term.language or term.datatype.value == _STRING
        datatype = None if plain else URIRef(term.datatype.value)
        return Literal(term.value, term.language, datatype, normalize=normalize)
    return BNode(term.value) if isinstance(term, ox.BlankNode) else URIRef(term.value)


def as_result(answer: Answer) -> Result:
    """A store's answer as rdflib's Graph.query would give it."""
    if isinstance(answer, ox.QuerySolutions):
        result = Result("SELECT")
        variables = result.vars = [Variable(variable.value) for variable in answer.variables]
        result.bindings = [
            {
                variable: decode(term)
                for variable, term in zip(variables, solution, strict=True)
                if term is not None
            }
            for solution in answer
        ]
    elif isinstance(answer, ox.QueryBoolean):
        result = Result("ASK")
        result.askAnswer = bool(answer)
    else:
        result = Result("CONSTRUCT")
        result.graph = Graph()
        for triple in answer:
            result.graph.add(
                (decode(triple.subject), decode(triple.predicate), decode(triple.object))
            )
    return result
