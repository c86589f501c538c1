"""Puts the application together, and serves it."""

import socket
import sys
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from arcomem import __version__
from arcomem.common.errors import ArcomemError
from arcomem.triples.endpoint import Endpoint
from arcomem.web import api, errors, galago, pages, sparql
from arcomem.web.guard import MAX_QUERY_STRING, Guard, is_loopback
from arcomem.web.live import LiveIndex
from arcomem.web.service import Service


def create_app(indexes: Sequence[Path], endpoint: Endpoint, local_only: bool = True) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="arcomem", version=__version__, docs_url=None, redoc_url=None)
    app.state.service = Service(LiveIndex(indexes) if indexes else None, endpoint)
    for module in (api, pages, galago, sparql):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in errors.HANDLED:
        app.add_exception_handler(kind, errors.explain)
    app.add_middleware(Guard, local_only=local_only)
    return app


def serve(app: FastAPI, host: str, port: int) -> None:
    """Serves until interrupted. Port 0 takes any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise ArcomemError(f"can't listen on {host}:{port}: {error}. See --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if not is_loopback(host):
        print("Anyone who can reach this address can read all that is served.", file=sys.stderr)
    name = f"[{host}]" if ":" in host else host
    print(f"Serving on http://{name}:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        h11_max_incomplete_event_size=2 * MAX_QUERY_STRING,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
