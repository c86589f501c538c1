"""Gathers a job's faults, so that verification can report them all at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from arcomem.common.errors import ArcomemError, ConfigurationError, Problem
from arcomem.tupleflow.model import ClassRef
from arcomem.tupleflow.names import find_class
from arcomem.tupleflow.plan import Stream
from arcomem.tupleflow.types import declared_order

MAX_FAULTS = 100


class Faults:
    def __init__(self, source: str, known: list[Problem]) -> None:
        self._source = source
        self.problems = list(known)

    def add(self, line: int | None, message: str) -> None:
        if len(self.problems) >= MAX_FAULTS:
            self.stop(None, f"these are only the first {MAX_FAULTS} faults.")
        self.problems.append(Problem(self._source, line, message))

    def stop(self, line: int | None, message: str) -> NoReturn:
        """Raises the faults so far, with one that leaves no sense in going on."""
        raise ConfigurationError([*self.problems, Problem(self._source, line, message)])

    @contextmanager
    def caught(self, line: int | None, subject: str = "") -> Iterator[None]:
        """Notes an error in the block, which may run users' code, and carries on after it."""
        try:
            yield
        except Exception as error:
            kind = (
                "" if isinstance(error, ArcomemError | ValueError) else f"{type(error).__name__}: "
            )
            self.add(line, f"{subject}{kind}{error}")

    def stream(self, cls: ClassRef, order: str, line: int | None) -> Stream:
        """What an endpoint or a connection carries, or UNKNOWN after a fault."""
        if cls:  # the reader has reported a missing one
            with self.caught(line):
                found = find_class(cls)
                return Stream(found, declared_order(found, order))
        return UNKNOWN


# Stands for a stream that a fault has hidden. It fits everywhere, so one fault gives one message.
UNKNOWN = Stream(None)
