"""What every engine must do. A cluster takes seconds to start a job, so tests share jobs."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from arcomem import storage
from arcomem.common.code import load_class
from arcomem.engines import Job, JvmArgs, create_engine

CLUSTERS = [pytest.param(name, marks=pytest.mark.cluster) for name in ("hadoop", "spark", "drmaa")]
USERS_CODE = """
import os, signal, time
from dataclasses import dataclass
from pathlib import Path

from arcomem import storage
from arcomem.engines import watch
from helpers.text import shout

print("printed on import")

@dataclass
class Greet:
    text: str = ""

    def __call__(self):
        print("printed by a task")
        os.system("echo printed by its child")
        return Greet(shout(Path(__file__).with_name("greeting.txt").read_text()))

@dataclass
class Write:
    location: str

    def __call__(self):
        time.sleep(0.5)
        with storage.staged_file(self.location) as path:
            path.write_text("written")

@dataclass
class Fragile:
    fault: str

    def __call__(self):
        for record in range(3):
            try:
                with watch.Record(str(record)):
                    if record == 1:
                        time.sleep(600 * (self.fault == "hang"))
                        os.kill(os.getpid(), signal.SIGSEGV)
            except watch.FatalRecord as error:
                return record, str(error)

class Faulty:
    def __call__(self):
        return {}["no such key"]
"""
SLEEPING_JOB = """
import os, sys, time
from pathlib import Path
from arcomem.engines import Job, create_engine

def sleep(folder=Path.cwd()):
    (folder / f"{os.getpid()}.pid").touch()
    time.sleep(600)

with create_engine(sys.argv[1], 2) as engine:
    engine.results(Job("sleep", [sleep]))
"""


@pytest.fixture(scope="module", params=["local", *CLUSTERS])
def engine(request):
    with create_engine(request.param, 2) as engine:
        engine.check()
        yield engine


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a user's code")
    (folder / "users_tasks.py").write_text(USERS_CODE)
    (folder / "greeting.txt").write_text("hello")
    (folder / "helpers").mkdir()
    (folder / "helpers/text.py").write_text("shout = str.upper")
    return folder


@pytest.fixture(scope="module")
def task(folder):
    return lambda name, *arguments: load_class(f"users_tasks.{name}", [folder])(*arguments)


@pytest.fixture(scope="module")
def scratch(engine, tmp_path_factory):
    scratch = engine.scratch(tmp_path_factory.mktemp("scratch: 100%"))
    yield scratch
    storage.remove(scratch)


@pytest.fixture(scope="module")
def values(engine, folder, task, scratch):
    written = storage.join(scratch, "written")
    tasks = {
        "greet": task("Greet"),
        "crash": task("Fragile", "crash"),
        "hang": task("Fragile", "hang"),
        **{number: partial(pow, number, 2) for number in range(5)},
        "write": task("Write", written),
    }
    then = {f"read {number}": partial(storage.read_bytes, written) for number in range(3)}
    jvm = JvmArgs.parse("-Dmapreduce.task.timeout=4000")
    job = Job("it's a ${job}", [*tasks.values()], [*then.values()], jvm, [folder])
    return dict(zip(tasks | then, engine.results(job), strict=True))


def test_each_value_comes_back_in_its_place(values):
    assert [values[number] for number in range(5)] == [0, 1, 4, 9, 16]


def test_users_code_runs_with_its_packages_and_files_and_may_print(values):
    assert repr(values["greet"]) == "Greet(text='HELLO')"


def test_later_tasks_read_what_earlier_ones_left_in_scratch(values, scratch):
    assert [values[f"read {number}"] for number in range(3)] == [b"written"] * 3
    assert storage.read_bytes(storage.join(scratch, "written")) == b"written"


def test_a_crash_or_a_hang_costs_one_record(values):
    assert values["crash"] == (1, "the worker died: Segmentation fault")
    assert values["hang"] == (1, "no progress in 4 s")


def test_a_failure_brings_its_traceback_and_stops_only_the_later_tasks(
    engine, folder, task, tmp_path
):
    tasks = [task("Faulty"), partial(os._exit, 3), partial(pow, 2, 3)]
    job = Job("failing", tasks, [(tmp_path / "ran").touch], folders=[folder])
    faulty, dying, sound = sorted(engine.run(job))
    assert 'return {}["no such key"]' in faulty.error and "users_tasks.py" in faulty.error
    assert faulty.error.endswith("KeyError: 'no such key'")
    assert "exit status 3" in dying.error
    assert sound == (2, 8, None)
    assert not (tmp_path / "ran").exists()


def test_a_job_without_tasks_has_no_values(engine):
    assert engine.results(Job("empty", [])) == []


def test_scratch_mirrors_the_local_folders(engine, tmp_path):
    assert engine.scratch(tmp_path / "a/b") == storage.join(engine.scratch(tmp_path), "a/b")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_tasks_end_with_their_engine(engine, ending, tmp_path):
    command = [sys.executable, "-P", "-c", SLEEPING_JOB, engine.name]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed_ctrl_c) as driver:
        wait_until(lambda: any(tmp_path.glob("*.pid")) or driver.poll() is not None)
        driver.send_signal(ending)
    (started,) = tmp_path.glob("*.pid")
    wait_until(lambda: not is_running(started.stem))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", pid], capture_output=True).stdout
    return state.strip() not in (b"", b"Z")


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
