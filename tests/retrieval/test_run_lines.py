import numpy as np
import pytest

from arcomem import open_index
from arcomem.retrieval.hits import Hits
from arcomem.retrieval.trec.lines import RunFormat


@pytest.fixture(scope="module")
def lines(build):
    collection = open_index(build({"my file\xa0é": "a", "b" * 300: "b"})).collection

    def lines(numbers, scores):
        hits = Hits(collection, np.array(numbers, np.int64), np.array(scores, float))
        return str(RunFormat(collection, "my run").lines("7", hits), "utf-8").splitlines()

    return lines


def test_a_name_with_spaces_stays_one_column(lines):
    assert lines([0], [-1.5]) == ["7 Q0 my%20file%C2%A0é 1 -1.50000000 my%20run"]
    assert lines([], []) == []


def test_numbers_are_written_as_python_writes_them(lines):
    rng = np.random.default_rng(1)
    scores = [*rng.normal(size=2000) * 10.0 ** rng.integers(-9, 17, 2000), 0, 9.999999999, -np.inf]
    assert lines([1] * len(scores), scores) == [
        f"7 Q0 {'b' * 300} {rank} {score:.8f} my%20run" for rank, score in enumerate(scores, 1)
    ]


def test_a_huge_score_can_be_read_back(lines):
    (line,) = lines([1], [-1.25e300])
    assert float(line.split()[4]) == pytest.approx(-1.25e300)
