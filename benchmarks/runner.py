"""The runner's start-up, its use of a second core, and its growth with the input."""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from isal import igzip

from benchmarks.harness import ARCOMEM, OFFLINE_RUNNER, Measure, Row, measure, race

DEFAULT = Path(__file__).parent.parent / "configurations/default.xml"

INVERT = """
from arcomem import StandardProcess

class Invert(StandardProcess):
    def mapper(self, resource):
        for word in set(resource.text.split()):
            yield word, resource.url

    def reducer(self, word, urls):
        yield word, len(set(urls))
"""
WORK = {
    "Reduce-heavy module": "<class>invert.Invert</class><output>out</output>",
    "Indexing": "<class>Index</class><output>out</output>",
    "Triple loading": "<class>CaptureMetadata</class>",
}


def run(data: Path, scratch: Path) -> Iterator[Row]:
    yield from start_up(data, scratch)
    yield from second_worker(data, scratch)
    yield from growth(data, scratch)


def start_up(data: Path, scratch: Path) -> Iterator[Row]:
    measure([ARCOMEM, "index", data / "gcide.trectext", "-o", scratch / "index"])
    commands = {
        "`--help`": [OFFLINE_RUNNER, "--help"],
        "`--dry-run`": [OFFLINE_RUNNER, "-c", DEFAULT, "--dry-run"],
        "One `search`": [ARCOMEM, "search", scratch / "index", "white house"],
        "lxml and networkx": [sys.executable, "-c", "import lxml.etree, networkx"],
        "numba": [sys.executable, "-c", "import numba"],
    }
    times = race({name: partial(measure, command) for name, command in commands.items()}, 7)
    for name in list(commands)[:3]:
        peer = "numba" if "search" in name else "lxml and networkx"
        yield Row(name, times[name].wall, f"importing {peer}", times[peer].wall, target=0.5)


def second_worker(data: Path, scratch: Path) -> Iterator[Row]:
    def index(workers: int) -> Measure:
        output = scratch / f"index-{workers}"
        shutil.rmtree(output, ignore_errors=True)
        return measure([ARCOMEM, "index", data / "crawl", "-o", output, "--workers", workers])

    def module(workers: int) -> Measure:
        arguments = ["--input", data / "crawl", "--workers", workers]
        return _run(_project(scratch / "two", WORK["Reduce-heavy module"]), *arguments)

    for name, work in [("Indexing the crawl", index), ("A module on the crawl", module)]:
        times = race({"two": partial(work, 2), "one": partial(work, 1)})
        yield Row(
            f"{name}, 2 workers", times["two"].wall, "1 worker", times["one"].wall, target=1.8
        )


def growth(data: Path, scratch: Path) -> Iterator[Row]:
    """Half of the crawl, then ten copies of that half under other host names."""
    for copy in range(10):
        _rehost(sorted((data / "crawl").iterdir())[::2], scratch / f"copies/{copy}", copy)
    times: dict[str, list[Measure]] = {name: [] for name in ["Ingest", *WORK]}
    for crawl in (scratch / "copies/0", scratch / "copies"):
        workspace = ["--workspace", scratch / f"workspace-{crawl.name}"]
        times["Ingest"].append(measure([ARCOMEM, "ingest", crawl, *workspace]))
        for name, process in WORK.items():
            times[name].append(_run(_project(scratch / "growth", process), *workspace))
    for name, (once, tenfold) in times.items():
        work, peer = f"{name}, 10x the input", "1x the input"
        yield Row(work, tenfold.wall, f"12 times {peer}", 12 * once.wall, target=1)
        yield Row(f"{work}: largest process", tenfold.peak >> 20, peer, once.peak >> 20, "MB")


def _project(folder: Path, process: str) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "invert.py").write_text(INVERT)
    (folder / "conf.xml").write_text(
        f"<offlineConfiguration><processes><standardProcess><id>p</id>{process}"
        "</standardProcess></processes></offlineConfiguration>"
    )
    return folder


def _run(project: Path, *arguments: object) -> Measure:
    return measure([OFFLINE_RUNNER, "-c", "conf.xml", *arguments], cwd=project)


def _rehost(archives: list[Path], folder: Path, copy: int) -> None:
    folder.mkdir(parents=True)
    for archive in archives:
        with (folder / archive.name).open("wb") as out:
            for record in re.split(rb"(?<=\r\n\r\n)(?=WARC/1)", igzip.open(archive).read()):
                moved = record.replace(b"URI: https://", b"URI: https://%d." % copy, 1)
                out.write(igzip.compress(moved, 1))
