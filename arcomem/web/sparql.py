"""The read-only SPARQL 1.1 endpoint, which is a query page when a browser asks."""

import json
from typing import Annotated, Any
from urllib.parse import parse_qsl

import pyoxigraph as ox
from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.triples.endpoint import Endpoint, Reply
from arcomem.triples.vocabulary import PREFIXES
from arcomem.web.errors import status_of
from arcomem.web.knowledge import Term, shorten
from arcomem.web.rendering import render
from arcomem.web.service import Service

router = APIRouter(tags=["SPARQL"])

_MOST_ROWS = 1000
_FORMATS = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "json": "application/sparql-results+json, application/ld+json",
    "xml": "application/sparql-results+xml, application/rdf+xml",
    "turtle": "text/turtle",
}
_EXAMPLES = {
    "Properties in use": "SELECT ?property (COUNT(*) AS ?triples)\n"
    "WHERE { ?subject ?property ?value }\nGROUP BY ?property\nORDER BY DESC(?triples)",
    "Kinds of thing": "SELECT ?type (COUNT(*) AS ?things)\n"
    "WHERE { ?thing a ?type }\nGROUP BY ?type\nORDER BY DESC(?things)",
    "Some triples": "SELECT ?subject ?property ?value\n"
    "WHERE { ?subject ?property ?value }\nLIMIT 25",
}


@router.get("/sparql", response_class=Response)
def query_by_get(
    request: Request,
    query: Annotated[str, Query(description="SELECT, ASK, CONSTRUCT or DESCRIBE.")] = "",
    format: Annotated[
        str, Query(description="csv, tsv, json, xml or turtle; else by Accept.")
    ] = "",
) -> Response:
    """Queries the knowledge base. Updates, SERVICE and LOAD are refused."""
    return _respond(request, {**request.query_params, "query": query, "format": format})


@router.post("/sparql", response_class=Response)
async def query_by_post(request: Request) -> Response:
    """The same, with the query as a form or as a body of type application/sparql-query."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    body = (await request.body()).decode(errors="replace")
    if kind == "application/x-www-form-urlencoded":
        sent = dict(parse_qsl(body))
    elif kind in ("application/sparql-query", "application/sparql-update"):
        sent = {kind.rpartition("-")[2]: body}
    else:
        raise HTTPException(415, "Send a form, or a body of type application/sparql-query.")
    return await run_in_threadpool(_respond, request, {**request.query_params, **sent})


def _respond(request: Request, parameters: dict[str, str]) -> Response:
    if "update" in parameters:
        raise HTTPException(403, "This endpoint is read-only: updates are refused.")
    if parameters.keys() & {"default-graph-uri", "named-graph-uri"}:
        raise UsageError("The knowledge base is one graph, and no other can be named.")
    endpoint, query = Service.of(request).endpoint, parameters.get("query", "")
    accept = _FORMATS.get(parameters.get("format", ""), request.headers.get("accept", ""))
    if "text/html" in accept or (request.method == "GET" and not parameters.get("query")):
        return _page(endpoint, query)
    reply = endpoint.answer(query, accept)
    return Response(reply.body, media_type=reply.media_type, headers={"vary": "accept"})


def _page(endpoint: Endpoint, query: str) -> Response:
    status, error, answer = 200, None, None
    try:
        if query.strip():
            answer = _table(endpoint.answer(query, "application/n-triples"))
    except ArcomemError as failure:
        status, error = status_of(failure), failure
    values = {"query": query, "error": error, "answer": answer}
    return render("sparql.html", status, examples=_EXAMPLES, prefixes=PREFIXES, **values)


def _table(reply: Reply) -> Any:
    if reply.media_type == "application/n-triples":
        header = ["subject", "predicate", "object"]
        lines = reply.body.splitlines()
        triples = ox.parse(b"\n".join(lines[:_MOST_ROWS]), ox.RdfFormat.N_TRIPLES)
        rows = [[_term(term) for term in quad.triple] for quad in triples]
        return {"header": header, "rows": rows, "count": len(lines), "formats": ["turtle", "csv"]}
    answer = json.loads(reply.body)
    if "boolean" in answer:
        header, found = ["answer"], [{"answer": {"type": "", "value": answer["boolean"]}}]
    else:
        header, found = answer["head"]["vars"], answer["results"]["bindings"]
    rows = [[Term.of(row.get(name)) for name in header] for row in found[:_MOST_ROWS]]
    return {"header": header, "rows": rows, "count": len(found), "formats": ["csv", "json"]}


def _term(term: Any) -> Term:
    if isinstance(term, ox.NamedNode):
        return Term(shorten(term.value), term.value)
    return Term(term.value if isinstance(term, ox.Literal) else str(term))
