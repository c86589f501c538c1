"""The crawl's tallies, cut down to a few bars each."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from arcomem.runner.record import RunRecord

_MOST_BARS = 12


class Bar(NamedTuple):
    label: str
    captures: int
    length: float  # from 0 to 1


def charts(record: RunRecord) -> dict[str, list[Bar]]:
    by_title = {}
    for aspect, counts in record.crawl.items():
        if aspect == "month" and len(counts) > _MOST_BARS:
            aspect, counts = "year", _by_year(counts)
        rows = sorted(counts.items()) if aspect in ("month", "year") else _largest(counts)
        longest = max((count for _, count in rows), default=1)
        by_title[f"Captures by {aspect}"] = [Bar(*row, row[1] / longest) for row in rows]
    return by_title


def _by_year(months: Mapping[str, int]) -> Counter[str]:
    years: Counter[str] = Counter()
    for month, count in months.items():
        years[month[:4]] += count
    return years


def _largest(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    rows = Counter(counts).most_common()
    if len(rows) <= _MOST_BARS:
        return rows
    return [*rows[: _MOST_BARS - 1], ("others", sum(n for _, n in rows[_MOST_BARS - 1 :]))]
