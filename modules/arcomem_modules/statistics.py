"""What a crawl holds, in figures."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

from arcomem import Resource, StandardProcess
from arcomem.common.spreadsheet import write_csv
from arcomem.process import Pair
from arcomem_modules.urls import domain_of


class CrawlStatistics(StandardProcess):
    """Counts captures and bytes by domain, type, status and month, in a CSV file for each.

    `all.csv` has every combination of the four, for a pivot table. No body is read.
    """

    needs_output = True
    reducers = 1

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        facets = {
            "domain": domain_of(resource.url),
            "type": resource.detected_mimetype,
            "status": resource.status,
            "month": f"{resource.date:%Y-%m}",
        }
        totals = 1, resource.size
        yield [[*facets], *facets.values()], totals
        for name, value in facets.items():
            yield [[name], value], totals

    def reducer(self, key: list[object], values: Iterator[list[int]]) -> Iterator[Pair]:
        captures = size = 0
        for more_captures, more_size in values:
            captures += more_captures
            size += more_size
        yield key, (captures, size)

    combiner = reducer

    def write(self, pairs: Iterator[Pair], part: Path) -> None:
        for facets, table in groupby(pairs, lambda pair: pair[0][0]):
            path = part.with_name(f"{facets[0] if len(facets) == 1 else 'all'}.csv")
            rows = ([*key[1:], *totals] for key, totals in table)
            with path.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, chain([[*facets, "captures", "bytes"]], rows))
