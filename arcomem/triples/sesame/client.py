"""Requests to one RDF4J repository, with time-outs, credentials and errors that name the cause."""

import json
import os
import time
from base64 import b64encode
from collections.abc import Callable
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPRedirectHandler, Request, build_opener

import pyoxigraph as ox
from SPARQLWrapper import POST, SELECT, SPARQLWrapper

from arcomem.common.errors import ArcomemError
from arcomem.triples.queries import QueryError
from arcomem.triples.store import Answer

T = TypeVar("T")

CHECK_SECONDS = 5
UPLOAD_SECONDS = 300
UPDATE_SECONDS = 3600
PAUSES = (0.5, 1, 2, 4, 8)
RESULTS_TYPE = "application/sparql-results+json"
GRAPH_TYPE = "application/ld+json"
_ADVICE = {
    401: "it wants credentials; check ARCOMEM_SESAME_USER and ARCOMEM_SESAME_PASSWORD",
    403: "access is forbidden; check ARCOMEM_SESAME_USER and ARCOMEM_SESAME_PASSWORD",
    404: "there is no such repository; create it, or mend the URL",
}


class Unavailable(ArcomemError):
    """The server could not be reached, so trying again may help."""


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the credentials to any host, and turn an upload into a GET."""

    def redirect_request(self, *arguments: object) -> None:
        return None


class Repository:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def query(self, sparql: str, seconds: int, graph: str | None = None) -> Answer:
        """With `graph`, the query sees that graph alone."""
        wrapper = self._wrapper(sparql)
        wrapper.queryType = SELECT  # SPARQLWrapper only guesses, and this must never be an update
        wrapper.addCustomHttpHeader("Accept", f"{RESULTS_TYPE}, {GRAPH_TYPE}")
        wrapper.addParameter("timeout", str(seconds))
        if graph:
            wrapper.addParameter("default-graph-uri", graph)
        media_type, body = self._send(wrapper._createRequest(), seconds, malformed=QueryError)
        if media_type not in (RESULTS_TYPE, GRAPH_TYPE):
            raise ArcomemError(f"{self.url} is not an RDF4J repository: it gives {media_type}.")
        try:
            return _parse(media_type, body)
        except (SyntaxError, ValueError) as error:
            raise Unavailable(f"{self.url} gave a broken answer: {error}") from None

    def update(self, sparql: str) -> None:
        """The server runs all the operations of one request in one transaction."""
        self._send(self._wrapper(sparql)._createRequest(), UPDATE_SECONDS)

    def upload(self, triples: bytes, graph: str) -> None:
        url = f"{self.url}/statements?{urlencode({'context': f'<{graph}>'})}"
        headers = {"Content-Type": "application/n-triples; charset=utf-8"}
        self._send(Request(url, triples, headers), UPLOAD_SECONDS)

    def _wrapper(self, sparql: str) -> SPARQLWrapper:
        wrapper = SPARQLWrapper(self.url, updateEndpoint=f"{self.url}/statements")
        wrapper.setOnlyConneg(True)
        wrapper.setMethod(POST)
        wrapper.setQuery(sparql)
        return wrapper

    def _send(
        self, request: Request, seconds: int, malformed: type[ArcomemError] = ArcomemError
    ) -> tuple[str, bytes]:
        """The reply's media type and body."""
        store = f"The triple store at {self.url}"
        _authorize(request)
        try:
            with build_opener(_NoRedirects).open(request, timeout=seconds) as response:
                return response.headers.get_content_type(), response.read()
        except HTTPError as error:
            kind = malformed if error.code == 400 else ArcomemError
            kind = Unavailable if error.code in (502, 503) else kind
            raise kind(f"{store} answered {error.code}: {_explain(error)}") from None
        except TimeoutError:
            # Not worth another try: the server may still be working on this one.
            raise ArcomemError(f"{store} did not answer in {seconds} seconds.") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise Unavailable(f"{store} can't be reached: {cause}") from None


def retrying(action: Callable[[], T]) -> T:
    """Runs an action that is safe to repeat, a few times if the server is away."""
    for pause in PAUSES:
        try:
            return action()
        except Unavailable:
            time.sleep(pause)
    return action()


def _parse(media_type: str, body: bytes) -> Answer:
    # RDF4J ends a reply by hanging up, even one that it gave up on. Only JSON that is whole
    # tells the two apart, so the reply is checked before any of it is used.
    json.loads(body)
    if media_type == RESULTS_TYPE:
        return ox.parse_query_results(body, ox.QueryResultsFormat.JSON)
    return dict.fromkeys(quad.triple for quad in ox.parse(body, ox.RdfFormat.JSON_LD))


def _explain(error: HTTPError) -> str:
    if moved := error.headers.get("Location"):
        return f"it redirects to {moved}; mend the URL"
    return _ADVICE.get(error.code) or " ".join(error.read(300).decode(errors="replace").split())


def _authorize(request: Request) -> None:
    """The environment is read for each request, so credentials are never pickled with a task."""
    if user := os.environ.get("ARCOMEM_SESAME_USER"):
        credentials = f"{user}:{os.environ.get('ARCOMEM_SESAME_PASSWORD', '')}"
        request.add_header("Authorization", f"Basic {b64encode(credentials.encode()).decode()}")
