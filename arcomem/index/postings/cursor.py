"""Moves forwards through one packed list, unpacking only the blocks that it stops in."""

from typing import Any

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.bits import open_frame, read_bits
from arcomem.index.postings.blocks import BLOCK, DOCUMENT, END, POSITIONS, POSTINGS, cell

_LIST = ("df", "cf", "base", "blocks", "table", "postings", "positions", "end")
_PLACE = ("block", "at")  # the current block, and the current posting within it
_UNPACKED = ("unpacked", "limit", "size", "counts", "count_width")  # which block, and its parts
_LOCATED = ("located", "widths", "width_width")  # the block whose `position_bits` are known

CURSOR = np.dtype(
    [(name, np.int64) for name in (*_LIST, *_PLACE, *_UNPACKED, *_LOCATED)]
    + [("documents", np.int32, BLOCK), ("position_bits", np.int64, BLOCK)],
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
    cursor.at = rank(cursor, target)
    return cursor.documents[np.uint64(cursor.at)]


@inner_loop
def rank(cursor: Any, target: int) -> int:
    """How many of the unpacked documents come before `target`. This compiles to vector code."""
    documents, before = cursor.documents, np.int32(0)
    for i in range(BLOCK):
        before = np.int32(before + (documents[i] < np.int32(target)))
    return np.int64(before)


@routine
def unpack(cursor: Any) -> None:
    """Unpacks the current block's documents, unless that is done. Counts are read in place."""
    block = cursor.block
    if block == cursor.unpacked:
        return
    size = min(BLOCK, cursor.df - block * BLOCK)
    bit, width = open_frame((cursor.postings + cell(cursor.table, block, POSTINGS)) * 8)
    documents = cursor.documents
    document = block_limit(cursor, block - 1) - 1
    for i in range(size):
        document += read_bits(bit + i * width, width) + 1
        documents[i] = document
    for i in range(np.uint64(size), np.uint64(BLOCK)):
        documents[i] = END
    cursor.counts, cursor.count_width = open_frame(bit + size * width)
    cursor.unpacked, cursor.size, cursor.limit = block, size, document + 1


@inner_loop
def count_at(cursor: Any, at: int) -> int:
    return read_bits(cursor.counts + at * cursor.count_width, cursor.count_width) + 1


@inner_loop
def open_positions(cursor: Any) -> tuple[int, int]:
    """The bit at which the current posting's position gaps start, and their width.

    The caller has verified the list's positions.
    """
    if cursor.located != cursor.block:
        _locate_positions(cursor)
    width = read_bits(cursor.widths + cursor.at * cursor.width_width, cursor.width_width)
    return cursor.position_bits[np.uint64(cursor.at)], width


@routine
def _locate_positions(cursor: Any) -> None:
    start = cursor.positions + cell(cursor.table, cursor.block, POSITIONS)
    widths, width_width = open_frame(start * 8)
    counts, count_width, position_bits = cursor.counts, cursor.count_width, cursor.position_bits
    bit = widths + cursor.size * width_width
    for i in range(cursor.size):
        position_bits[i] = bit
        count = read_bits(counts + i * count_width, count_width) + 1
        bit += count * read_bits(widths + i * width_width, width_width)
    cursor.widths, cursor.width_width, cursor.located = widths, width_width, cursor.block


@inner_loop
def read_positions(cursor: Any, origin: int, positions: np.ndarray, start: int) -> int:
    """Stores the current posting's positions, plus `origin`, from `start`; returns their end."""
    bit, width = open_positions(cursor)
    count = count_at(cursor, cursor.at)
    position = origin - 1
    for i in range(count):
        position += read_bits(bit + i * width, width) + 1
        positions[np.uint64(start + i)] = position
    return start + count
