import os
import subprocess
import sys

import pytest

CALLEE = """
from arcomem.common.jit import routine

@routine
def number():
    return {}
"""
CALLER = """
from arcomem.common.jit import kernel
from callee import number

print(kernel(lambda: number())())
"""
LANES = """
import numpy as np
from arcomem.common.jit import kernel
from arcomem.index.postings.lanes import LANES, read_lanes, running_sum, store_lanes
from arcomem.common.jit.instructions import address_of

@kernel
def sums(data, bit, width, found):
    store_lanes(found, 0, running_sum(read_lanes(address_of(data) * 8 + bit, width), 0))

data, found = np.random.default_rng(1).integers(256, size=99, dtype=np.uint8), np.empty(LANES, "i4")
for bit in range(8):
    for width in range(32):
        sums(data, bit, width, found)
        whole = int.from_bytes(data, "little") >> bit
        values = [(whole >> lane * width) % 2**width for lane in range(LANES)]
        assert (found == np.cumsum(values).astype("i4")).all()
print(LANES)
"""


@pytest.fixture
def run(tmp_path):
    def run(script="import caller", **variables):
        (tmp_path / "main.py").write_text(script)
        inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        environment = inherited | {"XDG_CACHE_HOME": str(tmp_path / "cache")} | variables
        command = [sys.executable, "-B", tmp_path / "main.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), done.stderr

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    return run


def test_a_read_only_installation_compiles_once_and_again_after_an_edit(run, tmp_path):
    (tmp_path / "__pycache__").touch()  # Unlike permissions, this stops root too.
    assert run() == ("1", "Compiling for this machine. This takes a few seconds, once.\n")
    assert run() == ("1", "")
    (tmp_path / "callee.py").write_text(CALLEE.format(22))
    assert run()[0] == "22"


def test_with_nowhere_to_write_it_works_and_says_what_to_set(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "cache").touch()
    printed, message = run()
    assert printed == "1"
    assert "NUMBA_CACHE_DIR" in message


def test_kept_code_runs_without_numba_and_beside_it(run):
    script = "import caller, sys; print('numba' in sys.modules)\n"
    script += "import numba, numpy; print(numba.njit(lambda: numpy.ones(2))().sum())"
    assert run(script)[0].split() == ["1", "True", "2.0"]
    assert run(script)[0].split() == ["1", "False", "2.0"]


def test_code_that_is_replaced_while_it_runs_is_not_kept_for_its_successor(run):
    upgrade = f"import callee\nopen(callee.__file__, 'w').write({CALLEE.format(22)!r})\n"
    assert run(upgrade + "import caller")[0] == "1"
    assert run()[0] == "22"


def test_damaged_code_is_compiled_again(run, tmp_path):
    run()
    [kept] = tmp_path.glob("__pycache__/*.kernel")
    kept.write_bytes(kept.read_bytes()[:-900] + bytes(900))
    assert run() == ("1", "Compiling for this machine. This takes a few seconds, once.\n")


GENERIC = {"NUMBA_CPU_NAME": "generic"}


@pytest.mark.parametrize("processor", [{}, GENERIC, GENERIC | {"NUMBA_CPU_FEATURES": ""}], ids=str)
def test_vector_code_unpacks_every_width(run, processor):
    assert run(LANES, **processor)[0] in ("8", "16")
