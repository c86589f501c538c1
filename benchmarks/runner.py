"""The runner's start-up, the first run's compiling, and the use of a second core."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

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
PROCESSES = {
    "A reduce-heavy module": "<class>invert.Invert</class><output>out</output>",
    "Indexing": "<class>Index</class><output>out</output>",
    "Triple loading": "<class>CaptureMetadata</class>",
}


def run(data: Path, scratch: Path) -> Iterator[Row]:
    yield from start_up()
    yield from first_run(scratch)
    if (data / "crawl").is_dir():
        yield from second_worker(data / "crawl", scratch)


def start_up() -> Iterator[Row]:
    commands = {
        "`--help`": [OFFLINE_RUNNER, "--help"],
        "`--dry-run`": [OFFLINE_RUNNER, "-c", DEFAULT, "--dry-run"],
        "peer": [sys.executable, "-c", "import lxml.etree, networkx"],
    }
    times = race({name: partial(measure, command) for name, command in commands.items()}, 7)
    peer = times.pop("peer").wall
    for name, time in times.items():
        yield Row(name, time.wall, "importing lxml and networkx", peer, target=0.5)


def first_run(scratch: Path) -> Iterator[Row]:
    """The demo's main job and a search, with no kernel compiled yet."""
    cold = {"cwd": scratch, "env": os.environ | {"NUMBA_CACHE_DIR": str(scratch / "kernels")}}
    measure([sys.executable, "-m", "arcomem.demo", "demo"], cwd=scratch)
    job = measure([OFFLINE_RUNNER, "-c", DEFAULT, "--input", "demo"], **cold)
    search = measure([ARCOMEM, "search", "arcomem-work/index", '"sea wall" storm'], **cold)
    yield Row("The first run and search", job.wall + search.wall, "the limit", 30, target=1)


def second_worker(crawl: Path, scratch: Path) -> Iterator[Row]:
    def index(workers: int) -> Measure:
        shutil.rmtree(scratch / "index", ignore_errors=True)
        return measure([ARCOMEM, "index", crawl, "-o", scratch / "index", "--workers", workers])

    def module(workers: int) -> Measure:
        return run_process("A reduce-heavy module", scratch, "--input", crawl, "--workers", workers)

    for name, work, rounds in [("`arcomem index`", index, 3), ("A reduce-heavy module", module, 1)]:
        times = race({"two": partial(work, 2), "one": partial(work, 1)}, rounds)
        title = f"{name} on 2 workers"
        yield Row(title, times["two"].wall, "1 worker", times["one"].wall, target=1.8)


def run_process(name: str, scratch: Path, *arguments: object) -> Measure:
    """Runs one of `PROCESSES` in an empty folder."""
    folder = scratch / "project"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "invert.py").write_text(INVERT)
    (folder / "conf.xml").write_text(
        f"<offlineConfiguration><processes><standardProcess><id>p</id>{PROCESSES[name]}"
        "</standardProcess></processes></offlineConfiguration>"
    )
    return measure([OFFLINE_RUNNER, "-c", "conf.xml", *arguments], cwd=folder)
