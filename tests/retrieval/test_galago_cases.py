"""The answers that Galago 3.19 gave, asked for through the query language."""

import json

import pytest

from arcomem import open_index
from arcomem.index import IndexOptions, build_index

CASES = [f"c{n:02}" for n in range(1, 55)] + [f"r{n:02}" for n in range(1, 46)]


@pytest.fixture(scope="module")
def cases(shared):
    lines = (shared / "data/galago/cases.jsonl").read_text().splitlines()
    cases = {case["id"]: case for case in map(json.loads, lines)}
    assert list(cases) == CASES
    return cases


@pytest.fixture(scope="module")
def index(shared, engine, tmp_path_factory):
    folder, path = shared / "data/galago", tmp_path_factory.mktemp("galago") / "index"
    options = IndexOptions(stemmer="none", priors={"pagerank": folder / "pagerank.tsv"})
    build_index(folder / "corpus.trectext", path, options, engine)
    return open_index(path)


def assert_ranks_as(hits, case):
    assert hits.docnos == [docno for docno, _ in case["results"]]
    assert list(hits.scores) == pytest.approx([score for _, score in case["results"]], abs=1e-6)


@pytest.mark.parametrize("name", CASES)
def test_case(index, cases, name):
    case = cases[name]
    if case["kind"] == "ranked":
        assert_ranks_as(index.search(case["query"], case["requested"]), case)
        return
    found = index.extents(case["query"])
    assert {docno: len(extents) for docno, extents in found.items()} == case["counts"]
    assert {docno: sorted(map(list, extents)) for docno, extents in found.items()} == {
        docno: sorted(extents) for docno, extents in case["extents"].items()
    }


@pytest.mark.parametrize(
    ("name", "query", "options"),
    [
        ("r01", '"white house" "press conference"', {}),
        ("r01", "#combine:norm=false(#od:1(white house) #1(press conference))", {}),
        ("r08", "Dog, cat!", {}),
        ("r10", "dog dog cat", {}),
        ("r16", '"white house"', {}),
        ("r17", "#uw8(dog cat)", {}),
        ("r18", "{dog puppy hound}", {"mode": "structured"}),
        ("r19", "title:dog", {}),
        ("r19", "dog.title", {"mode": "structured"}),
        ("r20", "#any:title()", {}),
        ("r25", "#weight(4 dog 1 cat)", {}),
        ("r25", "#combine:0=4:1=1(dog cat)", {}),
        ("r26", 'white^3 "white house"^2', {}),
        ("r31", "white house zebra", {"scorer": "bm25"}),
        ("r35", "dog zebra", {"scorer": "linear:lambda=0.9"}),
        ("r40", "#sdm(white house press)", {}),
        ("r40", "white house press", {"model": "sdm"}),
        ("r41", "#fdm(a b c)", {}),
        ("r42", "#require(cat dog)", {}),
        ("r44", "#filrej(cat #combine(dog))", {}),
        ("r45", "#wsum(7 dog 3 cat)", {}),
    ],
)
def test_case_in_another_spelling(index, cases, name, query, options):
    assert_ranks_as(index.search(query, 1000, **options), cases[name])
