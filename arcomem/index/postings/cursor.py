"""Moves forwards through one packed list, unpacking only the blocks that it stops in."""

from typing import Any

import numpy as np

from arcomem.common.jit import flat_routine, inner_loop
from arcomem.common.jit.instructions import prefetch
from arcomem.index.postings.bits import open_frame, read_bits
from arcomem.index.postings.blocks import BLOCK, DOCUMENT, END, POSITIONS, POSTINGS, cell
from arcomem.index.postings.lanes import (
    LANES,
    count_below,
    first_lanes,
    last_lane,
    plus,
    read_lanes,
    running_sum,
    store_lanes,
    times,
)

_LIST = ("df", "cf", "base", "blocks", "table", "postings", "positions", "end")
_PLACE = ("block", "at")  # the current block, and the current posting within it
_UNPACKED = ("unpacked", "limit", "size", "counts_bit", "count_width")  # `limit` is past its last
_LOCATED = ("located", "first_bit")  # the block whose `counts`, `widths` and `bit_ends` are known

CURSOR = np.dtype(
    [(name, np.int32, BLOCK) for name in ("documents", "counts", "widths")]
    + [("bit_ends", np.uint32, BLOCK)]
    + [(name, np.int64) for name in (*_LIST, *_PLACE, *_UNPACKED, *_LOCATED)],
    align=True,
)


@inner_loop
def rewind(cursor: Any) -> None:
    cursor.block = cursor.limit = 0
    cursor.unpacked = cursor.located = -1


@inner_loop
def block_limit(cursor: Any, block: int) -> int:
    """The least document that comes after a block."""
    return cursor.base + cell(cursor.table, block + 1, DOCUMENT)


@inner_loop
def skip(cursor: Any, target: int) -> bool:
    """Moves to the block that would hold a document, if there is one, and unpacks nothing."""
    block = cursor.block
    while block < cursor.blocks and block_limit(cursor, block) <= target:
        block += 1
    cursor.block = block
    return block < cursor.blocks


@inner_loop
def seek(cursor: Any, target: int) -> int:
    """Moves to the first document at or after `target` and returns it, or END."""
    if target >= cursor.limit:
        if not skip(cursor, target):
            return END
        unpack(cursor)
        if target >= cursor.limit:  # The table that short lists share doesn't know their ends.
            return END
    cursor.at = at = rank(cursor, target)
    return cursor.documents[at]


@inner_loop
def rank(cursor: Any, target: int) -> int:
    """How many of the unpacked documents come before `target`."""
    return count_below(cursor.documents, target)


@flat_routine
def unpack(cursor: Any) -> None:
    """Unpacks the current block's documents, unless that is done. Counts are read in place."""
    block = cursor.block
    if block == cursor.unpacked:
        return
    size = min(BLOCK, cursor.df - block * BLOCK)
    bit, width = open_frame((cursor.postings + cell(cursor.table, block, POSTINGS)) * 8)
    cursor.counts_bit, cursor.count_width = open_frame(bit + size * width)
    last = block_limit(cursor, block - 1) - 1
    for at in range(0, BLOCK, LANES):
        documents = ascending(bit + at * width, width, last, size - at)
        store_lanes(cursor.documents, at, documents)
        last = last_lane(documents)
    cursor.unpacked, cursor.size = block, size
    cursor.limit = cursor.documents[size - 1] + 1


@inner_loop
def count_at(cursor: Any, at: int) -> int:
    return read_bits(cursor.counts_bit + at * cursor.count_width, cursor.count_width) + 1


@inner_loop
def read_counts(cursor: Any, at: int) -> Any:
    """The lanes of counts from a posting on."""
    return plus(read_lanes(cursor.counts_bit + at * cursor.count_width, cursor.count_width), 1)


@inner_loop
def ascending(bit: int, width: int, last: int, left: int) -> Any:
    """The lanes of numbers that packed gaps lead to from `last`. After those `left` comes END."""
    return first_lanes(running_sum(plus(read_lanes(bit, width), 1), last), left, END)


@inner_loop
def open_positions(cursor: Any) -> tuple[int, np.int64, np.int64]:
    """The bit at which the current posting's position gaps start, their width and their number.

    The caller has verified the list's positions.
    """
    if cursor.located != cursor.block:
        _locate_positions(cursor)
    width, count = np.int64(cursor.widths[cursor.at]), np.int64(cursor.counts[cursor.at])
    return cursor.first_bit + cursor.bit_ends[cursor.at] - width * count, width, count


@inner_loop
def prefetch_positions(cursor: Any) -> None:
    """Lets the current block's first positions come from memory while its postings do."""
    start = cursor.positions + cell(cursor.table, cursor.block, POSITIONS)
    for line in range(3):
        prefetch(start + 64 * line)


@flat_routine
def _locate_positions(cursor: Any) -> None:
    bit, width = open_frame((cursor.positions + cell(cursor.table, cursor.block, POSITIONS)) * 8)
    total = 0
    for at in range(0, BLOCK, LANES):
        counts, widths = read_counts(cursor, at), read_lanes(bit + at * width, width)
        ends = running_sum(times(counts, widths), total)
        store_lanes(cursor.counts, at, counts)
        store_lanes(cursor.widths, at, widths)
        store_lanes(cursor.bit_ends, at, ends)
        total = last_lane(ends)
    cursor.first_bit, cursor.located = bit + cursor.size * width, cursor.block


@inner_loop
def read_positions(cursor: Any, origin: int, positions: np.ndarray, start: int) -> int:
    """Stores the current posting's positions, plus `origin`, from `start`; returns their end.

    Up to LANES elements after that are written too.
    """
    bit, width, count = open_positions(cursor)
    if count == 1:
        positions[start] = origin + read_bits(bit, width)
        return start + 1
    last, done = origin - 1, 0
    while done < count:
        places = ascending(bit + done * width, width, last, count - done)
        store_lanes(positions, start + done, places)
        last, done = last_lane(places), done + LANES
    return start + count
