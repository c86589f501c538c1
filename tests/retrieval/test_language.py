import math
import random
import re

import pytest

from arcomem import ArcomemError, open_index
from arcomem.retrieval.language.syntax import MAX_DEPTH, MAX_LENGTH, QueryError


def ranking(hits):
    return [(hit.docno, pytest.approx(hit.score, abs=1e-9)) for hit in hits]


def scores(index, query):
    return {hit.docno: hit.score for hit in index.search(query)}


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "#1(white house)",
            "#od1(White HOUSES)",
            "#od:1(white, house)",
            "#ordered:1(white house)",
            "#ordered:width=1( #positions:white() #extents:house:part=postings() )",
            "#dirichlet(#OD1(white @/house/))",
            "#feature:dirichlet(#1(white-house))",
        ],
        ["#uw8(dog cat)", "#uw:8(dog cat)", "#unordered:width=8(#text:dog() cat)"],
        ["#syn(dog cat)", "#synonym({dog cat})", "#syn(<dog cat>)", "#wsyn(1 dog 1.0 cat)"],
        [
            "#inside(dog #field:title())",
            "#inside(dog #any:title)",
            "#1(dog.title)",
            "#1(dog).TITLE",
        ],
        ["#combine(dog cat)", "#weight(3 dog 3 cat)", "#text:dog() cat", "#combine (dog\ncat)"],
        ["dog cat", "The dog, and the cat?", "#counts:dog() #counts:cat()", "dog^1 (cat"],
        ["#scale:0.5(dog)", "#scale:weight=.5(#counts:dog())"],
        ["#prior(rank)", "#prior:rank()", "#scores:rank()"],
        ["#filreq(#band(dog cat) white)", "#require(#all(dog cat) white)"],
        ["#jm:lambda=0.1(dog)", "#feature:linear:lambda=0.1(dog)"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_agree(small, spellings):
    assert small.search(spellings[0])
    for spelling in spellings[1:]:
        assert ranking(small.search(spelling)) == ranking(small.search(spellings[0])), spelling


def test_combine_is_a_mean_only_in_structured_mode(small):
    total = scores(small, "#combine(#counts:dog() #counts:cat())")["d2"]
    assert scores(small, "#combine(dog cat)")["d2"] == pytest.approx(total / 2)
    assert small.search("#combine(dog cat)", mode="explicit")[1].score == pytest.approx(total)


def test_belief_operators_follow_indri(small):
    dog, cat = (math.exp(scores(small, word)["d2"]) for word in ("dog", "cat"))
    expected = {
        "#or(dog cat)": 1 - (1 - dog) * (1 - cat),
        "#max(dog cat)": max(dog, cat),
        "#wsum(3 dog 1 cat)": (3 * dog + cat) / 4,
        "#combine(dog #not(cat))": math.sqrt(dog * (1 - cat)),
        "#combine(dog #prior(rank))": math.sqrt(dog * math.exp(-2)),
    }
    found = {query: math.exp(scores(small, query)["d2"]) for query in expected}
    assert found == pytest.approx(expected)


def test_smoothing_with_a_field(small):
    # The titles have four words in all, and d2's is the one word "dogs".
    expected = math.log((1 + 1500 * 1 / 4) / (1 + 1500))
    assert scores(small, "#combine(dog.(title))") == {"d2": pytest.approx(expected)}


def test_filters_choose_candidates(small):
    assert set(scores(small, "#filter(white cat)")) == {"d2"}
    assert set(scores(small, "#reject(#any(cat puppy) white)")) == {"d1"}


@pytest.mark.parametrize(
    ("query", "docnos"),
    [
        ("numerique", {"d5"}),
        ("NUMÉRIQUE", {"d5"}),
        ("北京", {"d5"}),
        ("大学", {"d5"}),
        ("南京、图书馆", {"d5", "d6"}),
        ("我想找北京大学的资料", {"d5"}),
        ("the puppy", {"d7"}),
        ("to be or not to be", {"d3", "d4"}),
        ('"to be" puppy', {"d4", "d7"}),
        ("“white house”", {"d1"}),
        ('("white house"), or', {"d1"}),
        ('"white house', {"d1", "d2"}),
        ('title:"white house" Title:cats', {"d1", "d3"}),
        ("note:puppy", {"d7"}),
        ("http://example.org/a?b=1#top(2)", {"d7"}),
        ("C#(puppy)", {"d7"}),
        ("#puppy (holiday)", {"d7", "d8"}),
        ("puppy^x [holiday] it's /", {"d7", "d8"}),
        ("", set()),
        ('?! "" \x00 \udcff', set()),
    ],
    ids=lambda value: ascii(value) if isinstance(value, str) else "",
)
def test_plain_text(small, query, docnos):
    assert set(scores(small, query)) == docnos


@pytest.fixture(scope="module")
def stopped(build, texts):
    return open_index(build(texts, stopwords=["of", "in", "the"]))


def test_stopped_words_keep_their_place_in_a_phrase(stopped):
    for query in (
        '"bank of america"',
        "#1(the bank of america)",
        "#weight(9 of 1 #1(bank of america))",
    ):
        assert stopped.search(query).docnos == ["d4"]
    assert not stopped.search('"bank america"')
    assert not stopped.search("#combine(of the)")
    assert stopped.search('"be in the bank of america"').docnos == ["d4"]
    assert not stopped.search('"' + "bank of " * 2000 + '"')


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("#combine»(dog #1(a b)", "never closed"),
        ("#combine(dog)»)", "unexpected ')'"),
        ("#combine(dog »#combien(cat))", "Did you mean '#combine'?"),
        ("#combine(dog #1» cat)", "expected '('"),
        ('#combine(dog »"cat)', "never closed"),
        ("#combine(dog.»titel)", "Did you mean 'title'?"),
        ("#combine»[passage10:5](dog)", "not supported"),
        ("#weight(1 dog »cat 2)", "not 'cat'"),
        ("#weight(1 dog »2)", "nothing after it"),
        ("#1(dog »#combine(cat))", "gives scores, but extents are needed"),
        ("#uw8(»#counts:dog() cat)", "gives counts, but extents are needed"),
        ("#combine(»#uw0(dog cat))", "width must be"),
        ("»#od:1.5(dog cat)", "whole number"),
        ("»#feature:dirichlet:mue=1(dog)", "Did you mean 'mu'?"),
        ("»#bm25:b=2(dog)", "from 0 to 1"),
        ("»#scale:nan(dog)", "not 'nan'"),
        ("»#combine:2=1(dog cat)", "no parameter '2'"),
        ("»#inside(dog)", "takes two arguments, not 1"),
        ("»#prior(rnak)", "Did you mean 'rank'?"),
        ("»#feature:class=absent.Operator(dog)", "no Python module 'absent'"),
    ],
)
def test_errors_point_at_the_column(small, marked, reason):
    with pytest.raises(QueryError, match=f"column {marked.index('»') + 1}: .*{re.escape(reason)}"):
        small.search(marked.replace("»", ""))


