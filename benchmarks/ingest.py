"""Ingest against `warcio index`."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import ARCOMEM, BIN, Measure, Row, measure, race

_CAPTURES = ("response", "resource", "conversion", "revisit")


def run(data: Path, scratch: Path) -> Iterator[Row]:
    if (data / "crawl").is_dir():
        yield from against_warcio(sorted((data / "crawl").iterdir()), scratch)


def against_warcio(files: list[Path], scratch: Path) -> Iterator[Row]:
    """Both list each record with its place. Ours also hashes each body, and detects its type."""
    times = race(
        {
            "ours": partial(_ingest, files, scratch / "work"),
            "warcio": partial(measure, [BIN / "warcio", "index", *files]),
        },
        rounds=5,
    )
    indexed = [
        (record["warc-target-uri"], int(record["offset"]))
        for record in map(json.loads, times["warcio"].output.splitlines())
        if record["warc-type"] in _CAPTURES and record["warc-target-uri"].startswith("http")
    ]
    assert sorted(indexed) == sorted(_listed(scratch / "work")), "the two list different records"
    ours = times["ours"]
    yield Row("Ingest", ours.wall, "warcio index", times["warcio"].wall, target=2, peak=ours.peak)


def _ingest(files: list[Path], workspace: Path) -> Measure:
    shutil.rmtree(workspace, ignore_errors=True)
    return measure([ARCOMEM, "ingest", *files, "--workspace", workspace])


def _listed(workspace: Path) -> list[tuple[str, int]]:
    lines = measure([ARCOMEM, "list", "--json", "--workspace", workspace]).output.splitlines()
    return [(capture["url"], capture["offset"]) for capture in map(json.loads, lines)]
