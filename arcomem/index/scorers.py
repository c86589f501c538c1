"""The built-in ranking functions, and the values that their parameters may take."""

from collections.abc import Mapping
from typing import NamedTuple

from arcomem.common.errors import UsageError, suggest

SCORERS: dict[str, dict[str, float]] = {
    "dirichlet": {"mu": 1500.0, "collectionProbability": 0.0},
    "linear": {"lambda": 0.5, "collectionProbability": 0.0},
    "bm25": {"k": 1.2, "b": 0.75},
}
"""Each scorer's parameters with their defaults. A probability of 0 is taken from the index."""

DIRICHLET, LINEAR, BM25, BINS = range(4)

# Within these, every score is finite, rises with the count and falls with the length.
_RANGES = {
    "mu": (1e-9, 1e12),
    "lambda": (0.0, 0.999999),
    "collectionProbability": (1e-30, 1.0),
    "k": (0.0, 1e9),
    "b": (0.0, 1.0),
}


class Scorer(NamedTuple):
    """A ranking function as kernels take it: its number, and its parameters in `SCORERS` order."""

    kind: int
    first: float
    second: float

    @classmethod
    def of(cls, name: str, parameters: Mapping[str, str | float] | None = None) -> "Scorer":
        if name not in SCORERS:
            raise UsageError(f"there is no scorer '{name}'.{suggest(name, SCORERS)}")
        values = dict(SCORERS[name])
        for key, value in (parameters or {}).items():
            if key not in values:
                raise UsageError(f"{name} has no parameter '{key}'.{suggest(key, values)}")
            values[key] = number_between(f"{name}'s {key}", value, *_RANGES[key])
        return cls(list(SCORERS).index(name), *values.values())


BINNED = Scorer(BINS, 0.0, 0.0)
"""The scores that a binned index stores."""


def number_between(what: str, value: str | float, least: float, most: float) -> float:
    """Reads a parameter, or says what it should have been."""
    try:
        if least <= (number := float(value)) <= most:
            return number
    except ValueError:
        pass
    raise UsageError(f"{what} must be a number from {least:g} to {most:g}, not '{value}'.")
