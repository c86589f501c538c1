"""The services of Galago's own server, for the clients that were written for it."""

import re
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from lxml import etree

from arcomem.common.xml import Element
from arcomem.retrieval.collection import Document
from arcomem.retrieval.snippets import Highlighter
from arcomem.web.rendering import render
from arcomem.web.service import Search, SearchQuery, Service

router = APIRouter(tags=["Galago"])

Identifier = Annotated[str, Query(description="The document's docno.")]

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class XMLResponse(Response):
    media_type = "application/xml"

    def render(self, content: Element) -> bytes:
        return etree.tostring(content, encoding="UTF-8", xml_declaration=True)


@router.get("/searchxml", response_class=XMLResponse)
def searchxml(request: Request, asked: SearchQuery) -> Response:
    """Ranks documents for a query, and gives each a snippet."""
    found, response = Search(Service.of(request), asked), etree.Element("response")
    for hit in found.page:
        result = _add(response, "result", **_summary(hit, found.highlighter), rank=hit.rank)
        metadata, values = _add(result, "metadata"), hit.as_dict()
        for key in filter(values.get, ("url", "title", "date", "mimetype")):
            _add(metadata, "item", key=key, value=values[key])
    return XMLResponse(response)


@router.get("/snippet", response_class=XMLResponse)
def snippet(
    request: Request,
    identifier: Identifier,
    term: Annotated[tuple[str, ...], Query(description="A word to show; may be repeated.")] = (),
) -> Response:
    """Gives the passages of a document that hold the terms."""
    searcher, found = Service.of(request).document(identifier)
    highlighter = searcher.highlighter(searcher.compile(" ".join(term), mode="simple"))
    return XMLResponse(_add(None, "response", **_summary(found, highlighter)))


@router.get("/document", response_class=HTMLResponse)
def document(request: Request, identifier: Identifier) -> Response:
    """Gives a document's stored text, as a page."""
    return render("document.html", document=Service.of(request).document(identifier)[1])


def _summary(document: Document, highlighter: Highlighter) -> dict[str, str]:
    return {
        "identifier": document.docno,
        "title": document.title,
        "url": document.url,
        "snippet": highlighter.snippet(document).html(),
    }


def _add(parent: Element | None, tag: str, **children: object) -> Element:
    element = etree.Element(tag) if parent is None else etree.SubElement(parent, tag)
    for name, value in children.items():
        etree.SubElement(element, name).text = _NOT_XML.sub(" ", str(value))
    return element
