"""Requests to one RDF4J repository, with time-outs, credentials and errors that name the cause."""

import json
import os
import time
from base64 import b64encode
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pyoxigraph as ox
from SPARQLWrapper import POST, SELECT, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from arcomem.common.errors import ArcomemError
from arcomem.triples.queries import QueryError
from arcomem.triples.store import Answer

T = TypeVar("T")

CHECK_SECONDS = 5
WRITE_SECONDS = 3600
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


class Repository:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def query(self, sparql: str, seconds: int, graph: str | None = None) -> Answer:
        """With `graph`, the query sees that graph alone."""
        request = self._wrapper(sparql, seconds)
        request.queryType = SELECT  # SPARQLWrapper only guesses, and this must never be an update
        request.addCustomHttpHeader("Accept", f"{RESULTS_TYPE}, {GRAPH_TYPE}")
        request.addParameter("timeout", str(seconds))
        if graph:
            request.addParameter("default-graph-uri", graph)
        media_type, body = self._send(lambda: request.query().response, malformed=QueryError)
        if media_type not in (RESULTS_TYPE, GRAPH_TYPE):
            raise ArcomemError(f"{self.url} is not an RDF4J repository: it gives {media_type}.")
        try:
            return _parse(media_type, body)
        except (SyntaxError, ValueError) as error:
            raise Unavailable(f"{self.url} gave a broken answer: {error}") from None

    def update(self, sparql: str) -> None:
        """The server runs all the operations of one request in one transaction."""
        request = self._wrapper(sparql, WRITE_SECONDS)
        self._send(lambda: request.query().response)

    def upload(self, triples: bytes, graph: str) -> None:
        url = f"{self.url}/statements?{urlencode({'context': f'<{graph}>'})}"
        headers = {"Content-Type": "application/n-triples; charset=utf-8", **_authorization()}
        self._send(lambda: urlopen(Request(url, triples, headers), timeout=WRITE_SECONDS))

    def _wrapper(self, sparql: str, seconds: int) -> SPARQLWrapper:
        wrapper = SPARQLWrapper(self.url, updateEndpoint=f"{self.url}/statements")
        wrapper.setOnlyConneg(True)
        wrapper.setMethod(POST)
        wrapper.setTimeout(seconds)
        wrapper.setQuery(sparql)
        for name, value in _authorization().items():
            wrapper.addCustomHttpHeader(name, value)
        return wrapper

    def _send(
        self, request: Callable[[], HTTPResponse], malformed: type[ArcomemError] = ArcomemError
    ) -> tuple[str, bytes]:
        """The reply's media type and body."""
        store = f"The triple store at {self.url}"
        try:
            with request() as response:
                return response.headers.get_content_type(), response.read()
        except (SPARQLWrapperException, HTTPError) as error:
            status, message = _refusal(error)
            kind = {400: malformed, 502: Unavailable, 503: Unavailable}.get(status, ArcomemError)
            raise kind(f"{store} answered {status}: {_ADVICE.get(status, message)}") from None
        except TimeoutError:
            # Not worth another try: the server may still be working on this one.
            raise ArcomemError(f"{store} did not answer in time.") from None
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


def _refusal(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPError):
        return error.code, " ".join(error.read(300).decode(errors="replace").split())
    # SPARQLWrapper has read the body into its own message, and raised while handling the cause.
    assert isinstance(error.__context__, HTTPError)
    return error.__context__.code, str(error).partition("Response:\n")[2][:300]


def _authorization() -> dict[str, str]:
    """Read for each request, so that credentials are never pickled with a task."""
    user = os.environ.get("ARCOMEM_SESAME_USER")
    if not user:
        return {}
    credentials = f"{user}:{os.environ.get('ARCOMEM_SESAME_PASSWORD', '')}"
    return {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}
