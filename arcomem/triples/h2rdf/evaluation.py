"""Runs SPARQL with rdflib's engine, and gives the answer in the form that all stores give."""

import threading

import pyoxigraph as ox
from rdflib import Graph, Literal, URIRef
from rdflib.plugins.sparql import prepareQuery
from rdflib.query import Result
from rdflib.store import Store

from arcomem.common.errors import ArcomemError
from arcomem.triples import terms
from arcomem.triples.queries import QueryError, with_prefixes
from arcomem.triples.store import Answer

_PARSER = threading.Lock()  # rdflib's is not safe to enter from two threads


def evaluate(sparql: str, store: Store) -> Answer:
    try:
        with _PARSER:
            query = prepareQuery(with_prefixes(sparql))
        return _as_answer(Graph(store, bind_namespaces="none").query(query))
    except ArcomemError:
        raise
    except Exception as error:  # rdflib raises no narrower class
        raise QueryError(f"The H2RDF store can't run this query: {error}") from error


def _as_answer(result: Result) -> Answer:
    blank = "_:{}".format
    if result.graph is not None:
        lines = "".join(
            terms.encode_triple(subject, predicate, value, blank)
            for subject, predicate, value in result.graph
            if not isinstance(subject, Literal) and isinstance(predicate, URIRef)
        )
        return [quad.triple for quad in ox.parse(lines, ox.RdfFormat.N_TRIPLES)]
    if result.vars is None:
        return ox.parse_query_results(str(bool(result)).lower(), ox.QueryResultsFormat.TSV)
    table = [[variable.n3() for variable in result.vars]]
    for row in result.bindings:
        found = map(row.get, result.vars)
        table.append(["" if term is None else terms.encode(term, blank) for term in found])
    text = "".join("\t".join(cells) + "\n" for cells in table)
    return ox.parse_query_results(text, ox.QueryResultsFormat.TSV)
