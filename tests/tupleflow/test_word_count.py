"""The wiki's word count against `collections.Counter`, on every engine."""

import re
import resource
import shutil
from collections import Counter
from functools import partial
from pydoc_data.topics import topics

import pytest

from tests.conftest import ROOT
from tests.manual import blocks, shell
from tests.projects import process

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


@pytest.mark.parametrize("arguments", [["texts/tmp"], ["texts"], ["tmp", "-poutput=texts/out"]])
def test_a_job_never_reads_its_own_files(arguments, example, cli):
    assert "must lie outside" in cli("tupleflow", "local", example, *arguments, status=2).stderr


def test_a_full_disk_gives_one_error_and_keeps_the_earlier_output(example, cli, rows, tmp_path):
    cli("tupleflow", "local", example, "tmp")
    earlier = rows("counts.tsv")
    (tmp_path / "texts" / "big.txt").write_text("word " * 100_000)
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2**19, 2**19))
    error = cli("tupleflow", "local", example, "tmp", status=1, preexec_fn=full).stderr
    assert error.count("File too large") == 1
    assert "Traceback" not in error
    assert rows("counts.tsv") == earlier
    cli("tupleflow", "local", example, "tmp")
    assert rows("counts.tsv") == [*earlier, ["word", "100000"]]


def test_a_job_file_is_a_process_of_a_configuration(example, project, rows):
    example.write_text(example.read_text().replace("${output}", "${output}/counts.tsv"))
    options = {"job": example.name, "hashCount": 2}
    project.configure(process("count", "TupleFlowJob", "local", options=options, output="out"))
    project.run()
    assert rows("out/counts.tsv") == [["a", "1"], ["cat", "2"], ["dog", "1"], ["the", "2"]]


def test_the_manuals_examples_run(tmp_path, rows):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page = "docs/tupleflow.md"
    shell("".join(blocks(page, "sh")), tmp_path)
    words = [row[:2] for row in rows("counts.tsv")]
    (tmp_path / "counts.tsv").unlink()
    (tmp_path / "manual.py").write_text("\n".join(blocks(page, "python")))
    shell("python manual.py", tmp_path)
    assert sum(int(row[1]) for row in rows("counts.tsv")) == sum(int(n) for _, n in words)


def test_partitions_may_outnumber_the_open_files_allowed(example, cli, rows):
    few = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (100, 100))
    cli("tupleflow", "local", example, "tmp", "-phashCount=110", "--workers=2", preexec_fn=few)
    assert rows("counts.tsv") == [["a", "1"], ["cat", "2"], ["dog", "1"], ["the", "2"]]
