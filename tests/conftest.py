import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Kernels compiled with bounds checks must not share a cache with the fast ones.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(ROOT / "build" / "checked-kernels")


@pytest.fixture(scope="session")
def shared():
    """Real archives and test collections, which can't be distributed with the project."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the external test data is absent")
    return folder


@pytest.fixture(scope="session")
def engine():
    from arcomem.engines import create_engine

    with create_engine("local", 2) as engine:
        yield engine


@pytest.fixture
def cli(tmp_path):
    """Runs `arcomem` in the test's folder, and checks its exit status unless that is None."""

    def run(*arguments, status=0, text=True, env=None, **options):
        workspace = {"ARCOMEM_WORKSPACE": str(tmp_path / "arcomem-work")}
        result = subprocess.run(
            [sys.executable, "-P", "-m", "arcomem", *map(str, arguments)],
            env=os.environ | workspace | (env or {}),
            capture_output=True,
            text=text,
            **{"cwd": tmp_path, "timeout": 900} | options,
        )
        assert status in (None, result.returncode), result.stderr
        return result

    return run


@pytest.fixture
def project(tmp_path, engine, monkeypatch):
    from tests.projects import Project

    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, engine)


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """The demo's archives."""
    from arcomem.demo import write_crawl

    folder = tmp_path_factory.mktemp("crawl")
    write_crawl(folder)
    return folder


@pytest.fixture(scope="session")
def resources(crawl):
    from arcomem.archive import read_resources

    return list(read_resources(crawl))
