"""The errors that users see as a message, without a traceback."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


class ArcomemError(Exception):
    """The work failed."""

    exit_status = 1


class DamagedError(ArcomemError):
    """A stored file is not what was written."""


class UsageError(ArcomemError):
    """The call was wrong, and no work was started."""

    exit_status = 2


@dataclass(frozen=True)
class Problem:
    """A fault at one place in a user's file."""

    source: str
    line: int | None
    message: str

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.message}"


class ConfigurationError(UsageError):
    """All the problems of a file at once, in line order."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(problems, key=lambda problem: (problem.source, problem.line or 0))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to a misspelt one, or nothing."""
    by_folded = {candidate.lower(): candidate for candidate in valid}
    nearest = difflib.get_close_matches(name.lower(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
