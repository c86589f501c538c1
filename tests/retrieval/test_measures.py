import json
import math

import pytest

from arcomem import ArcomemError
from arcomem.retrieval.trec.measures import evaluate, means
from arcomem.retrieval.trec.runs import read_judgments, read_run

QRELS = "1 0 a 2\n1 0 b 0\n1 0 c 1\n1 0 z 1\n1 0 d -2\n2 0 a 1\n3 0 b 0\n4 0 a 1\n"
RUN = """\
1 Q0 b 1 4.0 x
1 Q0 a 2 3.0 x
1 Q0 d 3 2.0 x
1 Q0 c 4 1.0 x
2 Q0 a 1 1.0 x
2 Q0 b 2 1.0 x
3 Q0 b 1 1.0 x
9 Q0 a 1 1.0 x
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "qrels").write_text(QRELS)
    (tmp_path / "run").write_text(RUN)
    return tmp_path


def test_measures_worked_by_hand(files):
    names = ["MAP", "P@2", "P@10", "recall@2", "MRR", "nDCG", "nDCG@2"]
    values = evaluate(read_run(files / "run"), read_judgments(files / "qrels"), names)
    assert {name: values[name]["1"] for name in names} == pytest.approx(
        {
            "MAP": (1 / 2 + 2 / 4) / 3,
            "P@2": 1 / 2,
            "P@10": 2 / 10,
            "recall@2": 1 / 3,
            "MRR": 1 / 2,
            "nDCG": (2 / math.log2(3) + 1 / math.log2(5)) / (2 + 1 / math.log2(3) + 1 / 2),
            "nDCG@2": (2 / math.log2(3)) / (2 + 1 / math.log2(3)),
        }
    )


def test_ties_and_topics_are_treated_as_trec_eval_treats_them(files):
    run, judgments = read_run(files / "run"), read_judgments(files / "qrels")
    assert evaluate(run, judgments, ["MRR"]) == {"MRR": {"1": 0.5, "2": 0.5, "3": 0}}
    assert means(evaluate(run, judgments, ["MRR"], complete=True)) == {"MRR": 0.25}


def test_runs_side_by_side(cli, files):
    (files / "best").write_text("2 Q0 a 1 1 x\n")
    result = cli("eval", "qrels", "run", "best", "-m", "MRR", "--per-topic")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[0] == ["measure", "topic", "run", "best"]
    assert ["MRR", "1", "0.5000", "-"] in rows
    assert rows[-2:] == [["MRR", "all", "0.3333", "1.0000"], ["topics", "all", "3", "1"]]
    assert "best lacks 3 of the 4 judged topics" in result.stderr
    assert json.loads(cli("eval", "qrels", "best", "--json").stdout)["best"]["MAP"] == 1


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("Q1 Q0 a 1 1 x\n", "share no topic id: the run has Q1"),
        ("1 Q0 DOC-a 1 1 x\n", "share no document id: the run has DOC-a"),
        ("", "share no topic id: the run has none"),
    ],
)
def test_files_that_share_no_ids_are_not_scored(cli, files, run, message):
    (files / "other").write_text(run)
    result = cli("eval", "qrels", "other", status=1)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_run, "1 Q0 a 1 1 x\n\n1 Q0 a 2 0 x\n", "bad:3: topic 1 lists a twice"),
        (read_run, QRELS, "bad:1: expected 'topic Q0"),
        (read_run, "1 Q0 a 1 nan x\n", "bad:1: 'nan' is not a number"),
        (read_judgments, RUN, "bad:1: expected a judgment"),
        (read_judgments, "1 0 a 1\n1 0 a 2\n", "bad:2: a already has another grade"),
        (read_judgments, "1 0 a 1\n1 0 7\n", "bad:2: expected a judgment"),
    ],
)
def test_faults_are_placed(tmp_path, read, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(ArcomemError, match=message):
        read(tmp_path / "bad")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "1  Q0\tcafé 2"),
        ("utf-8-sig", "query-id\tcorpus-id\tscore\r\n\r\n1\tcafé\t2\r\n"),
        ("utf-16", 'Label;Remarks;"Query ID";DOCNO\r\n2.0;"good; long";"1";café\r\n;;;\r\n'),
    ],
)
def test_judgments_as_they_are_saved(tmp_path, encoding, text):
    (tmp_path / "qrels").write_bytes(text.encode(encoding))
    assert read_judgments(tmp_path / "qrels") == {"1": {"café": 2}}
