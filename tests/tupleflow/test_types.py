"""Tuple types: making them, and sorting, merging and hashing them."""

import itertools
import random
from typing import NamedTuple

import pytest

from arcomem.common.errors import UsageError
from arcomem.tupleflow import Input, Job, Output, run_job, sort, step, tuple_type
from arcomem.tupleflow.batches import partition, to_batch
from arcomem.tupleflow.maketype import write_type

VALUES = {
    "int": [-(2**31), -1, 0, 7, 2**31 - 1],
    "long": [-(2**63), -1, 0, 2**40, 2**63 - 1],
    "float": [-1.5, 0.0, 0.25, 2.0**100],
    "double": [-1e300, 0.0, 0.1, 1e-300],
    "boolean": [False, True],
    "String": ["", "Z", "a", "ab", "é", "\uffff", "😀"],
    "bytes": [b"", b"\0", b"a", b"a\0", b"\xff"],
}


@pytest.mark.parametrize("seed", range(25))
def test_sorter_and_merge_agree_with_sorted(seed, job_with, engine, tmp_path):
    chance = random.Random(seed)
    kinds = chance.choices(list(VALUES), k=chance.randint(1, 4))
    keys = [(n, chance.choice("+-")) for n in chance.sample(range(len(kinds)), len(kinds))]
    keys = keys[: chance.randint(1, len(keys))]
    order = "".join(f"{sign}f{n}" for n, sign in keys)
    fields = [f"{kind}:f{n}" for n, kind in enumerate(kinds)]
    write_type(
        f"{tmp_path}/made.py", "Made", "made", [*fields, "long:row", f"order:{order}", "order:+row"]
    )
    tuples = [(*(chance.choice(VALUES[kind]) for kind in kinds), row) for row in range(120)]
    job = job_with(f"""
    from made import Made
    class Given(Source):
        output_type = Made
        def run(self):
            return {tuples!r}
    class Keep(Processor):
        def process(self, made):
            with Path(__file__).with_name("out").open("a", encoding="utf-8") as file:
                print(tuple(made), file=file)
    """)
    job.stage("deal", "mine.Given", Output("x"))
    job.stage("sort", Input("x"), sort("made.Made", order, object_limit=7), Output("y"))
    job.stage("merge", Input("y"), "mine.Keep")
    job.connect("deal", "sort", "x", "made.Made", assignment="each", hash="+row", hash_count=3)
    job.connect("sort", "merge", "y", "made.Made", order)
    run_job(job, engine, tmp_path / "tmp")

    expected = sorted(tuples, key=lambda row: row[-1] % 3)  # ties come in their instances' order
    for n, sign in reversed(keys):
        as_sorted = str.encode if kinds[n] == "String" else lambda value: value
        expected.sort(key=lambda row: as_sorted(row[n]), reverse=sign == "-")
    assert (tmp_path / "out").read_text("utf-8").splitlines() == list(map(str, expected))


def test_reducer_gives_the_same_totals_whatever_the_spills(job_with, engine, rows, tmp_path):
    for limit in None, 1, 10:
        job = job_with("""
        from arcomem.tupleflow.stock import WordCount
        class Words(Source):
            output_type = WordCount
            def run(self):
                return (WordCount("abc"[n % 3], n) for n in range(100))
        """)
        sorter = sort("WordCount", "+word", reducer="WordCountReducer", object_limit=limit)
        job.stage("only", "mine.Words", sorter, step("TextWriter", filename="out"))
        run_job(job, engine, tmp_path / "tmp")
        assert rows("out") == [["a", "1683", "34"], ["b", "1617", "33"], ["c", "1650", "33"]]


def test_hashes_are_fixed():
    """Stored jobs and other machines depend on these values."""

    @tuple_type()
    class Mixed(NamedTuple):
        text: str
        number: float
        whole: int

    def parts(key, *tuples):
        batches = (to_batch([each], Mixed) for each in tuples)
        return [number for batch in batches for number, _ in partition(batch, key, 97)]

    assert parts(["text"], ("", 0, 0), ("été", 0, 0)) == [0x2D06800538D394C2 % 97, 50]
    assert parts(["number"], ("", 0.0, 0), ("", -0.0, 0)) == [37] * 2
    assert parts(["whole"], *itertools.product([""], [0], [5, 98])) == [5, 1]


def test_make_type_takes_the_java_builders_arguments(cli, job_with, engine, rows, tmp_path):
    arguments = "String:word", "int:count", "order:+word", "order:+word-count"
    said = cli("make-type", "org/mytypes/WordCount.java", "WordCount", "org.mytypes", *arguments)
    assert "org.mytypes.WordCount." in said.stderr
    job = job_with("""
    from org.mytypes.WordCount import WordCount
    class Words(Source):
        output_type = WordCount
        def run(self):
            return [("b", 1), ("a", 1), ("a", 2)]
    """)
    sorter = sort("org.mytypes.WordCount", "+word -count")
    job.stage("only", "mine.Words", sorter, step("TextWriter", filename="out"))
    (tmp_path / "job.xml").write_text(job.to_xml())
    run_job(Job.from_file(tmp_path / "job.xml"), engine, tmp_path / "tmp")
    assert rows("out") == [["a", "2"], ["a", "1"], ["b", "1"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["string:word"], "Did you mean 'String'"),
        (["String:word", "order:+wrd"], "Did you mean 'word'"),
        (["String:word", "order:word"], "not an order"),
        (["String:word", "int:word"], "given twice"),
        (["String:class"], "can't be a name"),
        (["order:"], "needs a field"),
    ],
)
def test_make_type_refuses(arguments, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        write_type(f"{tmp_path}/t.py", "T", "t", arguments)
    assert not any(tmp_path.iterdir())


def test_make_type_replaces_only_its_own_file(tmp_path):
    for field in "int:a", "int:b":
        write_type(f"{tmp_path}/t.py", "T", "t", [field])
    with pytest.raises(UsageError, match="already holds"):
        write_type(f"{tmp_path}/t.py", "U", "t", ["int:c"])
    assert "b: Int32" in (tmp_path / "t.py").read_text()


def test_a_field_must_have_one_of_the_seven_types():
    with pytest.raises(UsageError, match=r"Wrong\.words must be int"):
        tuple_type()(NamedTuple("Wrong", [("words", list)]))
