import math

import pytest

from arcomem import ArcomemError
from arcomem.retrieval.evaluation import CountOperator, ExtentOperator, ScoreOperator
from tests.evaluation.corpora import Corpus


class Total(CountOperator):
    def count(self, document, extents, count):
        return len(extents) + float(self.parameters["times"]) * count


class Followed(ExtentOperator):
    def extents(self, document, first, second):
        return [(begin, end + 1) for begin, end in reversed(first) if (end, end + 1) in second]


class Dirichlet(ScoreOperator):
    def setup(self):
        self.background = self.statistics[0].cf / self.collection.tokens

    def score(self, document, count):
        return math.log((count + 1500 * self.background) / (document.length + 1500))


class Larger(ScoreOperator):
    def score(self, document, *scores):
        return max(scores)


class Negative(CountOperator):
    def count(self, document, extents):
        return -1


class Outside(ExtentOperator):
    def extents(self, document, extents):
        return [(0, document.length + 1)]


class Broken(ScoreOperator):
    def score(self, document, extents):
        return 1 / 0


def use(name):
    return f"#feature:class={__name__}.{name}"


@pytest.fixture(scope="module")
def index(tmp_path_factory, engine):
    return Corpus(12, 300, 8, 60).open(tmp_path_factory.mktemp("custom"), engine)


BM25 = "#feature:bm25(#counts:w1()) #feature:bm25(#counts:w2())"


@pytest.mark.parametrize(
    ("custom", "built_in"),
    [
        (f"{use('Total')}:times=3(#positions:w1() #counts:w2())", "#synonym:1=3(w1 w2)"),
        (f"{use('Followed')}(w1 w2)", "#1(w1 w2)"),
        (f"#uw8({use('Followed')}(w1 w2) w0)", "#uw8(#1(w1 w2) w0)"),
        (f"#inside({use('Followed')}(w0 w0) #extents:h1())", "#inside(#1(w0 w0) #extents:h1())"),
        (f"#combine({use('Dirichlet')}(#counts:w3()) w4)", "#combine(w3 w4)"),
        (f"{use('Larger')}({BM25})", f"#max({BM25})"),
    ],
    ids=["counts", "extents", "in a window", "in a field", "scores", "of scores"],
)
def test_a_custom_operator_can_do_what_a_built_in_one_does(index, custom, built_in):
    ours, theirs = ({h.docno: h.score for h in index.search(q, 999)} for q in (custom, built_in))
    assert len(theirs) > 5
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Negative", "not negative"), ("Outside", "not within"), ("Broken", "ZeroDivisionError")],
)
def test_a_faulty_operator_is_named_with_the_document(index, name, cause):
    with pytest.raises(ArcomemError, match=rf"{name} failed on \d+: .*{cause}"):
        index.search(f"{use(name)}(#positions:w1())")
