"""Reads and runs the examples in the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def shell(script, folder):
    """What the script prints, with the project's programs on its path. No command may fail."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment.pop("ARCOMEM_WORKSPACE", None)
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout
