"""Answers strangers' queries within limits of time, memory and size.

A query engine can't be interrupted, so queries run in child processes, which can be killed.
"""

import io
import math
import multiprocessing
import re
import resource
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Self

from arcomem.common.errors import ArcomemError
from arcomem.storage.workspace import Workspace
from arcomem.triples import open_reader
from arcomem.triples.queries import QueryError
from arcomem.triples.results import media_types, write_answer
from arcomem.triples.settings import StoreSettings
from arcomem.triples.store import Reader

MAX_REPLY_BYTES = 64 * 2**20
MAX_MEMORY_BYTES = 4 * 2**30


class QueryTimeout(ArcomemError):
    """A query was stopped, or never started, because it ran out of time."""


class Reply(NamedTuple):
    media_type: str
    body: bytes


class Endpoint:
    """Threads may share it. Its processes start when they are needed, and end with close."""

    def __init__(
        self, settings: StoreSettings, workspace: Workspace, seconds: float = 30, workers: int = 2
    ) -> None:
        self._arguments = settings, workspace, seconds
        self._seconds = seconds
        self._turns = threading.Semaphore(workers)
        self._idle: list[_Worker] = []

    def answer(self, sparql: str, accept: str = "") -> Reply:
        """The answer in the format that an HTTP Accept header prefers, else JSON or Turtle.

        Raises QueryError for a query that is at fault, QueryTimeout, or else ArcomemError.
        """
        if not self._turns.acquire(timeout=self._seconds):
            raise QueryTimeout("Other queries are taking all the time; try again later.")
        try:
            worker = self._take()
            outcome = worker.ask(sparql, accept)
            self._idle.append(worker)
        finally:
            self._turns.release()
        if isinstance(outcome, ArcomemError):
            raise outcome
        return outcome

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _take(self) -> "_Worker":
        try:
            return self._idle.pop()
        except IndexError:
            return _Worker(*self._arguments)


class _Worker:
    def __init__(self, settings: StoreSettings, workspace: Workspace, seconds: float) -> None:
        context = multiprocessing.get_context("spawn")  # the server has threads
        self._seconds = seconds
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, settings, workspace, seconds), daemon=True
        )
        self._process.start()
        theirs.close()

    def ask(self, sparql: str, accept: str) -> Reply | ArcomemError:
        try:
            self._pipe.send((sparql, accept))
            return self._pipe.recv()
        except (EOFError, OSError):
            self._process.join()
        if self._process.exitcode == -signal.SIGALRM:
            raise QueryTimeout(f"The query was stopped after {self._seconds:g} seconds.")
        raise ArcomemError("The query's process died: it may have needed too much memory.")

    def stop(self) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, settings: StoreSettings, workspace: Workspace, seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    for limit, value in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, MAX_MEMORY_BYTES):
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(limit, (value, value))
    reader: Reader | None = None
    with suppress(EOFError, BrokenPipeError):  # the server has gone
        while request := pipe.recv():
            try:
                reader = reader or open_reader(settings, workspace)
                pipe.send(_answer(reader, seconds, *request))
            except ArcomemError as error:
                pipe.send(error)
            except (OSError, RuntimeError, SyntaxError) as error:
                pipe.send(ArcomemError(f"The query failed: {error}"))


def _answer(reader: Reader, seconds: float, sparql: str, accept: str) -> Reply:
    reader.server_seconds = math.ceil(seconds) + 1
    reader.prepare()  # opening a large store is not the query's doing, so it is not timed
    # The alarm has no handler: it ends this process even if the server is no longer there to.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        answer, body = reader.evaluate(sparql), _BoundedBuffer()
        media_type = _negotiate(accept, media_types(answer))
        write_answer(answer, media_type, body)
        return Reply(media_type, body.getvalue())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _negotiate(accept: str, offered: Sequence[str]) -> str:
    qualities = {}
    for choice in accept.lower().split(","):
        quality = re.search(r";\s*q=(\d(\.\d+)?)", choice)
        qualities[choice.partition(";")[0].strip()] = float(quality[1]) if quality else 1
    return max(offered, key=lambda media_type: qualities.get(media_type, 0))


class _BoundedBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MAX_REPLY_BYTES:
            raise QueryError(f"The answer is over {MAX_REPLY_BYTES >> 20} MB; add a LIMIT.")
        return super().write(data)
