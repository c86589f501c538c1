"""The least that FastAPI can do: `GET /SIZE` gives that many bytes. It prints its address."""

from functools import cache

from fastapi import FastAPI, Request, Response

from arcomem.web.app import serve

app = FastAPI()


@cache
def body(path: str) -> bytes:
    return b"x" * int(path[1:])


@app.get("/{size}")
async def constant(request: Request) -> Response:
    return Response(body(request.scope["path"]), media_type="text/plain")


if __name__ == "__main__":
    serve(app, "127.0.0.1", 0)
