"""Gives each failure a status, and a body in the form that its caller expects."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.retrieval.language.syntax import QueryError
from arcomem.triples.endpoint import QueryTimeout
from arcomem.web.api import json_reply
from arcomem.web.rendering import render

_INVALID = (RequestValidationError, ValidationError)
HANDLED = (ArcomemError, HTTPException, *_INVALID)


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    if isinstance(error, (UsageError, *_INVALID)):
        return 400
    return 503 if isinstance(error, QueryTimeout) else 500


async def explain(request: Request, error: Exception) -> Response:
    status, message = status_of(error), _message(error)
    if request.url.path.startswith("/api/"):
        place = {"offset": error.offset} if isinstance(error, QueryError) else {}
        return json_reply({"error": message, **place}, status)
    if "text/html" in request.headers.get("accept", ""):
        return render("failure.html", status, message=message)
    return PlainTextResponse(message, status)


def _message(error: Exception) -> str:
    if isinstance(error, _INVALID):
        return " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    return error.detail if isinstance(error, HTTPException) else str(error)
