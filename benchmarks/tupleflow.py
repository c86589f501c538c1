"""TupleFlow's word counts against mrjob's local runner, and its sorter against DuckDB."""

import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import ARCOMEM, PEERS, Measure, Row, measure, race

JOBS = Path(__file__).parent.parent / "examples" / "wordcount"
WORDS, FILES = 1_000_000, 16
SORT_MEMORY = 200 * 2**20  # with half of it, DuckDB on two threads runs out of memory


def run(data: Path, scratch: Path) -> Iterator[Row]:
    if collection := min(data.glob("*.trectext"), default=None):
        words = _first_words(collection)
        yield from _word_counts(words, scratch)
        yield from _sort(words, scratch)


def _first_words(collection: Path) -> list[str]:
    """Plain lower-case words, on which the stock tokenizer and str.split agree."""
    with collection.open(encoding="utf-8", errors="replace") as file:
        text = re.sub(r"<[^>]*>", " ", file.read(15 * WORDS))
    return re.findall(r"\b[a-z]{1,30}\b", text.lower())[:WORDS]


def _word_counts(words: list[str], scratch: Path) -> Iterator[Row]:
    texts, expected = scratch / "texts", Counter(words)
    texts.mkdir()
    lines = [" ".join(words[start : start + 12]) for start in range(0, len(words), 12)]
    for number in range(FILES):
        (texts / f"{number}.txt").write_text("\n".join(lines[number::FILES]) + "\n")

    def checked(result: Measure, output: str, read_word=str) -> Measure:
        pairs = (line.split("\t") for line in output.splitlines())
        if {read_word(word): int(count) for word, count, *_ in pairs} != expected:
            raise RuntimeError("a word count is wrong")
        return result

    def tupleflow(job: str) -> Measure:
        folder, output = scratch / "job", scratch / "counts.tsv"
        shutil.rmtree(folder, ignore_errors=True)
        properties = ["-p", f"input={texts}", "-p", f"output={output}"]
        result = measure([ARCOMEM, "tupleflow", "local", JOBS / job, folder, *properties])
        return checked(result, output.read_text())

    def mrjob() -> Measure:
        result = measure([sys.executable, PEERS / "mrjob_word_count.py", "-r", "local", texts])
        return checked(result, result.output, json.loads)

    jobs = {name: partial(tupleflow, name) for name in ("stock.xml", "wordcount.xml")}
    times = race(jobs | {"mrjob": mrjob})
    for steps, job, target in ("stock", "stock.xml", 5), ("per-tuple Python", "wordcount.xml", 2):
        ours, peer = times[job], times["mrjob"]
        work = f"Count of {len(words):,} words, {steps} steps"
        yield Row(work, ours.wall, "mrjob -r local", peer.wall, target=target, peak=ours.peak)


def _sort(words: list[str], scratch: Path) -> Iterator[Row]:
    path, random = scratch / "rows.arrows", np.random.default_rng(1)
    _write_rows(path, pa.array(sorted(set(words))), random)
    script = [sys.executable, PEERS / "external_sort.py"]
    times = race(
        {
            name: partial(measure, [*script, name, path, SORT_MEMORY, scratch / name])
            for name in ("arcomem", "duckdb")
        },
        rounds=1,  # each takes long enough to be steady
    )
    path.unlink()
    ours, peer = times["arcomem"], times["duckdb"]
    (digest, growth), (peer_digest, _) = ours.output.split(), peer.output.split()
    if digest != peer_digest:
        raise RuntimeError("the two sorts disagree")
    work = "Sort of ten times the memory budget"
    yield Row(work, ours.wall, "DuckDB", peer.wall, target=1 / 1.5, peak=ours.peak)
    yield Row(f"{work}, memory", int(growth) / 2**20, "the budget", SORT_MEMORY / 2**20, "MB", 1)


def _write_rows(path: Path, vocabulary: pa.Array, random: np.random.Generator) -> None:
    """Rows of about 100 bytes: a key of two words, the row's number, and a text of eight."""

    def phrases(length: int) -> pa.Array:
        columns = [
            vocabulary.take(random.integers(len(vocabulary), size=8192)) for _ in range(length)
        ]
        return pc.binary_join_element_wise(*columns, " ")

    schema = pa.schema({"key": pa.string(), "row": pa.int64(), "text": pa.string()})
    size = rows = 0
    with pa.ipc.new_stream(str(path), schema) as stream:
        while size < 10 * SORT_MEMORY:
            batch = pa.record_batch([phrases(2), np.arange(rows, rows + 8192), phrases(8)], schema)
            stream.write(batch)
            size, rows = size + batch.nbytes, rows + len(batch)
