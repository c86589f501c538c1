"""A service that is away is named before any work starts."""

import os
import shutil
import socket
from pathlib import Path

import pytest

from tests.projects import Project, process

pytestmark = pytest.mark.cluster

MODULE = """
class Work(LocalProcess):
    def run(self):
        open("worked", "w").close()
"""


@pytest.fixture(params=["refusing", "silent"])
def port(request):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if request.param == "silent":
            server.listen()
        yield str(server.getsockname()[1])


@pytest.fixture
def refusal(cli, tmp_path):
    """What a run says when it fails without having done any work."""

    def run(*options, top="", env=None):
        project = Project(tmp_path)
        project.code(MODULE)
        project.configure(process("work", "mine.Work", "local"), top=top)
        said = cli("run", "-c", project.path, *options, env=env, status=1, timeout=60).stderr
        assert not (tmp_path / "worked").exists() and "Traceback" not in said
        return said

    return run


@pytest.mark.parametrize(
    ("service", "file", "key"),
    [
        ("HDFS", "hdfs-site.xml", "dfs.namenode.http-address"),
        ("YARN", "yarn-site.xml", "yarn.resourcemanager.webapp.address"),
    ],
    ids=["hdfs", "yarn"],
)
def test_hadoop(refusal, port, tmp_path, service, file, key):
    folder = shutil.copytree(os.environ["HADOOP_CONF_DIR"], tmp_path / "hadoop")
    setting = f"<property><name>{key}</name><value>localhost:{port}</value></property>"
    Path(folder, file).write_text(f"<configuration>{setting}</configuration>")
    said = refusal("--engine", "hadoop", env={"HADOOP_CONF_DIR": str(folder)})
    assert service in said and f"localhost:{port}" in said


def test_no_hadoop_program(refusal, tmp_path):
    assert "`hadoop` program" in refusal("--engine", "hadoop", env={"PATH": str(tmp_path)})


@pytest.mark.parametrize("port", ["refusing"], indirect=True)
def test_spark(refusal, port):
    master = f"spark://127.0.0.1:{port}"
    said = refusal("--engine", "spark", env={"MASTER": master})
    assert f"The Spark master does not answer at {master}" in said


def test_grid_engine(cli, port):
    job = Path(__file__).parents[2] / "examples/wordcount/stock.xml"
    places = ["-p", f"input={job}", "-p", "output=counts"]
    env = {"SGE_QMASTER_PORT": port}
    said = cli("tupleflow", "drmaa", job, "tmp", *places, env=env, status=1, timeout=60).stderr
    assert "Grid Engine does not answer" in said


def test_hbase(refusal, port):
    said = refusal("--engine", "hadoop", "--hbase", f"127.0.0.1:{port}")
    assert "HBase" in said and f"127.0.0.1:{port}" in said


def test_sesame(refusal, port):
    url = f"http://127.0.0.1:{port}/rdf4j-server/repositories/crawl"
    store = f"<tripleStore><sesameRemote><url>{url}</url></sesameRemote></tripleStore>"
    assert url in refusal("--engine", "hadoop", top=store)
