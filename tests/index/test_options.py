"""Stemmers, stop lists, fields, priors, anchor text and bins."""

import math
from pathlib import Path

import pytest

from arcomem import ArcomemError, open_index
from arcomem.index import IndexOptions, build_index
from tests.index.reading import found, ranking
from tests.projects import process
from tests.warcs import response, write_warc

TEXTS = {"a": "the dogs were running", "b": "a dog runs", "c": "les chevaux numériques"}


@pytest.mark.parametrize(
    ("stemmer", "query", "expected"),
    [
        ("porter2", "Running", "ab"),
        ("porter2", "numerique", "c"),
        ("porter2", "cheval", ""),
        ("none", "running", "a"),
        ("french", "cheval", "c"),
    ],
)
def test_queries_are_stemmed_as_their_index_was(index_of, stemmer, query, expected):
    assert found(index_of(TEXTS, stemmer=stemmer), query) == list(expected)


@pytest.mark.parametrize("stemmer", ["porter2", "none", "french", "spanish"])
def test_accents_never_matter(index_of, stemmer):
    words = {"numerique": "Numérique", "continuees": "continuées", "cancion": "canción"}
    index = index_of(words, stemmer=stemmer)
    for plain, accented in words.items():
        assert found(index, plain) == found(index, accented) == [plain]


@pytest.mark.parametrize(
    "listed",
    [
        b"the\nwere\n",
        "THE\r\n\r\nWere".encode("utf-8-sig"),
        "the, were".encode("utf-16"),
        b"# no dogs\nthe | not running\nwere",
    ],
)
def test_stop_words_are_left_out_and_keep_their_places(index_of, listed):
    Path("stop.txt").write_bytes(listed)
    index = index_of(TEXTS, stopwords="stop.txt")
    assert found(index, "#counts:the()") == found(index, "#counts:were()") == []
    assert index.extents("#positions:run()")["a"] == [(3, 4)]


def test_further_fields_and_no_text(build):
    Path("a").write_text(
        "<DOC><DOCNO>1</DOCNO><BY_LINE>Knuth</BY_LINE>Art</DOC><DOC><DOCNO>2</DOCNO>Knuth</DOC>"
    )
    [hit] = build("a", fields=["By_Line"], store_text=False).search("by_line:knuth")
    assert (hit.docno, hit.text) == ("1", "")


@pytest.mark.parametrize(
    "priors",
    [
        b"a\t-2.5\nb\t-1\nunknown\t3\n",
        "docno,prior\r\na,-2.5\r\nb,-1\r\n,\r\n".encode("utf-8-sig"),
        b'"a";"-2.5"\r"b";"-1"',
        b"# made today\n\n a   -25e-1 \nb -1",
        "a\t-2.5\t\nb\t-1\t\n".encode("utf-16"),
    ],
)
def test_priors(index_of, priors):
    Path("priors").write_bytes(priors)
    index = index_of(TEXTS, priors={"quality": "priors"})
    assert ranking(index, "#scores:quality()") == [("b", -1), ("a", -2.5), ("c", math.log(1e-10))]
    assert index.counters["documents with quality"] == 2


@pytest.mark.parametrize("line", ["b", "b\thigh", "b\tnan", "b\t1\t2", "b;-1,5", "b,-1,5"])
def test_a_bad_prior_is_named(index_of, line):
    Path("priors").write_text(f"a\t1\n{line}\n")
    with pytest.raises(ArcomemError, match="priors:2: expected a docno or URL, a tab and a number"):
        index_of(TEXTS, priors={"quality": "priors"})


def test_the_command_takes_every_option(cli, tmp_path):
    write_warc(tmp_path / "a.warc", [response(f"http://a.example/{n}", "<i>the x") for n in "12"])
    (tmp_path / "priors").write_text("http://a.example/2\t-1\nhttp://a.example/1\t-2")
    (tmp_path / "anchors").write_text("http://a.example/1\tThe homes")
    (tmp_path / "stop").write_text("the")
    options = (
        "--prior p=priors --anchors anchors --stopwords stop --stemmer none --field i --binned"
    )
    summary = cli("index", "a.warc", "-o", "index", *options.split()).stderr
    assert "2 documents\n  documents with anchor: 1\n  documents with p: 2" in summary
    index = open_index(tmp_path / "index")
    assert [hit.url[-1] for hit in index.search("#scores:p()")] == ["2", "1"]
    assert [hit.url[-1] for hit in index.search("anchor:homes")] == ["1"]
    assert found(index, "home") == found(index, "#counts:the()") == []
    assert len(found(index, "#binned:x()")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a --stemmer frensh", "Did you mean 'french'"),
        ("a --stopwords missing", "missing"),
        ("a --prior p=missing", "missing"),
        ("a --prior a", "expected NAME=FILE"),
        ("a --ranking bm26", "Did you mean 'bm25'"),
        ("a --table t", "either paths or --table"),
        ("missing", "there is no file or folder missing"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(cli, tmp_path, arguments, message):
    (tmp_path / "a").write_text("text")
    assert message in cli("index", *arguments.split(), "-o", "index", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_links_give_the_module_anchor_text_and_pagerank(project):
    pages = {"a": "<a href=c>lighthouses</a>", "b": "<a href=/c#top>keepers</a>", "c": "<p>Welcome"}
    records = [response(f"http://a.example/{name}", page) for name, page in pages.items()]
    write_warc(Path("a.warc"), records)
    project.configure(
        process("links", "ExtractLinks", output="links"),
        process("anchors", "AnchorText", "hdfs", ["links"], output="anchors"),
        process("pagerank", "PageRank", "local", ["links"], output="ranks"),
        process("index", "Index", after=["anchors", "pagerank"], output="index"),
    )
    project.run(inputs=["a.warc"])
    index = open_index("index")
    for query in "anchor:lighthouse", "anchor:keeper":
        assert [hit.text.strip() for hit in index.search(query)] == ["Welcome"]
    ranks = {url: math.log(value["pagerank"]) for url, value in project.pairs("ranks")}
    assert {hit.url: hit.score for hit in index.search("#scores:pagerank()")} == ranks


def test_a_users_ranking_function_is_binned_and_edits_to_it_show(index_of, engine):
    texts = {"once": "x y y y", "twice": "x x", "thrice": "x x x y y y y y y y y y"}
    index_of(texts)
    for formula, expected in [
        ("p.count", {"thrice": 6, "twice": 4, "once": 2}),
        ("p.count / p.length", {"twice": 2, "once": 0.5, "thrice": 0.5}),
    ]:
        Path("mine.py").write_text(
            "class Mine:\n"
            "    def __init__(self, scale): self.scale = int(scale)\n"
            f"    def score(self, p): return self.scale * {formula}\n"
        )
        options = IndexOptions(binned="mine.Mine:scale=2")
        build_index("texts.jsonl", "index", options, engine, "job")
        assert ranking(open_index("index"), "x") == [*expected.items()]
