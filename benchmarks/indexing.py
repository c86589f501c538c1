"""Archives and text collections to a searchable index, beside tantivy and Lucene."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import tantivy

from arcomem import open_index
from benchmarks.harness import ARCOMEM, OFFLINE_RUNNER, PEERS, Measure, Row, measure, race
from benchmarks.peers.lucene import build_lucene

CONFIGURATION = """<offlineConfiguration><processes><standardProcess>
<id>index</id><class>Index</class><output>${workspace}/index</output>
</standardProcess></processes></offlineConfiguration>"""
SCRIPT = "fastwarc, selectolax and tantivy"
WORKER_LIMIT = 1024  # MB


def run(data: Path, scratch: Path) -> Iterator[Row]:
    (scratch / "warm.txt").write_text("The kernels are compiled once, and not by a timed run.")
    measure([ARCOMEM, "index", scratch / "warm.txt", "-o", scratch / "warm"])
    if (data / "crawl").is_dir():
        yield from crawl(data / "crawl", scratch)
    for collection in sorted(data.glob("*.trectext")):
        yield from text(collection, scratch)


def crawl(archives: Path, scratch: Path) -> Iterator[Row]:
    """Elapsed time on all cores, with the text stored."""
    ours, work, theirs = scratch / "crawl", scratch / "workspace", scratch / "tantivy-crawl"
    (scratch / "index.xml").write_text(CONFIGURATION)
    runner = [OFFLINE_RUNNER, "-c", scratch / "index.xml", "--input", archives, "--workspace", work]
    script = [sys.executable, PEERS / "tantivy_crawl.py", archives, theirs, _cores()]
    times = race(
        {
            "index": _afresh(ours, [ARCOMEM, "index", archives, "-o", ours]),
            "runner": _afresh(work, runner),
            "script": _afresh(theirs, script),
        },
        rounds=5,
    )
    for index in ours, work / "index":
        _check_agreement(index, sorted(theirs.iterdir()), archives.with_suffix(".queries.tsv"))
    peer = times["script"].wall
    for name, title, target in [
        ("index", "Archives to index, `arcomem index`", 2),
        ("runner", "Archives to index, `offline-runner` with ingest", 1.5),
    ]:
        yield Row(title, times[name].wall, SCRIPT, peer, target=target, peak=times[name].peak)
    peak = max(times["index"].peak, times["runner"].peak) >> 20
    yield Row("Archives to index: largest process", peak, "the limit", WORKER_LIMIT, "MB", 1)


def text(collection: Path, scratch: Path) -> Iterator[Row]:
    """CPU time of the whole command on one worker. None of the three stores the text."""
    folders = {name: scratch / name for name in ("arcomem", "tantivy", "Lucene")}
    commands = {
        "arcomem": [ARCOMEM, "index", collection, "--no-text", "--workers", 1, "-o"],
        "tantivy": [sys.executable, PEERS / "tantivy_text.py", collection],
        "Lucene": [*build_lucene(scratch), "Index", collection],
    }
    times = race({name: _afresh(at, [*commands[name], at]) for name, at in folders.items()})
    counts = {len(open_index(folders["arcomem"])), *(int(times[n].output) for n in [*folders][1:])}
    if len(counts) > 1:
        raise RuntimeError(f"the indexes of {collection} hold {counts} documents")
    queries = collection.with_suffix(".queries.tsv")
    _check_agreement(folders["arcomem"], [folders["tantivy"]], queries)

    ours, work = times.pop("arcomem"), f"Text to index, {collection.stem}"
    faster = min(times, key=lambda name: times[name].cpu)
    yield Row(work, ours.cpu, faster, times[faster].cpu, "CPU s", 2, ours.peak)
    sizes = _megabytes(folders["arcomem"]), _megabytes(folders["tantivy"])
    yield Row(f"{work}: size", sizes[0], "tantivy", sizes[1], "MB", 1)


def _afresh(output: Path, command: Sequence[object]) -> Callable[[], Measure]:
    def contender() -> Measure:
        shutil.rmtree(output, ignore_errors=True)
        return measure(command)

    return contender


def _check_agreement(ours: Path, theirs: Sequence[Path], queries: Path) -> None:
    """No page is left out, and query words match the same documents, but for tokenizers' rules."""
    index, peers = open_index(ours), [tantivy.Index.open(str(folder)) for folder in theirs]
    if len(index) < (expected := sum(peer.searcher().num_docs for peer in peers)):
        raise RuntimeError(f"{ours} has {len(index)} documents, and the peer has {expected}")
    words = [word for word in dict.fromkeys(queries.read_text().lower().split()) if word.isalpha()]
    words, agreed = words[:200], 0
    for word in words:
        found = len(index.search(f'"{word}"', len(index)))
        expected = sum(p.searcher().search(p.parse_query(word, ["text"]), 1).count for p in peers)
        agreed += abs(found - expected) <= 1 + 0.05 * expected
    if agreed < 0.9 * len(words):
        raise RuntimeError(f"{ours} agrees with the peer on only {agreed} of {len(words)} words")


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 2**20


def _cores() -> int:
    return len(os.sched_getaffinity(0))
