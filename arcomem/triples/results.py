"""Writes a query's answer in the standard formats."""

import io
from collections.abc import Iterator
from typing import IO, Any

import pyoxigraph as ox

from arcomem.common.spreadsheet import write_csv
from arcomem.triples.store import Answer
from arcomem.triples.vocabulary import PREFIXES

CSV = "text/csv"
SOLUTION_FORMATS = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    CSV: ox.QueryResultsFormat.CSV,
}
GRAPH_FORMATS = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/ld+json": ox.RdfFormat.JSON_LD,
}


def is_graph(answer: Answer) -> bool:
    return not isinstance(answer, (ox.QuerySolutions, ox.QueryBoolean))


def media_types(answer: Answer) -> list[str]:
    """Those that the answer can be written in, the default first."""
    return list(GRAPH_FORMATS if is_graph(answer) else SOLUTION_FORMATS)


def write_answer(answer: Answer, media_type: str, stream: IO[bytes]) -> None:
    if media_type == CSV:  # not Oxigraph's, where crawled text could pass for a formula
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        try:
            write_csv(text, as_rows(answer))
        finally:
            text.detach()
    elif isinstance(answer, (ox.QuerySolutions, ox.QueryBoolean)):
        answer.serialize(stream, SOLUTION_FORMATS[media_type])
    else:
        ox.serialize(answer, stream, GRAPH_FORMATS[media_type], prefixes=PREFIXES)


def as_rows(answer: Answer) -> Iterator[list[str]]:
    """Any answer as a table of plain text, its header first."""
    if isinstance(answer, ox.QueryBoolean):
        yield from (["answer"], ["true" if answer else "false"])
    elif isinstance(answer, ox.QuerySolutions):
        yield [variable.value for variable in answer.variables]
        yield from ([plain(term) for term in solution] for solution in answer)
    else:
        yield ["subject", "predicate", "object"]
        yield from ([plain(term) for term in triple] for triple in answer)


def plain(term: Any) -> str:
    if term is None:
        return ""
    return term.value if isinstance(term, (ox.NamedNode, ox.Literal)) else str(term)
