"""Containers and stores that are killed, modules that fail, and runs that are resumed."""

import os
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
import requests

from arcomem.engines import Job, TaskFailed, create_engine
from arcomem.storage.hbase import HBase
from tests.engines.test_engine_contract import is_running, wait_until
from tests.projects import process
from tests.triples.stores import RDF4J, THRIFT, rdf4j_repository

pytestmark = pytest.mark.cluster

SERVICES = Path(__file__).parents[2] / "cluster/services"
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

class Hanging(Pages):
    def stumble(self, trap):
        if trap.exists():
            trap.write_text(f"{os.getpid()} {os.environ['CONTAINER_ID']}")
            time.sleep(600)

class Scripted(Pages):
    def stumble(self, trap):
        if trap.exists():
            os.system(trap.read_text())
"""


@pytest.fixture
def trap(tmp_path):
    (tmp_path / "trap").touch()
    return tmp_path / "trap"


def configure(project, module, trap, top=""):
    project.code(MODULES)
    places = {"table": project.crawl, "output": f"table:{project.table}", "forceOverwrite": "true"}
    project.configure(process("pages", module, options={"trap": trap}, **places), top=top)


def sesame(store):
    return f"<tripleStore><sesameRemote><url>{store.url}</url></sesameRemote></tripleStore>"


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
        configure(project, "mine.Killed", trap, sesame(store))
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


def test_ctrl_c_kills_the_yarn_application_and_resume_goes_on(project, trap):
    configure(project, "mine.Hanging", trap)
    run = project.start(*project.run_arguments("hadoop"))
    wait_until(lambda: trap.read_text() or run.poll() is not None)
    run.send_signal(signal.SIGINT)
    said = run.communicate(timeout=300)[1]
    assert run.returncode == 130 and said.endswith("interrupted\n"), said
    pid, container = trap.read_text().split()
    application = "_".join(["application", *container.split("_")[1:3]])
    reply = requests.get(f"http://127.0.0.1:8088/ws/v1/cluster/apps/{application}", timeout=60)
    assert reply.json()["app"]["state"] == "KILLED"
    wait_until(lambda: not is_running(pid))
    assert not HBase(THRIFT).exists(project.table)
    trap.unlink()
    record = project.run_on("hadoop", "--resume")
    assert record["pages"]["reused_tasks"] > 0
    assert_each_page_counts_once(project, "hadoop", record)


@pytest.mark.parametrize(("server", "address"), [("thrift", THRIFT), ("rdf4j", RDF4J)])
def test_a_store_that_goes_away_is_named_and_nothing_is_lost(project, tmp_path, server, address):
    trap, hbase = tmp_path / "trap", ["--hbase", THRIFT]
    with rdf4j_repository("NativeStore") as store:
        configure(project, "mine.Scripted", trap, sesame(store))
        earlier = project.run_on("local", *hbase)
        trap.write_text(f"{SERVICES} --here kill {server}")
        try:
            project.command(*project.run_arguments("local"), *hbase, status=1)
        finally:
            subprocess.run([SERVICES, "--here", "restart", server], check=True)
        assert project.said.count(address) == 1 and "Traceback" not in project.said, project.said
        assert_each_page_counts_once(project, "local", earlier)
        trap.unlink()
        resumed = project.run_on("local", *hbase, "--resume")
        assert resumed["pages"]["reused_tasks"] > 0
        assert_each_page_counts_once(project, "local", resumed)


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
