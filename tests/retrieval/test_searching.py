from datetime import UTC, date, datetime

import pytest

from arcomem import ArcomemError, open_index


@pytest.fixture(scope="module")
def crawl(crawl_path):
    return open_index(crawl_path)


def test_hits_are_a_sequence(small):
    hits = small.search("dog white", k=10**12)
    assert [hit.docno for hit in hits] == hits.docnos
    assert sorted(hits.docnos) == ["d1", "d2", "d3"]
    assert [hit.rank for hit in hits[1:]] == [2, 3]
    assert hits[-1].score == min(hits.scores) < hits[0].score
    assert "chased the cat" in small.document("d2").text
    assert small.document("absent") is None


@pytest.mark.parametrize("options", [{}, {"scorer": "bm25"}, {"model": "sdm"}, {"docnos": ["d2"]}])
def test_a_batch_equals_its_searches(small, options):
    queries = {3: "dog cat", 1: "#uw8(dog cat)", "x": '"white house"', 2: "", 0: "white"}
    batch = small.batch_search(queries, 2, **options)
    assert list(batch) == list(queries)
    for name, query in queries.items():
        assert repr(batch[name]) == repr(small.search(query, 2, **options))


def test_several_indexes_search_as_one(build, texts, small):
    items = list(texts.items())
    paths = [build(dict(items[:2])), build(dict(items[2:]))]
    both = open_index([*paths, paths[0]])
    for query in "dog bank", "#sdm(dog agreed)", "#rm(cat)", "title:cat":
        assert both.search(query).docnos == small.search(query).docnos
        assert both.search(query).scores == pytest.approx(small.search(query).scores)
    assert both.document("d8").text == small.document("d8").text
    with pytest.raises(ArcomemError, match="different stemmers"):
        open_index([paths[0], build(texts, stemmer="none")])


def test_a_binned_index_uses_its_bins_for_plain_words_alone(build, texts, small):
    binned = open_index(build(texts, binned="bm25"))
    assert binned.explain("dog") == "#combine( #binned:dog() )"
    exact = small.search("dog white", scorer="bm25")
    for mode in None, "simple":
        assert binned.search("dog white", mode=mode).scores == pytest.approx(exact.scores, rel=0.01)
    assert repr(binned.search("dog white", scorer="bm25")) == repr(exact)
    assert binned.search('"white house"').docnos == ["d1"]


def test_feedback_adds_the_words_of_the_best_results(build):
    texts = {"a": "kayak paddle paddle oar", "b": "paddle steamer", "c": "the train", "d": "oar"}
    index = open_index(build(texts))
    assert index.search("kayak", model="rm3").docnos[0] == "a"
    assert set(index.search("kayak", model="rm3").docnos) == {"a", "b", "d"}
    assert index.explain("kayak", scorer="bm25", model="rm3:fbTerm=1:fbOrigWeight=0.75") == (
        "#combine( #scale:weight=0.75( #combine( #feature:bm25( #counts:kayak() ) ) ) "
        "#scale:weight=0.25( #feature:bm25( #counts:paddl() ) ) )"
    )
    assert not index.search("zebra", model="rm3")


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"site": "news.example"}, "Blog Storm Storm Storm"),
        ({"site": ["https://WWW.fakenews.example/x", "blog.news.example"]}, "Blog Fake"),
        ({"site": "other.example", "mimetype": "TEXT/*"}, "-"),
        ({"mimetype": "text/plain"}, "-"),
        ({"until": 2021}, "Storm Storm"),
        ({"since": "2021-12", "until": date(2022, 1, 1)}, "Storm Storm"),
        ({"since": "20211231235959", "until": "2022-01-01T00:59:59+01:00"}, "Storm"),
        ({"since": datetime(2024, 3, 1, 12, tzinfo=UTC), "site": "news.example"}, "Blog"),
        ({"docnos": []}, ""),
    ],
)
def test_filters_leave_scores_alone(crawl, filters, titles):
    everything = {hit.docno: hit.score for hit in crawl.search("storm")}
    hits = crawl.search("storm", **filters)
    assert sorted(hit.title or "-" for hit in hits) == titles.split()
    assert all(hit.score == everything[hit.docno] for hit in hits)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "03/04/2020"}, "not a date"),
        ({"until": "2020-13"}, "not a date"),
        ({"since": 2021, "until": 2020}, "range is empty"),
        ({"scorer": "bm52"}, "Did you mean 'bm25'"),
        ({"model": "rm3:fbDocs=0"}, "fbDocs must be"),
        ({"mode": "simpel"}, "Did you mean 'simple'"),
        ({"k": 0}, "1 or more"),
    ],
)
def test_wrong_options(crawl, options, message):
    with pytest.raises(ArcomemError, match=message):
        crawl.search("storm", **options)


def test_identical_captures_fold_into_one_hit(crawl, small):
    first, second = crawl.search("storm", 2, fold=True)
    assert [moment.year for moment in first.dates] == [2020, 2021, 2022]
    assert len(second.dates) == 1
    (later,) = crawl.search("harbour", fold=True, since=2021)
    assert [moment.year for moment in later.dates] == [2021, 2022]
    assert small.search("dog", fold=True).docnos == small.search("dog").docnos


def test_snippets(build):
    filler = " ".join(f"w{n}" for n in range(200))
    text = f"{filler} white rabbit {filler} a &lt;b&gt; White Houses café {filler}"
    index = open_index(build({"d": text, "e": ""}))

    def snippet(query, words, docno="d"):
        return index.highlighter(query).snippet(index.document(docno), words).html()

    assert snippet('"white house" cafe', 13) == (
        "… w197 w198 w199 a &lt;b&gt; <strong>White Houses café</strong> w0 w1 w2 w3 w4 …"
    )
    assert snippet("#filrej(house rabbit)", 11) == (
        "… w196 w197 w198 w199 white <strong>rabbit</strong> w0 w1 w2 w3 w4 …"
    )
    assert snippet("absent", 3) == "w0 w1 w2 …"
    assert snippet("white", 3, "e") == ""
    long = snippet("white", 150)
    assert long.count("<strong>") == 2
    assert 140 < len(long.split()) < 160


@pytest.mark.parametrize("stemmer", ["porter2", "porter", "french", "none"])
def test_every_spelling_that_finds_a_document_is_marked_in_it(build, stemmer):
    text = "Dying skies POSSIBILITY hoping cries O'Brien I.B.M. 3.14 Étés naïve ﬁle 北 rational"
    index = open_index(build({"d": text}, stemmer=stemmer))
    for word in text.split():
        assert index.highlighter(word).mark(text).pieces[1::2] == [word.rstrip(".")]
