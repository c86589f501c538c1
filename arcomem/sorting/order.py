"""What an order means, and the stable sort of one batch in memory.

Strings compare as their UTF-8 bytes, and NaN comes last in either direction. Keys are never null.
"""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arcomem.sorting.runs import BATCH_BYTES, rows_within

# Pairs of a column and "ascending" or "descending".
Order = Sequence[tuple[str, str]]


def sort_batch(batch: pa.RecordBatch, order: Order) -> pa.RecordBatch:
    return batch.take(sort_indices(batch, order))


def sorted_pieces(batch: pa.RecordBatch, order: Order) -> Iterator[pa.RecordBatch]:
    """The sorted batch in small pieces, which spares a second copy of the whole."""
    indices, rows = sort_indices(batch, order), rows_within(batch, BATCH_BYTES)
    for start in range(0, len(indices), rows):
        yield batch.take(indices[start : start + rows])


def sort_indices(batch: pa.RecordBatch, order: Order) -> np.ndarray:
    """The numbers of the rows, in sorted order.

    NumPy sorts plain integers many times faster than Arrow compares rows. So each row becomes one
    integer, the first bits of its key followed by its number, and Arrow only settles the ties.
    """
    count = batch.num_rows
    if not order or count < 2:
        return np.arange(count)
    number_bits = count.bit_length()
    name, direction = order[0]
    packed = _leading_bits(batch[name])
    if direction == "descending":
        np.invert(packed, out=packed)
    packed >>= number_bits
    packed <<= number_bits
    packed |= np.arange(count, dtype=np.uint64)
    packed.sort()
    rows = (packed & ((1 << number_bits) - 1)).view(np.int64)
    packed >>= number_bits
    _settle_ties(batch, order, rows, packed)
    return rows


def is_sorted(batch: pa.RecordBatch, order: Order) -> bool:
    earlier, later = batch.slice(0, max(batch.num_rows - 1, 0)), batch.slice(1)
    undecided = np.ones(later.num_rows, bool)
    for name, direction in order:
        a, b = earlier[name], later[name]
        ahead, behind = (pc.less, pc.greater) if direction == "ascending" else (pc.greater, pc.less)
        right, wrong = np.asarray(ahead(a, b)), np.asarray(behind(a, b))
        if pa.types.is_floating(a.type):
            a_nan, b_nan = np.isnan(a), np.isnan(b)
            right, wrong = right | (b_nan > a_nan), wrong | (a_nan > b_nan)
        if (undecided & wrong).any():
            return False
        undecided &= ~right
    return True


def compare(left: Sequence[Any], right: Sequence[Any], order: Order) -> int:
    """Negative if the key `left` sorts before `right`, zero if they tie, else positive."""
    for a, b, (_, direction) in zip(left, right, order, strict=True):
        if a != a or b != b:
            if (a != a) != (b != b):
                return 1 if a != a else -1
        elif a != b:
            return -1 if (a < b) == (direction == "ascending") else 1
    return 0


def _leading_bits(column: pa.Array) -> np.ndarray:
    """An integer a value that never falls as the value rises, and differs in its highest bits."""
    if column.type in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return _leading_bytes(column)
    if pa.types.is_integer(column.type):
        values = column.to_numpy()
        least, greatest = int(values.min()), int(values.max())
        spread = values.astype(np.uint64)
        spread -= np.uint64(least % 2**64)
        spread <<= 64 - max((greatest - least).bit_length(), 1)
        return spread
    return np.zeros(len(column), np.uint64)


def _leading_bytes(column: pa.Array) -> np.ndarray:
    large = column.type in (pa.large_string(), pa.large_binary())
    column = column.view(pa.large_binary() if large else pa.binary())
    extremes = list(pc.min_max(column).as_py().values())
    shared = len(os.path.commonprefix(extremes))  # noqa: RUF071
    heads = pc.binary_slice(column, shared, shared + 8)
    padded = pc.ascii_rpad(heads.view(pa.large_string() if large else pa.string()), 8, "\0")
    return np.frombuffer(padded.buffers()[2], ">u8", len(column)).astype(np.uint64)


def _settle_ties(batch: pa.RecordBatch, order: Order, rows: np.ndarray, bits: np.ndarray) -> None:
    """Sort, in place, each stretch of `rows` whose leading `bits` are the same."""
    same = bits[1:] == bits[:-1]
    places = np.flatnonzero(np.append(same, False) | np.append(False, same))
    if not len(places):
        return
    tied = rows[places]
    keys = [pa.array(bits[places]), *(batch[name].take(tied) for name, _ in order)]
    names = [str(number) for number in range(len(keys))]
    directions = ["ascending", *(direction for _, direction in order)]
    settled = pc.sort_indices(
        pa.record_batch(keys, names), list(zip(names, directions, strict=True))
    )
    rows[places] = tied[settled.to_numpy()]
