"""Ingest against `warcio index`, and how its time and memory grow with the input."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from isal import igzip

from benchmarks.harness import ARCOMEM, BIN, Measure, Row, measure, race

_CAPTURES = ("response", "resource", "conversion", "revisit")
_VERSION = b"WARC/1.0\r\n"


def run(data: Path, scratch: Path) -> Iterator[Row]:
    if (data / "crawl").is_dir():
        files = sorted((data / "crawl").iterdir())
        yield from against_warcio(files, scratch)
        yield from growth(files[: max(1, len(files) // 4)], scratch)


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


def growth(files: list[Path], scratch: Path) -> Iterator[Row]:
    copies = [copy for file in files for copy in _copies(file, scratch)]
    inputs = {"once": copies[::10], "tenfold": copies}
    times = race({name: partial(_ingest, paths, scratch / name) for name, paths in inputs.items()})
    assert len(_listed(scratch / "tenfold")) == 10 * len(_listed(scratch / "once"))
    once, tenfold = times["once"], times["tenfold"]
    work = "Ingest of ten times the input"
    yield Row(work, tenfold.wall, "12 times the time", 12 * once.wall, target=1, peak=tenfold.peak)
    limit = 1.25 * once.peak / 2**20
    yield Row(f"{work}, memory", tenfold.peak / 2**20, "a quarter more", limit, "MB", target=1)


def _ingest(files: list[Path], workspace: Path) -> Measure:
    shutil.rmtree(workspace, ignore_errors=True)
    return measure([ARCOMEM, "ingest", *files, "--workspace", workspace])


def _listed(workspace: Path) -> list[tuple[str, int]]:
    lines = measure([ARCOMEM, "list", "--json", "--workspace", workspace]).output.splitlines()
    return [(capture["url"], capture["offset"]) for capture in map(json.loads, lines)]


def _copies(file: Path, folder: Path) -> list[Path]:
    """Ten files whose records differ in a field, or ingest would drop them as repeats."""
    paths = [folder / f"{number}-{file.name}" for number in range(10)]
    with igzip.open(file) as source:
        records = source.read().split(_VERSION)[1:]
    for number, path in enumerate(paths):
        marked = (b"%bCopy: %d\r\n%b" % (_VERSION, number, record) for record in records)
        path.write_bytes(b"".join(igzip.compress(record, 1) for record in marked))
    return paths
