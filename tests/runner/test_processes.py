"""What modules of each kind are given, and what becomes of what they make."""

import gzip
import json
import random
from collections import Counter

import pytest

from arcomem.runner import RunFailed
from tests.projects import WORD_COUNT, process
from tests.warcs import response, write_warc

URLS = """
class Urls(StandardProcess):
    def mapper(self, resource):
        yield resource.id, resource.url
"""


def test_word_count_is_right_with_one_worker_or_four(project, crawl, resources, cli):
    (project.folder / "wordcount.py").write_text(WORD_COUNT)
    project.configure(process("count", "wordcount.WordCount", output="out", forceOverwrite="true"))
    expected = Counter(word for resource in resources for word in resource.text.split())
    outputs = []
    for workers in (1, 4):
        result = cli("run", "-c", "conf.xml", "--input", crawl, "--workers", workers)
        assert result.stdout == ""
        assert sorted(project.pairs()) == sorted(expected.items())
        outputs.append([part.read_bytes() for part in sorted(project.folder.glob("out/part-*"))])
    assert outputs[0] == outputs[1]
    assert b'"storm"\t%d\n' % expected["storm"] in b"".join(outputs[0])
    assert (project.folder / "out/_SUCCESS").read_bytes() == b""


def test_all_four_kinds_feed_each_other(project, crawl, resources):
    project.code("""
        from arcomem.process.pairs import parse_pair
        SIZE = URIRef("urn:test:size")

        class Sizes(StandardProcess):
            def mapper(self, resource):
                yield resource.url, {"size:" + str(resource.date.year): str(resource.size)}

        class Totals(HBaseProcess):
            def mapper(self, row_key, columns):
                yield row_key, sum(map(int, columns.values()))

        class Describe(HDFSProcess):
            def mapper(self, path, line):
                assert "/totals/part-" in path
                url, size = parse_pair(line)
                self.triple_store.add(URIRef(url), SIZE, Literal(size))

        class Sum(LocalProcess):
            def run(self):
                query = "SELECT (SUM(?n) AS ?total) { ?page <urn:test:size> ?n }"
                for row in self.triple_store.query(query):
                    self.increment_counter("bytes", int(row.total))
    """)
    project.configure(
        process("sum", "mine.Sum", "local", after=["describe"]),
        process("describe", "mine.Describe", "hdfs", after=["totals"]),
        process("totals", "mine.Totals", "hbase", after=["sizes"], table="sizes", output="totals"),
        process("sizes", "mine.Sizes", output="table:sizes"),
    )
    record = project.run(inputs=crawl)
    assert [each.id for each in record.processes] == ["sizes", "totals", "describe", "sum"]
    assert record["sum"].totals.counters == {"bytes": sum(r.size for r in resources)}
    assert record["describe"].totals.triples == len({r.url for r in resources})


def test_filters_go_by_the_content_or_by_the_header(project):
    page = b"<!doctype html><title>Page</title>"
    write_warc(
        project.folder / "a.warc",
        [
            response("http://a.example/false", page, "image/png"),
            response("http://a.example/true", page, "Text/HTML; charset=utf-8"),
        ],
    )
    project.code(URLS)
    header = "<filter><mimetype><regex>text/html</regex><useMime>true</useMime></mimetype></filter>"
    project.configure(
        process("detected", "mine.Urls", regex="text/html", output="detected"),
        process("header", "mine.Urls", more=header, output="header"),
        process("partial", "mine.Urls", regex="html", output="partial"),
    )
    project.run(inputs="a.warc")
    assert len(project.pairs("detected")) == 2
    assert [url for _, url in project.pairs("header")] == ["http://a.example/true"]
    assert project.pairs("partial") == []


def test_processes_that_are_ready_together_share_a_scan(project, crawl, resources):
    project.code("""
        class First(StandardProcess):
            def mapper(self, resource):
                resource.text

        class Second(StandardProcess):
            def mapper(self, resource):
                self.increment_counter("decoded already", "text" in vars(resource))
    """)
    project.configure(
        process("first", "mine.First"),
        process("apart", "mine.Second", jvmArgs="-Xmx1g"),
        process("beside", "mine.Second"),
    )
    record = project.run(inputs=crawl)
    assert record["beside"].totals.counters == {"decoded already": len(resources)}
    assert record["apart"].totals.counters == {"decoded already": 0}


def test_each_process_has_its_own_typed_options(project):
    project.code("""
        class Echo(LocalProcess):
            options = {"size": Option(int, 3), "loud": Option(bool, False)}

            def run(self):
                yield from self.config.items()
    """)
    project.configure(
        process("a", "mine.Echo", "local", options={"size": " 80 ", "loud": "TRUE"}, output="a"),
        process("b", "mine.Echo", "local", output="b"),
    )
    project.run()
    assert dict(project.pairs("a")) == {"size": 80, "loud": True}
    assert dict(project.pairs("b")) == {"size": 3, "loud": False}


