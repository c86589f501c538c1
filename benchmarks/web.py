"""The server under 16 concurrent clients, beside its framework giving a constant reply."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import psutil

from arcomem.retrieval.trec.topics import read_topics
from benchmarks.harness import ARCOMEM, PEERS, Row, measure

CLIENTS = 16
# Each kind of request, and for how many seconds it is made.
REQUESTS = {
    "/api/search?q=": 60,
    "/api/search?snippets=true&q=": 8,
    "/search?q=": 8,
}


class Server(NamedTuple):
    port: int
    process: psutil.Process


class Load(NamedTuple):
    milliseconds: float  # a request: the inverse of the throughput
    size: int  # of the mean reply


def run(data: Path, scratch: Path) -> Iterator[Row]:
    measure([ARCOMEM, "index", data / "crawl", "-o", scratch / "index"])
    queries = [quote(topic.text) for topic in read_topics(data / "crawl.queries.tsv")]
    command = [ARCOMEM, "serve", scratch / "index", "--port", "0", "--workspace", scratch]
    with serving(command) as ours, serving([sys.executable, PEERS / "constant_reply.py"]) as peer:
        for prefix, seconds in REQUESTS.items():
            paths = [prefix + query for query in queries]
            load(ours, paths, 4)  # reads the columns, and loads the kernels
            before = ours.process.memory_info().rss
            found = load(ours, paths, seconds)
            after = ours.process.memory_info().rss
            constant = load(peer, [f"/{found.size}"], 4).milliseconds
            work = f"{prefix}…, {CLIENTS} clients for {seconds} s"
            yield Row(work, found.milliseconds, "a constant reply", constant, "ms", 0.25, after)
            if seconds >= 60:
                yield Row("Memory after that", after / 1e6, "before it", before / 1e6, "MB", 0.95)


@contextmanager
def serving(command: Sequence[object]) -> Iterator[Server]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"127\.0\.0\.1:(\d+)", line) for line in server.stderr)
            yield Server(int(next(filter(None, addresses))[1]), psutil.Process(server.pid))
        finally:
            server.terminate()


def load(server: Server, paths: Sequence[str], seconds: float) -> Load:
    """The clients are bare sockets, to leave the cores to the server. Any error ends the run."""
    upcoming, sizes = cycle(paths), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        while time.perf_counter() < start + seconds:
            path = next(upcoming)
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            if not head.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"{path} failed: {head + body!r}")
            sizes.append(len(body))
        writer.close()

    async def clients() -> None:
        await asyncio.gather(*(client() for _ in range(CLIENTS)))

    start = time.perf_counter()
    asyncio.run(clients())
    return Load(1000 * (time.perf_counter() - start) / len(sizes), sum(sizes) // len(sizes))
