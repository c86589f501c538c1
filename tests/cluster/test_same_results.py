"""One configuration, with all four kinds of process, on one machine and on clusters."""

import pytest

from tests.projects import process

pytestmark = pytest.mark.cluster

MODULES = """
import json
from pathlib import Path
from arcomem.process.pairs import read_pairs

class Words(StandardProcess):
    options = {"ignored": Option(Path)}

    def setup(self):
        self.ignored = self.config["ignored"].read_text().split()

    def mapper(self, resource):
        print("mapping", resource.url)
        self.increment_counter("pages")
        self.triple_store.add(URIRef(resource.url), URIRef("urn:about"), topic := BNode())
        self.triple_store.add(topic, URIRef("urn:label"), Literal(resource.title, lang="en"))
        yield from ((word, 1) for word in resource.text.split() if word not in self.ignored)

    def reducer(self, word, ones):
        yield word, {"count:all": str(sum(ones))}

class Lengths(HBaseProcess):
    def setup(self):
        self.pages = len(self.triple_store.query("SELECT * { ?page <urn:about> ?topic }"))

    def mapper(self, row_key, columns):
        yield row_key, [len(row_key), int(columns["count:all"]), self.pages]

class Totals(HDFSProcess):
    def mapper(self, path, line):
        length, count, pages = json.loads(line.split("\\t")[1])
        yield [length, pages], count

    def combiner(self, key, counts):
        yield key, sum(counts)

    reducer = combiner

class Summary(LocalProcess):
    def run(self):
        total = sum(count for _, count in read_pairs(self.dependencies["totals"]))
        self.triple_store.add(URIRef("urn:crawl"), URIRef("urn:words"), Literal(total))
        yield "words", total
"""


def test_local_yarn_and_spark_give_the_same_pairs_triples_and_search_results(project):
    project.code(MODULES)
    (project.folder / "ignored.txt").write_text("stone")
    (project.folder / "queries.tsv").write_text(
        "1\tarchive river\n2\tcafé 7\n3\t#od1(crawl bridge)\n"
    )

    def step(id, module, kind, after=(), **elements):
        elements = {"output": f"${{workspace}}/{id}", "forceOverwrite": "true"} | elements
        return process(id, module, kind, after, **elements)

    crawl, rows, ignored = project.crawl, project.table, {"ignored": "ignored.txt"}
    project.configure(
        step(
            "words", "mine.Words", "standard", table=crawl, output=f"table:{rows}", options=ignored
        ),
        step("lengths", "mine.Lengths", "hbase", ["words"], table=rows),
        step("totals", "mine.Totals", "hdfs", ["lengths"], output=project.hdfs),
        step("summary", "mine.Summary", "local", ["totals"]),
        step("index", "Index", "standard", table=crawl, options={"stopwords": "ignored.txt"}),
        step("search", "Retrieval", "local", ["index"], options={"queries": "queries.tsv"}),
    )

    def results(engine, *options):
        record = project.run_on(engine, *options)
        if engine != "local":
            reducers = {"words": 4, "lengths": 0, "totals": 4}
            assert all(record[id]["tasks"] - count > 1 for id, count in reducers.items())
        return {
            "counters": {id: each["totals"]["counters"] for id, each in record.items()},
            "lengths": project.output(f"{engine}/lengths"),
            "totals": project.output(project.hdfs),
            "summary": project.output(f"{engine}/summary"),
            "triples": project.triples(engine),
            "run": (project.folder / engine / "search/run.txt").read_text().splitlines(),
            "hits": project.command("search", f"{engine}/index", "winter 日本", "--json"),
        }

    local = results("local", "--input", "crawl")
    counts = dict(local["lengths"])
    assert local["counters"]["words"] == {"pages": project.pages}
    assert counts["café"][::2] == [4, project.pages] and "stone" not in counts
    assert local["summary"] == [("words", sum(count for _, count, _ in counts.values()))]
    assert len(local["triples"]) > 2 * project.pages and "example.org" in local["hits"]
    assert {line.split()[0] for line in local["run"]} == {"1", "2", "3"}
    assert results("hadoop") == local
    assert results("spark") == local
