import random

import numpy as np
import pytest

from arcomem import open_index
from arcomem.retrieval.tree import DEFAULT, Node, leaf
from tests.evaluation import naive
from tests.evaluation.corpora import Corpus, Trees, random_sum

EVERY = 10**6
SOME_DOCNOS = frozenset(map(str, range(0, 20_000, 7)))
SEGMENTS = {"split_bytes": 100_000, "segment_positions": 100_000}


def assert_naive(hits, tree, corpus, k):
    expected = naive.scores_of(tree, corpus.texts)
    best = sorted(expected.values(), reverse=True)[:k]
    np.testing.assert_allclose(hits.scores, best, 1e-9, 1e-9, err_msg=str(tree))
    own = [expected[int(docno)] for docno in hits.docnos]
    np.testing.assert_allclose(hits.scores, own, 1e-9, 1e-9, err_msg=str(tree))
    ranked = list(zip(-hits.scores, hits.numbers, strict=True))
    assert ranked == sorted(set(ranked)), tree


def ranking(hits, k=None):
    return list(zip(hits.numbers[:k].tolist(), hits.scores[:k].tolist(), strict=True))


def exhaustive(tree):
    """The same scores, from an operator that is evaluated without pruning."""
    return Node("max", {}, (tree,))


@pytest.fixture(scope="module", params=[(1, 1, 3, 9), (2, 150, 5, 200), (3, 400, 40, 90)], ids=str)
def small(request, tmp_path_factory, engine):
    corpus = Corpus(*request.param)
    return corpus, corpus.open(tmp_path_factory.mktemp("small"), engine)


@pytest.fixture(scope="module")
def corpus():
    return Corpus(4, 20_000, 3000, 300)


@pytest.fixture(scope="module")
def large(corpus, tmp_path_factory, engine):
    return corpus.open(tmp_path_factory.mktemp("large"), engine)


def test_random_trees_agree_with_a_naive_evaluator(small):
    corpus, index = small
    rng = random.Random(5)
    for _ in range(150):
        tree, k = Trees(rng, corpus).scores(rng.randrange(3)), rng.choice([3, EVERY])
        assert_naive(index.search(tree, k), tree, corpus, k)


def test_random_extents_agree_with_a_naive_evaluator(small):
    corpus, index = small
    rng = random.Random(6)
    for _ in range(150):
        tree = Trees(rng, corpus).extents(3)
        found = {str(n): naive.extents(tree, text) for n, text in enumerate(corpus.texts)}
        expected = {n: [extent[:2] for extent in own] for n, own in found.items() if own}
        assert index.extents(str(tree)) == expected, tree


def test_random_sums_agree_with_a_naive_evaluator(small):
    corpus, index = small
    rng = random.Random(7)
    for _ in range(200):
        tree, k = random_sum(rng, corpus), rng.choice([1, 3, 20, EVERY])
        assert_naive(index.search(tree, k), tree, corpus, k)


def assert_pruning_is_safe(index, tree, rng):
    docnos = rng.choice([None, None, None, SOME_DOCNOS])
    whole = index.search(tree, EVERY, docnos=docnos)
    for k in (1, 10, 1000):
        assert ranking(index.search(tree, k, docnos=docnos)) == ranking(whole, k), (k, str(tree))
    reference = index.search(exhaustive(tree), EVERY, docnos=docnos)
    ours, theirs = whole.numbers.argsort(), reference.numbers.argsort()
    np.testing.assert_array_equal(whole.numbers[ours], reference.numbers[theirs], str(tree))
    np.testing.assert_allclose(whole.scores[ours], reference.scores[theirs], 1e-9, 1e-9)


def test_pruning_changes_no_result(corpus, large):
    rng = random.Random(8)
    for _ in range(120):
        assert_pruning_is_safe(large, random_sum(rng, corpus), rng)


def test_pruning_allows_for_large_parts_that_cancel(large):
    """With hardly any smoothing, a document of just one word scores about 0 for it."""
    scorer = {DEFAULT: "dirichlet", "mu": 1e-9}
    for number in range(20, 120):
        rare, common = (Node("feature", scorer, (leaf("counts", f"w{n}"),)) for n in (number, 0))
        parts = Node("scale", {"weight": 1e9}, (rare,)), Node("scale", {"weight": 1e-9}, (common,))
        tree = Node("combine", {}, parts)
        assert ranking(large.search(tree, 1)) == ranking(large.search(tree, EVERY), 1)


def test_scoring_every_posting_gives_what_pruning_does(corpus, large):
    """Words that are nowhere add nothing under BM25, but so many are not worth pruning."""
    rng, nowhere = random.Random(12), " ".join(f"absent{number}" for number in range(60))
    for _ in range(100):
        words = " ".join(corpus.word(rng) for _ in range(3))
        options = {"k": rng.choice([1, 10, 1000]), "docnos": rng.choice([None, SOME_DOCNOS])}
        pruned = large.search(words, scorer="bm25", **options)
        assert ranking(large.search(f"{words} {nowhere}", scorer="bm25", **options)) == ranking(
            pruned
        )


@pytest.mark.parametrize("scorer", ["bm25", "dirichlet:mu=100"])
def test_binned_search_agrees_with_exhaustive_scoring(corpus, scorer, tmp_path, engine):
    index, rng = corpus.open(tmp_path, engine, binned=scorer, **SEGMENTS), random.Random(9)
    for _ in range(60):
        words = [corpus.word(rng) for _ in range(rng.randrange(1, 6))]
        tree = Node("combine", {}, tuple(leaf("binned", word) for word in words))
        assert_pruning_is_safe(index, tree, rng)
        assert ranking(index.search(" ".join(words))) == ranking(index.search(tree))

    binned, exact = (index.search("w7", EVERY, scorer=each) for each in (None, scorer))
    errors = binned.scores[binned.numbers.argsort()] - exact.scores[exact.numbers.argsort()]
    assert np.ptp(errors) < 0.1 < np.ptp(exact.scores)  # They may differ by a constant.


def test_several_indexes_and_segments_search_as_one(corpus, large, tmp_path, engine):
    parts = [range(1), range(1, 70), range(70, 20_000)]
    paths = [corpus.build(tmp_path / str(p.start), engine, p, **SEGMENTS) for p in parts]
    assert len(list((paths[-1] / "segments").iterdir())) > 1
    several, rng = open_index(paths), random.Random(10)
    for turn in range(200):
        tree = random_sum(rng, corpus) if turn % 4 else Trees(rng, corpus).scores(2)
        k = rng.choice([1, 10, 1000])
        assert ranking(several.search(tree, k)) == ranking(large.search(tree, k)), str(tree)


def test_a_batch_gives_what_its_queries_give_alone(corpus, large):
    rng = random.Random(11)
    texts = [" ".join(corpus.word(rng) for _ in range(rng.randrange(1, 6))) for _ in range(80)]
    queries = dict(enumerate(texts + [f'"{text}"' for text in texts]))
    for options in ({}, {"scorer": "bm25"}, {"model": "sdm"}):
        for name, hits in large.batch_search(queries, 20, **options).items():
            assert ranking(hits) == ranking(large.search(queries[name], 20, **options))
