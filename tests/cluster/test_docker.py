"""What can be checked of the images without building them."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest

from tests.conftest import ROOT

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


def test_the_build_is_given_all_that_the_wheel_needs():
    lines = re.findall(r"^COPY (.+) \S+$", DOCKERFILE, re.MULTILINE)
    copied = {name for line in lines for name in line.split()}
    admitted = re.findall(r"!(.+)", (ROOT / "docker/Dockerfile.dockerignore").read_text())
    assert copied == set(admitted) and all((ROOT / name).exists() for name in copied)
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {path.split("/")[0] for path in included} | {settings["project"]["readme"]} <= copied


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_the_compose_file_is_valid_and_builds_each_stage(tmp_path):
    command = ["docker-compose", "--file", ROOT / "docker/compose.yaml", "config"]
    project = {"ARCOMEM_PROJECT": str(tmp_path)}
    resolved = subprocess.check_output(command, env=os.environ | project, text=True)
    stages = re.findall(r"^FROM .+ AS (\w+)", DOCKERFILE, re.MULTILINE)
    assert re.findall(r"target: (\w+)", resolved) == stages
