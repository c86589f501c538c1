"""The pages for people: search, a capture, the export of results, and the API's description."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.common.spreadsheet import write_csv
from arcomem.retrieval.hits import Hits
from arcomem.web.facets import facets, timeline
from arcomem.web.knowledge import facts_on
from arcomem.web.rendering import link, render
from arcomem.web.service import Search, SearchQuery, SearchRequest, Service

router = APIRouter(include_in_schema=False)

_CSV_COLUMNS = ("rank", "score", "docno", "url", "title", "date", "mimetype", "dates")
_MOST_TEXT = 500_000  # characters on a capture's page; a browser is slow with more


@router.get("/")
def home(request: Request) -> Response:
    return RedirectResponse("/search" if Service.of(request).index else "/sparql")


@router.get("/search")
def search(request: Request, asked: SearchQuery) -> Response:
    service = Service.of(request)
    kept = asked.model_dump(exclude_defaults=True, exclude={"start"})

    def refined(path: str = "/search", **changes: object) -> str:
        return link(path, **kept | changes)

    if not asked.q.strip():
        return render("welcome.html", asked=asked, collection=service.searcher().collection)
    try:
        found = Search(service, asked)
        matching = found.searcher.collection, found.matches
        counts = {"facets": facets(*matching), "timeline": timeline(*matching)}
        values = {"found": found, "refined": refined, "pages": _pages(asked, found.total), **counts}
        return render("results.html", asked=asked, **values)
    except UsageError as error:
        return render("mistake.html", 400, asked=asked, error=error)


@router.get("/search.csv")
def export(request: Request, asked: SearchQuery) -> Response:
    hits = Search(Service.of(request), asked).best(2**31)
    headers = {"content-disposition": 'attachment; filename="results.csv"'}
    return StreamingResponse(_csv(hits), media_type="text/csv", headers=headers)


@router.get("/capture")
def capture(request: Request, docno: str, q: str = "") -> Response:
    service = Service.of(request)
    searcher, document = service.document(docno)
    highlighter = searcher.highlighter("")
    with suppress(UsageError):  # a query that is wrong only leaves the text unmarked
        highlighter = searcher.highlighter(q)
    knowledge: dict[str, Any] = {"facts": {}, "failure": None}
    try:
        knowledge["facts"] = facts_on(service.endpoint, docno, document.url)
    except ArcomemError as error:
        knowledge["failure"] = str(error)
    text = document.text
    return render(
        "capture.html",
        asked=SearchRequest.model_validate({"q": q}),
        document=document,
        text=highlighter.mark(text[:_MOST_TEXT]),
        is_cut=len(text) > _MOST_TEXT,
        **knowledge,
    )


@router.get("/api")
def api(request: Request) -> Response:
    return render("api.html", paths=request.app.openapi()["paths"])


def _pages(asked: SearchRequest, total: int) -> range:
    """The page numbers to offer, from 0."""
    first = max(0, min(asked.start // asked.n - 2, -(-total // asked.n) - 5))
    return range(first, min(first + 5, -(-total // asked.n)))


def _csv(hits: Hits) -> Iterator[str]:
    records = (hit.as_dict() for hit in hits)
    records = (record | {"dates": " ".join(record.get("dates", ()))} for record in records)
    rows = chain([_CSV_COLUMNS], ([record[name] for name in _CSV_COLUMNS] for record in records))
    yield "\N{BYTE ORDER MARK}"  # without it, Excel misreads UTF-8
    while chunk := list(islice(rows, 500)):
        write_csv(text := io.StringIO(), chunk)
        yield text.getvalue()
