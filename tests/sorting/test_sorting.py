"""The sorter and the merge against Python's `sorted`, and run files against damage."""

import math
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arcomem.common.errors import DamagedError
from arcomem.sorting import (
    ExternalSorter,
    RunAt,
    append_run,
    is_sorted,
    merge,
    merge_runs,
    read_run,
    write_run,
)

SAMPLE = Path(__file__).parent / "samples" / "version-1.run"
SAMPLE_ROWS = [{"word": "cat", "count": 2}, {"word": "été", "count": -1}]

texts = st.builds(
    str.__add__, st.sampled_from(["", "http://example.org/"]), st.text("ab\0é\uffff😀", max_size=9)
)
VALUES = {
    pa.int32(): st.integers(-2, 2) | st.integers(-(2**31), 2**31 - 1),
    pa.int64(): st.integers(-2, 2) | st.integers(-(2**63), 2**63 - 1),
    pa.uint64(): st.integers(0, 2**64 - 1),
    pa.float32(): st.floats(width=32),
    pa.float64(): st.sampled_from([0.0, -0.0, math.nan]) | st.floats(),
    pa.bool_(): st.booleans(),
    pa.string(): texts,
    pa.large_string(): texts,
    pa.binary(): st.binary(max_size=2) | texts.map(str.encode),
}
quick = settings(
    max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


@st.composite
def cases(draw):
    """A schema, an order and some lists of rows. The last column numbers the rows."""
    types = draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3))
    schema = pa.schema([*((f"f{n}", kind) for n, kind in enumerate(types)), ("row", pa.int64())])
    keys = draw(st.lists(st.sampled_from(schema.names[:-1]), unique=True))
    order = [(name, draw(st.sampled_from(["ascending", "descending"]))) for name in keys]
    row = st.tuples(*(VALUES[kind] for kind in types))
    numbers = iter(range(10**6))
    parts = [
        [dict(zip(schema.names, (*values, next(numbers)), strict=True)) for values in part]
        for part in draw(st.lists(st.lists(row, max_size=14), max_size=7))
    ]
    return schema, order, parts


def naively_sorted(rows, order):
    for name, direction in reversed(order):
        numbers = [row for row in rows if row[name] == row[name]]
        not_numbers = [row for row in rows if row[name] != row[name]]
        numbers.sort(key=lambda row: as_bytes(row[name]), reverse=direction == "descending")
        rows = numbers + not_numbers
    return rows


def as_bytes(value):
    return value.encode() if isinstance(value, str) else value


def batches_of(rows, schema, size):
    return [
        pa.RecordBatch.from_pylist(rows[start : start + size], schema)
        for start in range(0, len(rows) + 1, size)
    ]


def row_numbers(batches):
    return [number for batch in batches for number in batch["row"].to_pylist()]


def expected(parts, order):
    return [row["row"] for row in naively_sorted([row for part in parts for row in part], order)]


@quick
@given(cases(), st.sampled_from([1, 4000, 2**30]))
def test_sorter_is_stable_whatever_its_memory(tmp_path, case, memory):
    schema, order, parts = case
    sorter = ExternalSorter(schema, order, memory, tmp_path)
    for part in parts:
        sorter.add(pa.RecordBatch.from_pylist(part, schema))
    spilled = any(tmp_path.iterdir())
    assert row_numbers(sorter.sorted()) == expected(parts, order)
    assert spilled or memory > 1 or sum(map(len, parts)) < 2
    assert not any(tmp_path.iterdir())


@quick
@given(cases(), st.integers(1, 5))
def test_merge_is_stable(case, size):
    schema, order, parts = case
    streams = [batches_of(naively_sorted(part, order), schema, size) for part in parts]
    assert row_numbers(merge(streams, order)) == expected(parts, order)


@quick
@given(cases(), st.integers(2, 4))
def test_runs_merge_in_several_passes(tmp_path, case, fan_in):
    schema, order, parts = case
    paths = [tmp_path / f"{number}.run" for number in range(len(parts))]
    for path, part in zip(paths, parts, strict=True):
        write_run(path, schema, batches_of(naively_sorted(part, order), schema, 4))
    assert row_numbers(merge_runs(paths, order, tmp_path, fan_in)) == expected(parts, order)


@quick
@given(cases())
def test_is_sorted_tells_sorted_batches_from_others(case):
    schema, order, parts = case
    for part in parts:
        for rows in part, part[:2], naively_sorted(part, order):
            batch = pa.RecordBatch.from_pylist(rows, schema)
            assert is_sorted(batch, order) == (row_numbers([batch]) == expected([rows], order))


def test_runs_that_share_a_file_are_read_alone(tmp_path):
    path, batches = tmp_path / "runs", [pa.record_batch({"row": [n, n + 1]}) for n in (0, 5, 9)]
    offsets = [append_run(path, batch.schema, [batch]) for batch in batches]
    assert [list(read_run(RunAt(path, at))) for at in offsets] == [[batch] for batch in batches]


def test_stored_sample_opens():
    assert [row for batch in read_run(SAMPLE) for row in batch.to_pylist()] == SAMPLE_ROWS


def test_every_cut_and_every_flipped_byte_is_found(tmp_path):
    whole, path = SAMPLE.read_bytes(), tmp_path / "damaged.run"
    for at in range(len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(DamagedError, match=r"damaged\.run"):
                list(read_run(path))
