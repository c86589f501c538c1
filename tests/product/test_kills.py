"""A run is stopped at a random moment. ARCOMEM_KILLS sets how many times; the default is few."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import arcomem
from arcomem.check import check
from tests.conftest import ROOT
from tests.projects import Project, process
from tests.warcs import response, write_warc

MODULES = """
class Words(StandardProcess):
    def mapper(self, resource):
        self.increment_counter("pages")
        self.triple_store.add(URIRef(resource.url), URIRef("urn:title"), resource.title)
        for word in resource.text.split():
            yield word, 1

    def reducer(self, key, values):
        yield key, sum(values)

class Rows(StandardProcess):
    def mapper(self, resource):
        yield resource.url, {"page:size": resource.size}

class Sizes(HBaseProcess):
    def mapper(self, row_key, columns):
        yield row_key, int(columns["page:size"])

class Stall(StandardProcess):
    def mapper(self, resource):
        import subprocess
        child = subprocess.Popen(["sleep", "600"])
        for pid in (child.pid, os.getpid()):
            open(f"pid-{pid}", "w")
        time.sleep(600)
"""
REPLACE = {"forceOverwrite": "true"}
JOB = {"job": ROOT / "examples/wordcount/stock.xml", "input": "text", "output": "counted.txt"}


def start(project, *arguments):
    command = [sys.executable, "-m", "arcomem", "run", "-c", "conf.xml", *arguments]
    environment = os.environ | {"ARCOMEM_WORKSPACE": str(project.workspace)}
    return subprocess.Popen(
        command,
        cwd=project.folder,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` has it ignored
    )


def finish(run, status=0):
    errors = run.communicate()[1]
    assert run.returncode == status, errors
    return errors


def results(project):
    hits = arcomem.open_index(project.folder / "index").search("w1 w20 w300", k=50)
    return {
        "words": sorted(project.pairs("words")),
        "sizes": project.pairs("sizes"),
        "triples": project.select("SELECT * { ?page <urn:title> ?title }"),
        "hits": [(hit.docno, hit.score) for hit in hits],
        "job": (project.folder / "counted.txt").read_text(),
    }


def counters(project):
    from arcomem.runner.journal import latest_record
    from arcomem.storage.workspace import Workspace

    record = latest_record(Workspace(project.workspace))
    return [(each.totals.records, each.totals.counters) for each in record.processes]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """A project after a run on one archive, and what a run on all three makes of it."""
    rng, root = random.Random(0), tmp_path_factory.mktemp("kills")

    def text():
        return " ".join(f"w{int(rng.paretovariate(0.4))}" for _ in range(300))

    for name in "abc":
        pages = [
            response(f"http://{name}.example/{n}", f"<title>{n}</title>{text()}")
            for n in range(400)
        ]
        write_warc(root / f"crawl/{name}.warc.gz", pages)
    project = Project(root / "project")
    (project.folder / "text").mkdir(parents=True)
    (project.folder / "text/a.txt").write_text(text())
    project.code(MODULES)
    job = {key: project.folder / value for key, value in JOB.items()}
    project.configure(
        process("words", "mine.Words", output="words", **REPLACE),
        process("rows", "mine.Rows", output="table:rows", **REPLACE),
        process("sizes", "mine.Sizes", "hbase", ["rows"], table="rows", output="sizes", **REPLACE),
        process("index", "Index", output="index", **REPLACE),
        process("job", "TupleFlowJob", "local", options=job),
    )
    finish(start(project, "--input", root / "crawl/a.warc.gz"))
    old = results(project)
    (project.folder / "text/b.txt").write_text(text())
    shutil.copytree(project.folder, root / "before")
    started = time.monotonic()
    finish(start(project, "--input", root / "crawl"))
    return project, root, time.monotonic() - started, old, results(project), counters(project)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARCOMEM_KILLS", 5))))
def test_a_killed_run_leaves_whole_results_and_resumes_to_the_same_end(stage, seed):
    project, root, seconds, old, new, counted = stage
    shutil.rmtree(project.folder)
    shutil.copytree(root / "before", project.folder)
    run = start(project, "--input", root / "crawl")
    time.sleep(random.Random(seed).uniform(0.05, 1) * seconds)
    run.kill()
    run.communicate()  # returns when the workers, which share its stderr, have gone too
    for name, found in results(project).items():
        assert old[name] != new[name]
        assert found in (old[name], new[name]), name
    finish(start(project, "--input", root / "crawl", "--resume"))
    assert results(project) == new
    assert counters(project) == counted
    assert [finding.text for finding in check(project.workspace) if not finding.is_sound] == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_run(project, crawl, cli, how):
    def is_running(pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")

    project.code(MODULES)
    project.configure(process("stall", "mine.Stall"))
    run = start(project, "--input", crawl, "--workers", "2")
    while len(pids := [path.name[4:] for path in Path().glob("pid-*")]) < 4:
        assert run.poll() is None
        time.sleep(0.05)
    run.send_signal(how)
    assert "Traceback" not in finish(run, -9 if how == signal.SIGKILL else 130)
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
    assert "interrupted" in cli("status").stdout
