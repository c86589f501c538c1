import pytest
from rdflib import Literal, URIRef

from arcomem import (
    ArcomemError,
    HBaseProcess,
    HDFSProcess,
    LocalProcess,
    Option,
    Resource,
    StandardProcess,
)
from arcomem.testing import run_module

TITLE = URIRef("urn:title")


class Words(StandardProcess):
    options = {"shortest": Option(int, 1)}

    def mapper(self, resource):
        self.increment_counter("pages")
        self.triple_store.add(URIRef(resource.url), TITLE, resource.title)
        yield from ((w, 1) for w in resource.text.split() if len(w) >= self.config["shortest"])

    def reducer(self, key, values):
        yield key, sum(values)


class Lengths(HDFSProcess):
    def mapper(self, path, line):
        yield line, 1 / len(line)


class Cells(HBaseProcess):
    def mapper(self, row_key, columns):
        yield row_key, len(columns)


class Titles(LocalProcess):
    def run(self):
        rows = self.triple_store.query("SELECT ?title { ?page <urn:title> ?title }")
        (self.output_folder / "titles.txt").write_text("".join(row.title for row in rows))


def test_a_standard_process_gives_pairs_triples_and_counters():
    page = Resource.of("http://a.example/", "<!doctype html><title>T</title><p>to be or not to be")
    result = run_module(Words, [page], {"shortest": 2})
    assert result.pairs == [("be", 2), ("not", 1), ("or", 1), ("to", 2)]
    assert set(result.triples) == {(URIRef(page.url), TITLE, Literal("T"))}
    assert result.counters == {"pages": 1}


def test_the_other_kinds():
    assert run_module(Lengths, ["ab"]).pairs == [("ab", 0.5)]
    assert run_module(Cells, [("k", {"f:q": b""})]).pairs == [("k", 1)]
    given = [(URIRef("urn:page"), TITLE, Literal("T"))]
    assert run_module(Titles, triples=given).files == {"titles.txt": b"T"}


@pytest.mark.parametrize("given", [["to"], [{"a": 1, "b": 2}], [("a", 1, 2)], ("to", "be")])
def test_what_is_not_a_pair_is_not_taken_for_one(given):
    class Careless(HDFSProcess):
        def mapper(self, path, line):
            return given

    with pytest.raises(ArcomemError, match="Write `yield key, value`"):
        run_module(Careless, ["line"])


def test_faults_are_raised():
    with pytest.raises(ArcomemError, match="ZeroDivisionError"):
        run_module(Lengths, [""])
    with pytest.raises(ArcomemError, match="Did you mean 'shortest'"):
        run_module(Words, config={"shortst": 1})
