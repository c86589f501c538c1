"""What a crawl holds, in figures."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arcomem import Resource, StandardProcess
from arcomem.common.spreadsheet import write_csv
from arcomem.process import Pair
from arcomem_modules.urls import domain_of

_FACETS = ["domain", "type", "status", "month"]


class CrawlStatistics(StandardProcess):
    """Counts captures and bytes by domain, type, status and month, in a CSV file for each.

    `all.csv` has every combination of the four, for a pivot table. No body is read.
    """

    needs_output = True
    reducers = 1

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        domain, month = domain_of(resource.url), f"{resource.date:%Y-%m}"
        yield (domain, resource.detected_mimetype, resource.status, month), (1, resource.size)

    def reducer(self, key: list[object], values: Iterator[list[int]]) -> Iterator[Pair]:
        captures = size = 0
        for more_captures, more_size in values:
            captures += more_captures
            size += more_size
        yield key, (captures, size)

    combiner = reducer

    def write(self, pairs: Iterator[Pair], part: Path) -> None:
        rows = [[*key, *totals] for key, totals in pairs]
        _write(part.with_name("all.csv"), _FACETS, rows)
        for column, facet in enumerate(_FACETS):
            captures, sizes = Counter[Any](), Counter[Any]()
            for row in rows:
                captures[row[column]] += row[-2]
                sizes[row[column]] += row[-1]
            totals = [[value, captures[value], sizes[value]] for value in sorted(captures)]
            _write(part.with_name(f"{facet}.csv"), [facet], totals)


def _write(path: Path, facets: list[str], rows: list[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [[*facets, "captures", "bytes"], *rows])
