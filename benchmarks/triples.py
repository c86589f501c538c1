"""Triples from a module into the embedded store, and a query on them, against rdflib."""

import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ARCOMEM, OFFLINE_RUNNER, PEERS, Measure, Row, measure, race

PEER = PEERS / "describe_captures.py"
MODULE = """
from arcomem import HDFSProcess
from describe_captures import triples

class Describe(HDFSProcess):
    def mapper(self, path, line):
        for triple in triples(line):
            self.triple_store.add(*triple)
"""
CONFIGURATION = """
<offlineConfiguration><processes><hdfsProcess>
  <id>describe</id><class>module.Describe</class><input>captures.jsonl</input>
</hdfsProcess></processes></offlineConfiguration>
"""
JOIN = """
PREFIX : <http://example.org/>
SELECT ?site ?type (COUNT(*) AS ?captures) (SUM(?size) AS ?bytes)
WHERE { ?capture :of ?page ; :detected_mimetype ?type ; :size ?size . ?page :site ?site }
GROUP BY ?site ?type
"""
# The runner adds a few triples of provenance, whose subjects are URNs.
COUNT = 'SELECT (COUNT(*) AS ?n) { ?s ?p ?o FILTER(!STRSTARTS(STR(?s), "urn:arcomem:")) }'


def run(data: Path, scratch: Path) -> Iterator[Row]:
    """Both contenders describe the crawl's captures from one listing, with one function."""
    if not (data / "crawl").is_dir():
        return
    listing, workspace = scratch / "captures.jsonl", ["--workspace", scratch / "work"]
    measure([ARCOMEM, "ingest", data / "crawl", *workspace])
    listing.write_text(measure([ARCOMEM, "list", "--json", *workspace]).output)
    shutil.copy(PEER, scratch)
    (scratch / "module.py").write_text(MODULE)
    (scratch / "conf.xml").write_text(CONFIGURATION)
    filling: list[Measure] = []

    def load() -> Measure:
        shutil.rmtree(scratch / "work")
        return measure([OFFLINE_RUNNER, "-c", "conf.xml", *workspace], cwd=scratch)

    def ask(query: str) -> Measure:
        return measure([ARCOMEM, "sparql", query, "--format", "csv", *workspace])

    def rdflib() -> Measure:
        start = time.monotonic()
        whole = measure([sys.executable, PEER, listing, JOIN])
        filling.append(Measure(float(whole.output.split()[0]) - start, 0, 0))
        return whole

    times = race(
        {"load": load, "join": lambda: ask(JOIN), "rdflib": rdflib, "rdflib load": filling.pop}
    )
    ours, join, peer = times["load"], times["join"], times["rdflib"]
    (_, *rows), (first, *peer_rows) = join.output.splitlines(), peer.output.splitlines()
    count = int(ask(COUNT).output.split()[1])
    if count != int(first.split()[1]) or sorted(rows) != sorted(peer_rows):
        raise RuntimeError("the two stores disagree")
    work, name = f"{count:,} triples from a module into the store", "rdflib's memory store"
    yield Row(work, ours.wall, name, times["rdflib load"].wall, target=1, peak=ours.peak)
    both, peak = ours.wall + join.wall, max(ours.peak, join.peak)
    yield Row("That, and a join with grouping", both, name, peer.wall, target=2, peak=peak)
