"""The wiki's word count against `collections.Counter`, on every engine."""

import re
from collections import Counter
from pydoc_data.topics import topics

import pytest

ENGINES = [
    "local",
    *(pytest.param(name, marks=pytest.mark.cluster) for name in ("hadoop", "spark", "drmaa")),
]


def write_texts(folder, clean=str):
    """Chapters of Python's language reference."""
    for old in folder.iterdir():
        old.unlink()
    texts = {name: clean(topics[name]) for name in sorted(topics)[::5]}
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return list(texts.values())


@pytest.mark.parametrize("executor", ENGINES)
def test_users_steps(executor, example, cli, rows, tmp_path):
    texts = write_texts(tmp_path / "texts")
    summary = cli("tupleflow", executor, example, "tmp", "--workers=2").stderr
    expected = Counter(word for text in texts for word in text.split())
    assert rows("counts.tsv") == [[word, str(n)] for word, n in sorted(expected.items())]
    assert re.search(rf"files +{len(texts)}\n", summary)
    marks = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("tmp/jobs/*/*.*"))
    instances = ["stage_1/0", *(f"stage_2/{n}" for n in range(4)), "stage_3/0"]
    assert marks == [f"tmp/jobs/{instance}.complete" for instance in instances]


@pytest.mark.parametrize("executor", ENGINES)
def test_stock_steps(executor, example, cli, rows, tmp_path):
    def plain_words(text):  # on which the tokenizer and str.split agree
        return " ".join(re.findall(r"\b[a-z]{1,30}\b", text.lower()))

    texts = write_texts(tmp_path / "texts", plain_words)
    cli("tupleflow", executor, example.with_name("stock.xml"), "tmp", "--workers=2")
    counts = Counter(word for text in texts for word in text.split())
    documents = Counter(word for text in texts for word in set(text.split()))
    expected = [[word, str(n), str(documents[word])] for word, n in sorted(counts.items())]
    assert rows("counts.tsv") == expected


@pytest.mark.parametrize("executor", ENGINES)
def test_only_the_mended_stage_runs_again(executor, example, cli, edit, rows, tmp_path):
    steps, fault = tmp_path / "wordcount.py", 'print("adding up"); self.total += 1 / 0'
    edit(steps, "self.total += counted.count", fault)
    failure = cli("tupleflow", executor, example, "tmp", "--workers=2", status=1).stderr
    marks = tmp_path / "tmp" / "jobs" / "stage_3"
    for report in failure, (marks / "0.error").read_text():
        assert "ReduceCounts (line 58) failed on WordCount(word='a', count=1)" in report
        assert "ZeroDivisionError" in report
        assert "wordcount.py" in report
    assert "adding up" in (tmp_path / "tmp" / "stderr" / "stage_3.0").read_text()
    assert not (marks / "0.complete").exists()
    assert not (tmp_path / "counts.tsv").exists()

    edit(steps, fault, "self.total += counted.count")
    summary = cli("tupleflow", executor, example, "tmp", "--workers=2").stderr
    assert re.findall(r"stage_\d +(\d) +(\d)", summary) == [("0", "1"), ("0", "4"), ("1", "0")]
    assert rows("counts.tsv") == [["a", "1"], ["cat", "2"], ["dog", "1"], ["the", "2"]]
    assert sorted(path.name for path in marks.iterdir()) == ["0", "0.complete"]


def test_dry_run_prints_the_graph_and_writes_nothing(example, cli, tmp_path):
    before = set(tmp_path.rglob("*"))
    graph = cli("tupleflow", "hadoop", example, "tmp", "--dry-run", "-p", "hashCount=7").stdout
    assert "stage_2 (7 instances)\n  input filenames <- stage_1: FileName by '+filename'" in graph
    assert set(tmp_path.rglob("*")) == before


def test_a_faulty_job_does_no_work(example, cli, edit, tmp_path):
    edit(example, "wordcount.ReduceCounts", "wordcount.ReduceCount")
    error = cli("tupleflow", "local", example, "tmp", status=2).stderr
    assert "wordcount.xml:58: module 'wordcount' has no class 'ReduceCount'. Did you" in error
    assert not (tmp_path / "tmp").exists()