@pytest.mark.parametrize("combines", [False, True])
def test_the_shuffle_agrees_with_grouping_in_memory_when_it_spills(project, combines):
    rng = random.Random(7)
    keys = [
        "a",
        "é",
        "",
        1,
        1.5,
        -(2**70),
        None,
        True,
        [1, "x"],
        {"b": 1, "a": 2},
        "\t\n",
        "\ud800",
    ]
    keys += [{"a": 2, "b": 1}, *range(2, 300)]
    values = [0, "null", float("-inf"), 2**80, None, {"k": [1.25]}, "語"]
    pairs = [(rng.choice(keys), rng.choice(values)) for _ in range(6000)]
    (project.folder / "in").mkdir()
    for number in range(3):
        lines = map(json.dumps, pairs[2000 * number : 2000 * (number + 1)])
        (project.folder / f"in/{number}").write_text("\n".join(lines))
    project.code("""
        import json

        class Group(HDFSProcess):
            def mapper(self, path, line):
                key, value = json.loads(line)
                yield key, [value]

            def reducer(self, key, values):
                yield key, sum(values, [])

        class Combine(Group):
            combiner = Group.reducer
    """)
    module = "mine.Combine" if combines else "mine.Group"
    project.configure(process("p", module, "hdfs", input="in", output="out", jvmArgs="-Xmx64k"))
    project.run()
    expected = {}
    for key, value in pairs:
        expected.setdefault(json.dumps(key, sort_keys=True), []).append(value)
    found = [(json.dumps(key, sort_keys=True), group) for key, group in project.pairs()]
    assert len(found) == len(expected)
    assert dict(found) == expected


def test_every_line_is_read_once_however_a_file_is_split(project, monkeypatch):
    monkeypatch.setattr("arcomem.runner.inputs.SPLIT_BYTES", 16)
    lines = ["", "é" * 20, *("x" * n for n in range(18)), "last"]
    (project.folder / "in").mkdir()
    (project.folder / "in/a.txt").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    (project.folder / "in/b.txt.gz").write_bytes(gzip.compress(b"zipped\n"))
    (project.folder / "in/_SUCCESS").write_text("hidden")
    project.code("""
        class Lines(HDFSProcess):
            def mapper(self, path, line):
                yield os.path.basename(path), line
    """)
    project.configure(
        process("all", "mine.Lines", "hdfs", input="in", output="all"),
        process("some", "mine.Lines", "hdfs", input="in/*.gz", output="some"),
    )
    assert project.run()["all"].tasks > 10
    assert project.pairs("all") == [*(("a.txt", line) for line in lines), ("b.txt.gz", "zipped")]
    assert project.pairs("some") == [("b.txt.gz", "zipped")]


def test_a_value_changed_after_it_was_yielded_is_kept_as_it_was(project, crawl):
    project.code("""
        class Reuse(StandardProcess):
            reducers = 1

            def mapper(self, resource):
                value = []
                for n in range(2):
                    value.append(n)
                    yield "key", value
    """)
    project.configure(process("p", "mine.Reuse", output="out"))
    project.run(inputs=crawl)
    assert project.pairs()[:2] == [("key", [0]), ("key", [0, 1])]


def test_a_module_can_write_its_own_format(project, crawl, resources):
    project.code("""
        class Table(StandardProcess):
            reducers = 1

            def setup(self):
                self.seen = 0

            def mapper(self, resource):
                self.seen += 1

            def teardown(self):
                yield "seen", self.seen

            def write(self, pairs, part):
                part.with_name("total.txt").write_text(str(sum(n for _, n in pairs)))
    """)
    project.configure(process("p", "mine.Table", output="out"))
    project.run(inputs=crawl)
    assert (project.folder / "out/total.txt").read_text() == str(len(resources))


def test_pairs_without_an_output_are_never_discarded(project, crawl):
    project.code(URLS)
    project.configure(process("p", "mine.Urls", maxFailedRecords=1000))
    with pytest.raises(RunFailed, match="no <output>"):
        project.run(inputs=crawl)


def test_print_corrupts_neither_pairs_nor_the_triples_on_stdout(project, crawl, resources, cli):
    from rdflib import Graph, URIRef

    project.code("""
        class Noisy(StandardProcess):
            def mapper(self, resource):
                print("noise")
                self.triple_store.add(URIRef(resource.url), URIRef("urn:test:p"), resource.id)
                yield resource.id, 1

        class Louder(LocalProcess):
            def run(self):
                print("noise")
                os.system("echo noise")
    """)
    project.configure(
        process("a", "mine.Noisy", output="out"),
        process("b", "mine.Louder", "local"),
        top="<tripleStore><sesameMemory/></tripleStore>",
    )
    result = cli("run", "-c", "conf.xml", "--input", crawl)
    graph = Graph().parse(data=result.stdout, format="turtle")
    assert len(list(graph.subject_objects(URIRef("urn:test:p")))) == len(resources)
    assert len(project.pairs()) == len(resources)
    assert result.stderr.count("noise") == len(resources) + 2


def test_a_rerun_replaces_its_own_triples_and_each_can_be_traced(project):
    project.code("""
        class Say(LocalProcess):
            def run(self):
                self.triple_store.add(URIRef("urn:s"), URIRef("urn:p"), self.config["word"])
    """)
    for word in ("old", "new"):
        project.configure(
            process("a", "mine.Say", "local", options={"word": word}),
            process("b", "mine.Say", "local", options={"word": "other " + word}),
        )
        record = project.run(only=["a"] if word == "new" else [])
    assert project.select("SELECT ?o { ?s <urn:p> ?o }") == [("new",), ("other old",)]
    run_of_a = (
        "SELECT ?id { ?p dcterms:identifier 'a'; prov:wasGeneratedBy/dcterms:identifier ?id }"
    )
    assert project.select(run_of_a) == [(record.id,)]
