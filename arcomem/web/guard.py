"""What holds for every request: who may ask, how much they may send, and what a page may do."""

import ipaddress
from functools import lru_cache

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_QUERY_STRING = 64 * 2**10
MAX_BODY = 4 * 2**20

# The pages need no script at all, so none can run even if archived markup were to slip through.
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        b"base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With `local_only`, refuses other host names, by which a hostile page could read replies."""

    def __init__(self, app: ASGIApp, local_only: bool) -> None:
        self._app, self._local_only = app, local_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"localhost").decode("latin-1")
        if self._local_only and not is_loopback(
            host if host[-1:] == "]" else host.rsplit(":", 1)[0]
        ):
            return PlainTextResponse("This server answers only as localhost; see --host.", 400)
        if len(scope["query_string"]) > MAX_QUERY_STRING:
            return PlainTextResponse(f"The query string is over {MAX_QUERY_STRING >> 10} KB.", 414)
        if b"transfer-encoding" in headers:
            return PlainTextResponse("A request's body needs a Content-Length.", 411)
        if int(headers.get(b"content-length", 0)) > MAX_BODY:
            return PlainTextResponse(f"The request's body is over {MAX_BODY >> 20} MB.", 413)
        return None
