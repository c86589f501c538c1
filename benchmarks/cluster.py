"""What YARN and HBase cost. Run it inside `cluster/services run`, with the services started."""

import sys
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import happybase

from arcomem.process.pairs import read_pairs
from arcomem.storage.hbase import HBase
from arcomem.tables import open_tables
from benchmarks.harness import ARCOMEM, OFFLINE_RUNNER, PEERS, Measure, Row, measure, race, timed

HOST = "127.0.0.1"
MODULE = """
from arcomem import StandardProcess

class TitleWords(StandardProcess):
    def mapper(self, resource):
        for word in (resource.title or "").split():
            yield word, 1

    def reducer(self, word, ones):
        yield word, sum(ones)
"""
CONFIGURATION = """
<offlineConfiguration><processes><standardProcess>
  <id>words</id><class>titles.TitleWords</class><table>%s</table>
  <output>${workspace}/words</output><forceOverwrite>true</forceOverwrite>
</standardProcess></processes></offlineConfiguration>
"""


def run(data: Path, scratch: Path) -> Iterator[Row]:
    if not (data / "crawl").exists():
        return
    table = f"benchmark_{uuid.uuid4().hex}"
    ingest = [ARCOMEM, "ingest", data / "crawl", "--table", table]
    try:
        measure([*ingest, "--workspace", scratch / "local"])
        measure([*ingest, "--hbase", HOST], cwd=scratch)
        yield scan(table)
        yield one_module(table, scratch)
    finally:
        HBase(HOST).drop(table)


def scan(table: str) -> Row:
    """Every capture's URL and body. The peer has the better of two batch sizes."""

    def ours() -> dict[str, int]:
        splits = open_tables(f"hbase://{HOST}").splits(table)
        return {page.url: len(page.content) for split in splits for page in split.resources()}

    def bare(batch_size: int) -> dict[str, int]:
        rows = happybase.Connection(HOST).table(table).scan(batch_size=batch_size)
        return {row[b"meta:url"].decode(): len(row.get(b"content:payload", b"")) for _, row in rows}

    assert ours().keys() == bare(100).keys()
    loops: dict[str, Callable[[], object]] = {"ours": ours}
    loops |= {f"bare {size}": partial(bare, size) for size in (100, 1000)}
    times = race({name: partial(timed, loop) for name, loop in loops.items()})
    wall = times.pop("ours").wall
    best = min(time.wall for time in times.values())
    return Row("HBase scan", wall, "a bare happybase loop", best, target=0.8)


def one_module(table: str, scratch: Path) -> Row:
    """The local run reads the embedded table. A first run on YARN ships the libraries."""
    (scratch / "titles.py").write_text(MODULE)
    (scratch / "conf.xml").write_text(CONFIGURATION % table)
    (scratch / "line").write_text("\n")

    def ours(engine: str, *options: str) -> Measure:
        command = [OFFLINE_RUNNER, "-c", "conf.xml", "--engine", engine, "--workspace", engine]
        return measure([*command, *options], cwd=scratch)

    empty = [sys.executable, PEERS / "mrjob_empty.py", "-r", "hadoop", "--no-cat-output", "line"]
    contenders = {
        "hadoop": partial(ours, "hadoop", "--hbase", HOST),
        "local": partial(ours, "local"),
        "empty": partial(measure, empty, cwd=scratch),
    }
    contenders["hadoop"]()
    times = {name: time.wall for name, time in race(contenders).items()}
    there, here = (sorted(read_pairs(scratch / engine / "words")) for engine in ("hadoop", "local"))
    assert there == here
    peer = f"1.5 × an empty mrjob job ({times['empty']:.1f} s) + local ({times['local']:.1f} s)"
    allowed = 1.5 * times["empty"] + times["local"]
    return Row("One module on YARN", times["hadoop"], peer, allowed, target=1)
