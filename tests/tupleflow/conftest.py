import shutil
import textwrap
from pathlib import Path

import pytest

from arcomem.common.code import load_class
from arcomem.tupleflow import Job

EXAMPLE = Path(__file__).parents[2] / "examples" / "wordcount"
HEADER = """\
from pathlib import Path
from typing import NamedTuple
from arcomem.tupleflow import *

@tuple_type("+n", "-n", "+text", "+n +text")
class Item(NamedTuple):
    n: int
    text: str = ""

class Numbers(Source):
    output_type, output_order = Item, "+n"
    upto = Parameter(int, 10)
    def run(self):
        return (Item(n, f"t{n % 3}") for n in range(self.upto))
"""


@pytest.fixture
def example(tmp_path):
    """A copy of the word count, with three texts. Gives the job file."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("texts"))
    (tmp_path / "texts").mkdir()
    for name, text in {"a": "the cat", "b": "the dog", "c": "a cat"}.items():
        (tmp_path / "texts" / f"{name}.txt").write_text(text)
    return tmp_path / "wordcount.xml"


@pytest.fixture
def job_with(tmp_path):
    """Writes steps to the module `mine`, beside `Item` and `Numbers`, and gives an empty job."""

    def write(source=""):
        (tmp_path / "mine.py").write_text(HEADER + textwrap.dedent(source))
        load_class("mine.Item", [tmp_path])
        return Job(folder=tmp_path)

    return write


@pytest.fixture
def edit():
    def replace(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    return replace


@pytest.fixture
def rows(tmp_path):
    """The fields of each line of a file that a job wrote."""
    return lambda name: [line.split("\t") for line in (tmp_path / name).read_text().splitlines()]
