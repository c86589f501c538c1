"""Containers that are killed, modules that fail, and runs that are resumed."""

import os
import signal
from functools import partial

import pytest

from arcomem.engines import Job, TaskFailed, create_engine
from arcomem.storage.hbase import HBase
from tests.projects import process
from tests.triples.stores import THRIFT, rdf4j_repository

pytestmark = pytest.mark.cluster

MODULES = """
from pathlib import Path

class Pages(StandardProcess):
    def mapper(self, resource):
        self.increment_counter("pages")
        self.triple_store.add(URIRef(resource.url), URIRef("urn:seen"), BNode())
        yield resource.url, 1
        if resource.title == "99":
            self.stumble(Path(self.config["trap"]))

    def reducer(self, url, ones):
        yield url, {"times:seen": str(sum(ones))}

class Killed(Pages):
    def stumble(self, trap):
        if trap.exists():
            trap.unlink()
            os.kill(os.getppid(), 9)  # the program that the cluster started
            time.sleep(600)

class Failing(Pages):
    def stumble(self, trap):
        if trap.exists():
            raise ValueError("the trap is set")
"""


@pytest.fixture
def trap(tmp_path):
    (tmp_path / "trap").touch()
    return tmp_path / "trap"


def configure(project, module, trap, top=""):
    project.code(MODULES)
    places = {"table": project.crawl, "output": f"table:{project.table}"}
    project.configure(process("pages", module, options={"trap": trap}, **places), top=top)


def assert_each_page_counts_once(project, engine, record):
    rows = dict(HBase(THRIFT).scan(project.table))
    urls = [f"http://example.org/{number}" for number in range(project.pages)]
    assert rows == {url.encode(): {b"times:seen": b"1"} for url in urls}
    seen = [line.split(",")[0] for line in project.triples(engine) if ",urn:seen," in line]
    assert sorted(seen) == sorted(urls)
    assert record["pages"]["totals"]["counters"] == {"pages": project.pages}


@pytest.mark.parametrize("engine", ["hadoop", "spark"])
def test_a_killed_task_is_retried_and_nothing_is_lost_or_doubled(project, engine, trap):
    with rdf4j_repository() as store:
        remote = f"<tripleStore><sesameRemote><url>{store.url}</url></sesameRemote></tripleStore>"
        configure(project, "mine.Killed", trap, remote)
        record = project.run_on(engine)
        assert not trap.exists()
        assert_each_page_counts_once(project, engine, record)


@pytest.mark.parametrize("engine", ["hadoop", "spark"])
def test_a_failure_is_traced_and_resume_runs_only_what_is_left(project, engine, trap):
    configure(project, "mine.Failing", trap)
    error = project.run_on(engine, status=1)["pages"]["totals"]["error"]
    assert "http://example.org/99" in error and 'raise ValueError("the trap is set")' in error
    trap.unlink()
    record = project.run_on(engine, "--resume")
    assert 0 < record["pages"]["reused_tasks"] < record["pages"]["tasks"]
    assert_each_page_counts_once(project, engine, record)
    again = project.run_on(engine, "--resume")["pages"]
    assert again["reused_tasks"] == again["tasks"]


def test_grid_engine_retries_a_killed_job_but_not_for_ever(trap):
    def kill_job(unless_sprung):
        if trap.exists() or not unless_sprung:
            trap.unlink(missing_ok=True)
            os.kill(os.getppid(), 9)
            signal.pause()
        return "survived"

    with create_engine("drmaa", 1) as engine:
        assert engine.results(Job("once", [partial(kill_job, True)])) == ["survived"]
        with pytest.raises(TaskFailed, match="the last of 3 to fail"):
            engine.results(Job("always", [partial(kill_job, False)]))
