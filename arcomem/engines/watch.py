"""Lets a task say which record it is on, so that a crash or a hang costs that record alone."""

import mmap
from collections.abc import Mapping

from xxhash import xxh3_64_intdigest

NOWHERE = 0
PLACE, STEPS = 0, 1  # the cells: a hash of the record's name, and a count that shows progress
SIZE = 16
FAILED = "failed on "  # a job names a record that it dropped in a counter: "failed on ID: CAUSE"

# In a worker this is memory shared with the pool, which can read it after the worker has died.
_cells = memoryview(bytearray(SIZE)).cast("Q")
_fatal: Mapping[int, str] = {}


class FatalRecord(Exception):
    """The record ended an earlier attempt at this task. The message says how."""


class Record:
    """A block of work on one record. It is refused with `FatalRecord` if it has proved fatal."""

    def __init__(self, name: str) -> None:
        self._place = xxh3_64_intdigest(name.encode(errors="surrogatepass"))

    def __enter__(self) -> None:
        if self._place in _fatal:
            raise FatalRecord(_fatal[self._place])
        _cells[PLACE] = self._place
        _cells[STEPS] += 1

    def __exit__(self, *_: object) -> None:
        _cells[PLACE] = NOWHERE


def advance() -> None:
    """Shows that long work on one record is getting on."""
    _cells[STEPS] += 1


def cells_in(descriptor: int) -> memoryview:
    return memoryview(mmap.mmap(descriptor, SIZE)).cast("Q")


def report_to(descriptor: int) -> None:
    global _cells
    _cells = cells_in(descriptor)


def refuse(fatal: Mapping[int, str]) -> None:
    global _fatal
    _fatal = fatal
