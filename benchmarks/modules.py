"""The bundled modules: text extraction against its peers, shared scans, throughput and PageRank."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from arcomem.config import load_configuration
from arcomem.process.pairs import to_json
from benchmarks.harness import ARCOMEM, OFFLINE_RUNNER, PEERS, Measure, Row, measure, race

# The peers read pages alone.
PAGE_TEXT = """<offlineConfiguration><processes><standardProcess>
<id>text</id><class>ExtractText</class><output>${workspace}/output/text</output>
<filter><mimetype><regex>text/html</regex></mimetype></filter>
<configuration><entry><key>language</key><value>false</value></entry>
<entry><key>triples</key><value>false</value></entry></configuration>
</standardProcess></processes></offlineConfiguration>"""
LIGHT = """
from arcomem import StandardProcess

class Light(StandardProcess):
    def mapper(self, resource):
        if resource.detected_mimetype == "text/html":
            self.increment_counter("parses", "text" not in vars(resource))
            yield resource.id, resource.text.count(self.config["word"])
"""
LIGHT_PROCESS = """
<standardProcess><id>{0}</id><class>light.Light</class><output>{0}</output>
<forceOverwrite>true</forceOverwrite>
<configuration><entry><key>word</key><value>{0}</value></entry></configuration></standardProcess>
"""
GIVEN_LINKS = """
import shutil
from arcomem import LocalProcess

class Links(LocalProcess):
    def run(self):
        shutil.move("links", self.output_folder / "part")
"""
LINKS_PROCESS = """
<localProcess><id>links</id><class>given.Links</class><output>out</output></localProcess>
"""


def run(data: Path, scratch: Path) -> Iterator[Row]:
    if not (data / "crawl").is_dir():
        return
    for suite in (text_extraction, shared_scan, throughput, pagerank):
        (scratch / suite.__name__).mkdir()
        yield from suite(data / "crawl", scratch / suite.__name__)


def text_extraction(crawl: Path, folder: Path) -> Iterator[Row]:
    """All three give each page's title and text, from the archives. Ours ingests them first."""

    def ours() -> Measure:
        shutil.rmtree(folder / "arcomem-work", ignore_errors=True)
        return _run(folder, "--input", crawl)

    def peer(name: str) -> Measure:
        shutil.rmtree(folder / name, ignore_errors=True)
        return measure([sys.executable, PEERS / f"{name}_text.py", crawl, folder / name])

    (folder / "conf.xml").write_text(PAGE_TEXT)
    times = race({"ours": ours, "bare": partial(peer, "bare")})
    times["datatrove"] = peer("datatrove")  # once, as it takes the longest by far
    ours_read, bare_read = _pages(folder / "arcomem-work/output/text"), _pages(folder / "bare")
    agreeing = sum(ours_read.get(url) == text for url, text in bare_read.items())
    assert agreeing >= 0.99 * len(bare_read), f"{agreeing} of {len(bare_read)} texts agree"
    kept = len(_pages(folder / "datatrove")) / len(bare_read)
    work, wall, peak = "Archives to text, ingest included", times["ours"].wall, times["ours"].peak
    datatrove = f"datatrove, which keeps {kept:.0%} of the pages"
    yield Row(work, wall, datatrove, times["datatrove"].wall, target=2.5, peak=peak)
    yield Row(work, wall, "fastwarc and selectolax", times["bare"].wall, target=0.8, peak=peak)


def shared_scan(crawl: Path, folder: Path) -> Iterator[Row]:
    words = ["archive", "class", "function", "library", "return"]
    (folder / "light.py").write_text(LIGHT)
    for word in words:
        (folder / f"{word}.xml").write_text(LIGHT_PROCESS.format(word))
    _configure(folder, *words)
    measure([ARCOMEM, "ingest", crawl], cwd=folder)
    apart = sum(_run(folder, "--only", word).wall for word in words)
    together = race({"together": partial(_run, folder)})["together"]
    totals = [process["totals"] for process in _processes(folder)]
    assert sum(total["counters"]["parses"] for total in totals) == totals[0]["pairs"] > 0
    work = "Five light modules, each page parsed once"
    yield Row(work, together.wall, "five runs", apart, target=3, peak=together.peak)


def throughput(crawl: Path, folder: Path) -> Iterator[Row]:
    """Each module alone, as its template configures it, on an eighth of the crawl."""
    (folder / "light.py").write_text(LIGHT)
    (folder / "light.xml").write_text(LIGHT_PROCESS.format("light"))
    _configure(folder, "light")
    measure([ARCOMEM, "ingest", *sorted(crawl.iterdir())[::8]], cwd=folder)
    reading = _run(folder).wall
    captures = _processes(folder)[0]["totals"]["records"]
    _configure(folder, "--all")
    for process in load_configuration(folder / "conf.xml", check_classes=False).processes:
        alone = _run(folder, "--only", process.id)
        work = f"{process.class_name}: {captures / alone.wall:,.0f} captures/s"
        yield Row(work, alone.wall, "only reading each page's text", reading, peak=alone.peak)


def pagerank(crawl: Path, folder: Path) -> Iterator[Row]:
    """Half of the links go to a million captured pages, and half to URLs seen only once."""
    random = np.random.default_rng(0)
    url = "https://www.example.org/a/path/of/the/usual/length/{}.html".format
    with (folder / "links").open("wb") as file:
        for page, popular in enumerate((random.random((10**6, 5)) ** 3 * 10**6).astype(int)):
            targets = [*popular.tolist(), *range(10**6 + 5 * page, 10**6 + 5 * page + 5)]
            file.write(b"%b\t%b\n" % (to_json(url(page)), to_json([[url(t), ""] for t in targets])))
    (folder / "given.py").write_text(GIVEN_LINKS)
    (folder / "given.xml").write_text(LINKS_PROCESS)
    _configure(folder, "given", "PageRank")
    ranking = _run(folder)
    assert _processes(folder)[1]["totals"]["pairs"] == 6 * 10**6
    work = f"PageRank of 10 million links, in {ranking.wall:.0f} s"
    yield Row(work, ranking.peak >> 20, "the limit", 2048, "MB", target=1)


def _configure(folder: Path, *arguments: str) -> None:
    built = measure([ARCOMEM, "build-conf", "--templates", folder, *arguments])
    (folder / "conf.xml").write_text(built.output)


def _run(folder: Path, *arguments: object) -> Measure:
    return measure([OFFLINE_RUNNER, "-c", "conf.xml", *arguments], cwd=folder)


def _processes(folder: Path) -> list[dict]:
    return json.loads(measure([ARCOMEM, "status", "--json"], cwd=folder).output)["processes"]


def _pages(output: Path) -> dict[str, int]:
    """A hash of each page's text, less its white space."""
    pages = {}
    for path in output.glob("*.jsonl"):
        with path.open("rb") as lines:
            for row in map(json.loads, lines):
                pages[row.get("url") or row["id"]] = hash("".join(row["text"].split()))
    return pages
