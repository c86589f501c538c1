"""A run in the same folder redoes what failed or changed, and nothing else."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from arcomem.check import check
from arcomem.common.errors import ArcomemError
from arcomem.storage.lock import locked
from arcomem.tupleflow import Input, Job, JobFailed, Output, run_job, step

COUNTS = [["a", "1"], ["cat", "2"], ["dog", "1"], ["the", "2"]]
EVERYTHING = {"stage_1": 1, "stage_2": 4, "stage_3": 1}


@pytest.fixture
def run(example, engine, tmp_path):
    """Runs the example, which has already been run once."""

    def again(**properties):
        return run_job(Job.from_file(example, properties), engine, tmp_path / "tmp")

    assert again().ran == EVERYTHING
    return again


def test_nothing_changed(run):
    result = run()
    assert (result.ran, result.reused, result.counters) == ({}, EVERYTHING, {"files": 3})


def test_no_stale_result_survives_a_change_of_input(run, rows, tmp_path):
    (tmp_path / "texts" / "b.txt").write_text("the pig")  # the same size as before
    run()
    assert rows("counts.tsv") == [["a", "1"], ["cat", "2"], ["pig", "1"], ["the", "2"]]
    (tmp_path / "texts" / "a.txt").unlink()
    (tmp_path / "texts" / "b.txt").unlink()
    (tmp_path / "texts" / "d.txt").write_text("a")
    run()
    assert rows("counts.tsv") == [["a", "2"], ["cat", "1"]]


def test_changed_code_redoes_its_stage_and_those_after(run, edit, rows, tmp_path):
    edit(tmp_path / "wordcount.py", "yield WordCount(word, 1)", "yield WordCount(word, 10)")
    assert run().ran == {"stage_2": 4, "stage_3": 1}
    assert rows("counts.tsv")[0] == ["a", "10"]


def test_a_class_that_a_step_uses_is_part_of_its_code(run, edit, rows, tmp_path):
    steps = tmp_path / "wordcount.py"
    edit(steps, "WordCount(word, 1)", "WordCount(word, Outer.weight)")
    helpers = "class Inner:\n    weight = 2\nclass Outer(Inner):\n    pass\n"
    steps.write_text(steps.read_text() + helpers)
    run()
    edit(steps, "weight = 2", "weight = 3")
    assert run().ran == {"stage_2": 4, "stage_3": 1}
    assert rows("counts.tsv")[0] == ["a", "3"]


def test_changed_parameter(run, rows):
    assert run(output="other.tsv").ran == {"stage_3": 1}
    assert rows("other.tsv") == COUNTS


def test_fewer_instances_leave_no_marks_of_the_others(run, rows, tmp_path):
    own = tmp_path / "tmp" / "jobs" / "stage_2" / "7"
    own.write_text("the user's own file")
    run(hashCount="2")
    marks = sorted(path.name for path in own.parent.iterdir())
    assert marks == ["0", "0.complete", "1", "1.complete", "7"]
    assert rows("counts.tsv") == COUNTS


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("other")])
def test_lost_or_altered_output_is_made_again(harm, run, rows, tmp_path):
    harm(tmp_path / "counts.tsv")
    assert run().ran == {"stage_3": 1}
    assert rows("counts.tsv") == COUNTS


def test_lost_tuples_are_made_again(run, tmp_path):
    shutil.rmtree(tmp_path / "tmp" / "tuples" / "stage_2" / "1")
    assert run().ran == {"stage_2": 1, "stage_3": 1}


def test_rotten_tuples_are_noticed_and_made_again(run, rows, tmp_path):
    path = max(tmp_path.glob("tmp/tuples/stage_2/*/*.run"), key=os.path.getsize)
    data, status = bytearray(path.read_bytes()), path.stat()
    data[-30] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert f"{path} is damaged" in "".join(finding.text for finding in check(tmp_path / "tmp"))
    assert run(output="other.tsv").ran == {"stage_2": 1, "stage_3": 1}
    assert rows("other.tsv") == COUNTS
    assert all(finding.is_sound for finding in check(tmp_path / "tmp"))


def test_a_damaged_mark_is_never_trusted(run, edit, tmp_path):
    marks = [
        path for path in tmp_path.glob("tmp/jobs/stage_2/*.*") if '"files"' in path.read_text()
    ]
    edit(marks[0], '"files": ', '"files": 1')
    assert run().counters == {"files": 3}
    marks[0].write_bytes(marks[0].read_bytes()[:40] + b"\xff")
    assert run().ran == {"stage_2": 1, "stage_3": 1}


def test_a_failure_keeps_the_earlier_output_but_not_its_mark(run, rows, tmp_path):
    (tmp_path / "texts" / "b.txt").write_bytes(b"\xff")
    with pytest.raises(JobFailed, match="1 failed and 1 could not start"):
        run()
    assert rows("counts.tsv") == COUNTS
    assert not list(tmp_path.glob("tmp/jobs/stage_3/*.complete"))


def test_two_runs_cannot_share_a_folder(run, tmp_path):
    with (
        locked(tmp_path / "tmp" / "tupleflow.lock", ""),
        pytest.raises(ArcomemError, match="in use"),
    ):
        run()


def test_self_contained_stage_redoes_only_instances_whose_input_changed(job_with, engine, tmp_path):
    steps = """
    class Look(StandardStep):
        input_type = output_type = Item
        self_contained = True
        def process(self, item):
            self.reads(path := Path(__file__).with_name(f"{item.n}.txt"))
            yield item.n, path.read_text()
    """

    def run(files):
        job = job_with(steps)
        job.stage("list", step("mine.Numbers", upto=files), Output("x"))
        job.stage("look", Input("x"), "mine.Look", Output("y"))
        job.stage("write", Input("y"), step("TextWriter", filename="out"))
        job.connect(
            "list", "look", "x", "mine.Item", assignment="each", hash="+n", hash_count=files
        )
        job.connect("look", "write", "y", "mine.Item")
        return run_job(job, engine, tmp_path / "tmp").ran

    for n in range(4):
        (tmp_path / f"{n}.txt").write_text("old")
    assert run(3)["look"] == 3
    assert run(4) == {"list": 1, "look": 1, "write": 1}
    (tmp_path / "1.txt").write_text("newer")
    assert run(4) == {"look": 1, "write": 1}
    assert (tmp_path / "out").read_text() == "0\told\n1\tnewer\n2\told\n3\told\n"


def test_a_killed_run_shows_no_partial_result_and_resumes(example, engine, rows, tmp_path):
    command = [sys.executable, "-m", "arcomem", "tupleflow", "local", example, tmp_path / "tmp"]
    chance = random.Random(4)
    for marks_before_the_kill in range(1, 7):
        shutil.rmtree(tmp_path / "tmp", ignore_errors=True)
        (tmp_path / "counts.tsv").unlink(missing_ok=True)
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            while process.poll() is None:
                if len(list(tmp_path.glob("tmp/jobs/*/*.complete"))) >= marks_before_the_kill:
                    time.sleep(chance.random() / 200)
                    process.kill()
                time.sleep(0.002)
            process.communicate()  # ends when the workers, which share its stderr, have gone
        assert not (tmp_path / "counts.tsv").exists() or rows("counts.tsv") == COUNTS
        assert run_job(Job.from_file(example), engine, tmp_path / "tmp").counters == {"files": 3}
        assert rows("counts.tsv") == COUNTS