def test_an_error_shows_the_place(small):
    with pytest.raises(QueryError) as caught:
        small.search("#combine(\n  dog })")
    assert str(caught.value).splitlines() == [
        "Query error at line 2, column 7: unexpected '}'.",
        "  #combine(   dog })",
        "                  ^",
    ]


def test_limits(small):
    def nested(depth):
        return "#weight(2 " * (depth - 1) + "dog" + " 1 cat)" * (depth - 1)

    assert small.search(small.explain("#1(" * 20 + "dog" + ")" * 20))
    assert small.search(nested(MAX_DEPTH))
    assert small.search("dog cat " * 5000, model="sdm")
    for query, options, message in [
        (nested(MAX_DEPTH + 1), {}, "nest at most"),
        ("#1(" * 100_000, {}, "nest at most"),
        ("#1(dog" + ".title" * 100_000 + ")", {}, "nest at most"),
        ("dog " * (MAX_LENGTH // 4 + 1), {}, "at most 1,000,000 characters"),
        ("dog " * 1000, {"model": "fdm"}, "25,000 word groups"),
    ]:
        with pytest.raises(ArcomemError, match=message):
            small.search(query, **options)


WORDS = ["dog", "cat", "white", "house", "agreed", "the", "zebra", "e-mail", "北京", "dog.title"]
MARKS = [*"\"“”'()[]{}<>:^.,=@/\\?*-\n\t\x00é", " ", " ", " ", "^2", "title:", "1e999", "0.5"]
HEADS = [
    *("#1(", "#uw4(", "#od(", "#syn(", "#wsyn(2 ", "#band(", "#inside(", "#combine(", "#or("),
    *("#weight(0.5 ", "#wsum(1 ", "#not(", "#max(", "#filreq(", "#filrej(", "#filter(", "#sdm("),
    *("#fdm(", "#rm(", "#bm25(", "#scale:-1(", "#counts:dog(", "#prior(rank", "#any:title"),
    *("#feature:", "#binned:dog(", "#combine:0=0(", "#linear:field=title(", "#extents:", "#"),
    *(
        "#counts:term=\udcff(",
        "#positions:term=@/a\x00\x01\x1fb/(",
        "#uw999999999(",
        "#rm:fbTerm=1(",
    ),
]


def test_no_plain_text_fails_and_the_quick_path_agrees_with_the_tree(small):
    rng = random.Random(5)
    for _ in range(1500):
        text = "".join(rng.choices(WORDS + MARKS + ["#x ", " "] * 4, k=rng.randint(1, 9)))
        scorer, model = rng.choice([None, "bm25"]), rng.choice([None, None, "sdm", "fdm"])
        assert_agrees_with_its_tree(small, text, scorer=scorer, model=model)


@pytest.mark.parametrize("form", ['"{}"', "#sdm({})", "#fdm({})"])
def test_the_quick_path_for_windows_agrees_with_the_tree(small, stopped, form):
    rng = random.Random(7)
    for _ in range(150):
        words = rng.choices([*WORDS[:9], "of", "bank", "America", "a"], k=rng.randint(0, 4))
        assert_agrees_with_its_tree(rng.choice([small, stopped]), form.format(" ".join(words)))


def assert_agrees_with_its_tree(index, text, **options):
    quick, tree = index.prepare(text, **options), index.compile(text, **options)
    assert dict(ranking(index.search(quick))) == scores(index, tree), text
    assert index.matches(quick).tolist() == sorted(index.search(tree).numbers), text


def test_any_structured_text_is_refused_with_a_place_or_equals_its_explicit_form(small):
    rng, accepted = random.Random(6), 0

    def fragment(depth):
        if rng.random() < 0.04:
            return rng.choice(MARKS)
        if depth == 0 or rng.random() < 0.4:
            return rng.choice(WORDS) + rng.choice([""] * 9 + [".(title)"])
        children = (fragment(depth - 1) for _ in range(rng.randint(0, 3)))
        return f"{rng.choice(HEADS)}{' '.join(children)})"

    for _ in range(2500):
        query = fragment(3)
        try:
            hits = small.search(query, mode="structured")
        except QueryError as error:
            assert 0 <= error.offset <= len(query), query
            continue
        accepted += 1
        again = small.search(small.explain(query, mode="structured"))
        assert (again.docnos, list(again.scores)) == (hits.docnos, list(hits.scores)), query
    assert accepted > 1000
