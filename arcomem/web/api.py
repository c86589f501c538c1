"""The REST services, in JSON."""

from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from arcomem.web.facets import facets, timeline
from arcomem.web.service import Search, SearchRequest, Service

router = APIRouter(prefix="/api", tags=["JSON"])

Docno = Annotated[str, Query(description="The document's id, as a search gives it.")]


class Metadata(BaseModel):
    docno: str
    title: str
    url: str
    date: str | None
    mimetype: str


class Result(Metadata):
    rank: int
    score: float | None = Field(description="Null if it is infinite.")
    dates: list[str] = Field([], description="Those of all the captures folded into this one.")
    snippet: str = Field("", description="HTML, with matches in <strong>.")


class Results(BaseModel):
    query: str
    total: int = Field(description="The number of results on all pages.")
    captures: int = Field(description="The same, before folding.")
    start: int
    results: list[Result]
    facets: dict[str, dict[str, int]] = Field({}, description="site, year, mimetype and timeline.")


class Snippet(Metadata):
    snippet: str = Field(description="HTML, with matches in <strong>.")


class FullDocument(Metadata):
    text: str
    captures: list[Metadata] = Field(description="All the captures of the URL, oldest first.")


class ApiSearchRequest(SearchRequest):
    snippets: bool = Field(False, description="Whether to give each result a snippet.")
    facets: bool = Field(False, description="Whether to count captures by site, year and type.")


def _parameters(model: type[BaseModel]) -> dict[str, Any]:
    """A model's fields as the query parameters of an OpenAPI operation."""
    fields = model.model_json_schema()["properties"].items()
    return {
        "parameters": [
            {"name": name, "in": "query", "description": field["description"], "schema": field}
            for name, field in fields
        ]
    }


@router.get("/search", response_model=Results, openapi_extra=_parameters(ApiSearchRequest))
async def search(request: Request) -> Response:
    """Ranks documents for a query."""
    # FastAPI's own reading of these parameters would take longer than the search.
    asked = ApiSearchRequest.model_validate(dict(request.query_params.items()))
    if asked.is_quick and not asked.snippets:
        return _search(Service.of(request), asked)
    return await run_in_threadpool(_search, Service.of(request), asked)


def _search(service: Service, asked: ApiSearchRequest) -> Response:
    found = Search(service, asked)
    results = [hit.as_dict() for hit in found.page]
    if asked.snippets:
        for result, hit in zip(results, found.page, strict=True):
            result["snippet"] = found.highlighter.snippet(hit).html()
    reply = {"query": asked.q, "total": found.total, "captures": len(found.matches)}
    reply |= {"start": asked.start, "results": results}
    if asked.facets:
        matching = found.searcher.collection, found.matches
        counts = facets(*matching) | {"timeline": timeline(*matching)}
        reply["facets"] = {name: dict(values) for name, values in counts.items()}
    return json_reply(reply)


@router.get("/snippet", response_model=Snippet)
def snippet(
    request: Request,
    docno: Docno,
    q: Annotated[str, Query(description="The query whose words are to be shown.")] = "",
    words: Annotated[int, Query(ge=1, le=1000, description="The length to aim for.")] = 150,
) -> Response:
    """Gives the passages of a document that best match a query."""
    searcher, found = Service.of(request).document(docno)
    passages = searcher.highlighter(q).snippet(found, words)
    return json_reply(found.as_dict() | {"snippet": passages.html()})


@router.get("/document", response_model=FullDocument)
def document(request: Request, docno: Docno) -> Response:
    """Gives a document's text and metadata."""
    _, found = Service.of(request).document(docno)
    captures = [capture.as_dict() for capture in found.captures_of_url]
    return json_reply(found.as_dict() | {"text": found.text, "captures": captures})


def json_reply(content: Any, status: int = 200) -> Response:
    """The models above describe the replies; making instances of them would only cost time."""
    return Response(orjson.dumps(content), status, media_type="application/json")
