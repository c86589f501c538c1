"""Lets a task say where it is, so that a crash or a hang can be pinned on one record."""

import mmap
from typing import Protocol, runtime_checkable

from arcomem.engines.base import Task

NOWHERE = -1
SIZE = 8

# In a worker this is memory shared with the pool, which can read it after the worker has died.
_cell = memoryview(bytearray(SIZE)).cast("q")


@runtime_checkable
class Recoverable(Protocol):
    def __call__(self) -> object: ...

    def avoiding(self, place: int, cause: str) -> Task:
        """The same task, told that the work at `place` is fatal."""


def cell_in(descriptor: int) -> memoryview:
    return memoryview(mmap.mmap(descriptor, SIZE)).cast("q")


def report_to(descriptor: int) -> None:
    global _cell
    _cell = cell_in(descriptor)


def at(place: int) -> None:
    """The task is now at a place of its own numbering, or `NOWHERE` that could be blamed."""
    _cell[0] = place
