"""Counts a search's matching captures by site, year and type, and over time."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from arcomem.retrieval.collection import Collection, Grouping
from arcomem.retrieval.filters import is_within

_MOST_VALUES = 8
_MOST_BARS = 62


class Count(NamedTuple):
    value: str
    captures: int


def facets(collection: Collection, numbers: np.ndarray) -> dict[str, list[Count]]:
    """Each count is the number of captures that filtering by its value leaves."""
    hosts = _tally(collection.sites, numbers)
    sites = {
        site: sum(count for host, count in hosts.items() if is_within(host, site))
        for site, _ in hosts.most_common(_MOST_VALUES)
    }
    years, counts = np.unique(_times(collection, numbers).astype("M8[Y]"), return_counts=True)
    return {
        "site": _commonest(Counter(sites)),
        "year": list(map(Count, years.astype(str).tolist(), counts.tolist())),
        "mimetype": _commonest(_tally(collection.mimetypes, numbers)),
    }


def timeline(collection: Collection, numbers: np.ndarray) -> list[Count]:
    """Captures in each minute, hour, day, month or year: the finest that fits."""
    times = _times(collection, numbers)
    if not len(times):
        return []
    for unit in "mhDMY":
        first, last = np.array([times.min(), times.max()]).astype(f"M8[{unit}]")
        if (last - first).astype(int) < _MOST_BARS:
            break
    counts = np.bincount((times.astype(first.dtype) - first).astype(int))
    bars = map(Count, np.arange(first, last + 1).astype(str).tolist(), counts.tolist())
    return [bar for bar in bars if bar.captures or len(counts) <= _MOST_BARS]


def _times(collection: Collection, numbers: np.ndarray) -> np.ndarray:
    times = collection.times[numbers]
    return times[~np.isnat(times)]


def _tally(grouping: Grouping, numbers: np.ndarray) -> Counter[str]:
    counts = np.bincount(grouping.codes[numbers])
    present = np.flatnonzero(counts).tolist()
    return Counter({grouping.labels[c]: int(counts[c]) for c in present if grouping.labels[c]})


def _commonest(tally: Counter[str]) -> list[Count]:
    return [Count(*entry) for entry in tally.most_common(_MOST_VALUES)]
