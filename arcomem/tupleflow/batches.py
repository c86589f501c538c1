"""Converts between items and batches, and deals a batch's rows to partitions."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from arcomem.common.errors import ArcomemError
from arcomem.tupleflow.types import is_tuple_type, schema_of

_SLICE_ROWS = 4096  # bounds the Python objects alive at once


def to_batch(rows: Sequence[Any], cls: Any) -> Any:
    if not is_tuple_type(cls):
        return cls.to_batch(rows)
    schema = schema_of(cls)
    columns = []
    for number, field in enumerate(schema):
        values = list(map(itemgetter(number), rows))
        # Arrow would cut 1.5 down to 1 without a word.
        if pa.types.is_integer(field.type) and float in set(map(type, values)):
            raise ArcomemError(f"{cls.__name__}.{field.name} holds whole numbers, not floats.")
        try:
            columns.append(pa.array(values, field.type))
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise ArcomemError(f"{cls.__name__}.{field.name} ({field.type}): {error}") from None
    return conform(pa.RecordBatch.from_arrays(columns, schema=schema), cls)


def conform(batch: pa.RecordBatch, cls: type) -> pa.RecordBatch:
    """The batch with exactly the type's columns, or an error that says how it differs."""
    schema = schema_of(cls)
    if batch.schema != schema:
        if sorted(batch.schema.names) != sorted(schema.names):
            raise ArcomemError(
                f"a batch of {cls.__name__} has the columns {schema.names}, "
                f"not {batch.schema.names}."
            )
        batch = batch.select(schema.names).cast(schema)
    for name, column in zip(schema.names, batch.columns, strict=True):
        if column.null_count:
            raise ArcomemError(f"{cls.__name__}.{name} can't be None.")
    return batch


def items_of(batch: Any, cls: type) -> Iterator[Any]:
    if not is_tuple_type(cls):
        yield from batch
        return
    for start in range(0, batch.num_rows, _SLICE_ROWS):
        columns = batch.slice(start, _SLICE_ROWS).columns
        rows = zip(*(column.to_numpy(False).tolist() for column in columns), strict=True)
        yield from map(tuple.__new__, repeat(cls), rows)


def partition(
    batch: pa.RecordBatch, key: Sequence[str], count: int
) -> Iterator[tuple[int, pa.RecordBatch]]:
    """The partitions that have rows, each with its rows in their first order."""
    hashes = np.zeros(batch.num_rows, np.uint64)
    for name in key:
        hashes = hashes * np.uint64(31) + _hashes(batch[name])
    numbers = (hashes % np.uint64(count)).astype(np.uint16)
    rows = np.argsort(numbers, kind="stable")
    start = 0
    for number, size in enumerate(np.bincount(numbers).tolist()):
        if size:
            # A slice would be stored padded with its neighbours' bytes, and so change with them.
            yield number, batch.take(rows[start : start + size])
            start += size


def _hashes(column: pa.Array) -> np.ndarray:
    """The same on every machine. An integer is its own hash, so consecutive ones spread evenly."""
    if pa.types.is_floating(column.type):
        # Equal numbers must hash alike: adding zero turns -0.0 into 0.0.
        values = [(value + 0.0).hex().encode() for value in column.to_pylist()]
    elif column.type in (pa.string(), pa.binary()):
        values = column.view(pa.binary()).to_numpy(False)
    else:
        return column.to_numpy(False).astype(np.uint64)
    return np.fromiter(map(xxh3_64_intdigest, values), np.uint64, len(values))
