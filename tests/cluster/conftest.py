"""A user's project whose crawl is in HBase, and which nodes can't see."""

import json
import os
import random
import signal
import subprocess
import sys
import uuid
from functools import partial

import pytest

from arcomem import storage
from arcomem.process.pairs import read_pairs
from arcomem.storage.hbase import HBase
from tests.projects import Project
from tests.triples.stores import THRIFT
from tests.warcs import response, write_warc

WORDS = "archive crawl river bridge café stone market winter signal garden 日本 harbour"
PAGES = 120


class ClusterProject(Project):
    """Its commands find it at `self.seen`, where every other process finds an empty folder."""

    pages = PAGES

    def __init__(self, root):
        super().__init__(root / "real")
        self.seen = root / "project"
        self.seen.mkdir()
        name = f"test_{uuid.uuid4().hex}"
        self.crawl, self.table, self.hdfs = f"{name}_crawl", f"{name}_rows", f"hdfs:///tmp/{name}"
        self.folder.mkdir()
        (self.folder / ".venv").symlink_to(sys.prefix)  # nor do nodes have the user's Python

    def start(self, *arguments):
        mounted = 'mount --bind "$1" "$2" && cd "$2" && shift 2 && exec "$@"'
        private = ["unshare", "--mount", "sh", "-c", mounted, "sh", self.folder, self.seen]
        program = [self.seen / ".venv/bin/python", "-P", "-m", "arcomem", *arguments]
        heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # Kernels in their usual place travel with the code, and nodes need not compile them.
        env = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
        return subprocess.Popen(private + program, env=env, preexec_fn=heed_ctrl_c, **pipes)

    def command(self, *arguments, status=0):
        """What the command prints. What it says on stderr is kept as `self.said`."""
        process = self.start(*arguments)
        printed, self.said = process.communicate(timeout=3600)
        assert process.returncode == status, self.said
        return printed

    def run_arguments(self, engine):
        """Those that run the configuration in a workspace named for the engine."""
        hbase = [] if engine == "local" else ["--hbase", THRIFT]
        settings = ["--engine", engine, "--workers", "2", "--workspace", engine, *hbase]
        return ["run", "-c", "conf.xml", *settings]

    def run_on(self, engine, *options, status=0):
        """Gives each process's record."""
        self.command(*self.run_arguments(engine), *options, status=status)
        record = json.loads(self.command("status", "--json", "--workspace", engine))
        return {process["id"]: process for process in record["processes"]}

    def triples(self, engine):
        """All but those that say when, and in which run, the others were written."""
        query = """SELECT ?s ?p ?o { ?s ?p ?o FILTER (?p != prov:generatedAtTime)
            FILTER (!STRSTARTS(STR(?s), "urn:arcomem:run:") && ?p != prov:wasGeneratedBy) }"""
        options = ["-c", "conf.xml", "--workspace", engine, "--format", "csv"]
        return sorted(self.command("sparql", query, *options).splitlines()[1:])

    def output(self, place):
        return sorted(read_pairs(place if storage.is_remote(place) else self.folder / place))


def _page(number):
    chance = random.Random(number)
    words = " ".join(chance.choices(WORDS.split(), range(1, 13), k=chance.randrange(5, 60)))
    return response(
        f"http://example.org/{number}", f"<html><title>{number}</title><p>{words} w{number}"
    )


@pytest.fixture
def empty_project(tmp_path):
    project = ClusterProject(tmp_path)
    yield project
    storage.remove(project.hdfs)
    for table in (project.crawl, project.table):
        HBase(THRIFT).drop(table)


@pytest.fixture
def project(empty_project):
    project = empty_project
    for part in range(3):
        pages = map(_page, range(part, PAGES, 3))
        write_warc(project.folder / f"crawl/{part}.warc.gz", list(pages))
    project.command("ingest", "crawl", "--table", project.crawl, "--hbase", THRIFT)
    return project
