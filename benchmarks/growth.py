"""How time and memory grow: the crawl, then ten copies of it under other hosts."""

import re
from collections.abc import Iterator
from pathlib import Path

from isal import igzip

from benchmarks.harness import ARCOMEM, Measure, Row, measure
from benchmarks.runner import PROCESSES, run_process


def run(data: Path, scratch: Path) -> Iterator[Row]:
    for archive in sorted(data.glob("crawl/*")):
        _copy_tenfold(archive, scratch / "copies")
    if not (scratch / "copies").exists():
        return
    times: dict[str, list[Measure]] = {name: [] for name in ["Ingest", *PROCESSES]}
    for crawl in (scratch / "copies/0", scratch / "copies"):
        workspace = ["--workspace", scratch / f"workspace-{crawl.name}"]
        times["Ingest"].append(measure([ARCOMEM, "ingest", crawl, *workspace]))
        for name in PROCESSES:
            times[name].append(run_process(name, scratch, *workspace))
    for name, (once, tenfold) in times.items():
        yield Row(f"{name} at 10x", tenfold.wall, "12 × the time at 1x", 12 * once.wall, target=1)
        yield Row(
            f"{name} at 10x: largest process", tenfold.peak >> 20, "at 1x", once.peak >> 20, "MB"
        )


def _copy_tenfold(archive: Path, folder: Path) -> None:
    with igzip.open(archive) as file:
        records = re.split(rb"(?<=\r\n\r\n)(?=WARC/1)", file.read())
    for copy in range(10):
        moved = (each.replace(b"URI: https://", b"URI: https://%d." % copy, 1) for each in records)
        (folder / str(copy)).mkdir(parents=True, exist_ok=True)
        compressed = b"".join(igzip.compress(record, 1) for record in moved)
        (folder / str(copy) / archive.name).write_bytes(compressed)
