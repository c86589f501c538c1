"""The product, installed outside its checkout. Slow, so `make test-install` runs it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.install


def wheel(folder):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT]
    subprocess.run(build, check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+file://{ROOT}"


@pytest.mark.parametrize(("source", "version"), [(wheel, "3.13"), (git_url, "3.12")])
def test_the_main_job_runs(tmp_path, source, version):
    """On the Pythons that the other tests don't use, if they are on the path."""

    def run(program, *arguments):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "PYTHON"))}
        command = [tmp_path / "env/bin" / program, *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    python = shutil.which(f"python{version}") or sys.executable
    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    run("pip", "install", "--quiet", source(tmp_path))
    assert not list(tmp_path.glob("env/lib/*/site-packages/modules"))
    (tmp_path / "conf.xml").write_text(run("arcomem", "build-conf", "CaptureMetadata", "Index"))
    run("python", "-m", "arcomem.demo", "crawl")
    run("offline-runner", "-c", "conf.xml", "--input", "crawl")
    assert "Seabird census" in run("arcomem", "search", "arcomem-work/index", "puffins")
    assert "text/css" in run("arcomem", "sparql", "SELECT DISTINCT ?t { ?c dcterms:format ?t }")
    shutil.rmtree(tmp_path / "env")
