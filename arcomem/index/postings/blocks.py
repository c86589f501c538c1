"""Packs one inverted list: a skip table, blocks of postings, and their positions.

Row 0 of the table opens the list, and row b + 1 closes block b. A row's (count, length) pair is a
document that scores at least as well as any in the block, or for row 0 in the list, whatever the
scorer: it has the greatest count, at the greatest density.
"""

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.common.jit.instructions import load32, store32
from arcomem.index.postings.bits import width_of, write_bits, write_frame

BLOCK = 64
END = 2**31 - 1  # beyond every document

# A row's columns, as byte offsets. The first three tell where the next block starts.
DOCUMENT, POSTINGS, POSITIONS, COUNT, LENGTH = range(0, 20, 4)
ROW = 20

# Lists of one block are most of a vocabulary. They store no table, and are read with this one.
SHORT_TABLE = np.array([[0, 0, 0, END, 1], [END, 0, 0, END, 1]], np.uint32)

# No list needs more bytes than these, for itself and for each posting and position.
LIST_ROOM, POSTING_ROOM, POSITION_ROOM = 64, 10, 4


@inner_loop
def table_size(postings: int) -> int:
    return 0 if postings <= BLOCK else ROW * (1 + (postings + BLOCK - 1) // BLOCK)


@inner_loop
def cell(table: int, row: int, column: int) -> int:
    return load32(table + row * ROW + column)


@routine
def pack_postings(
    table: int, documents: np.ndarray, counts: np.ndarray, lengths: np.ndarray, frame: np.ndarray
) -> int:
    """Writes a list's table and blocks, and returns their end. `frame` is room for BLOCK + 1."""
    start = address = table + table_size(len(documents))
    following = list_count = 0
    list_sparsity = np.inf
    for first in range(0, len(documents), BLOCK):
        size = min(BLOCK, len(documents) - first)
        for i in range(size):
            frame[i] = documents[first + i] - following
            following = documents[first + i] + 1
        bit = write_frame(address * 8, frame, size)
        for i in range(size):
            frame[i] = counts[first + i] - 1
        address = (write_frame(bit, frame, size) + 7) >> 3
        if start > table:
            count, sparsity = 0, np.inf
            for i in range(first, first + size):
                count = max(count, counts[i])
                sparsity = min(sparsity, lengths[documents[i]] / counts[i])
            row = table + (first // BLOCK + 1) * ROW
            _write_row(row, following, address - start, count, sparsity)
            list_count, list_sparsity = max(list_count, count), min(list_sparsity, sparsity)
    if start > table:
        _write_row(table, 0, 0, list_count, list_sparsity)
    return address


@inner_loop
def _write_row(row: int, document: int, postings: int, count: int, sparsity: float) -> None:
    store32(row + DOCUMENT, document)
    store32(row + POSTINGS, postings)
    store32(row + POSITIONS, 0)
    store32(row + COUNT, count)
    store32(row + LENGTH, int(count * sparsity))


@routine
def pack_positions(
    table: int, start: int, counts: np.ndarray, gaps: np.ndarray, frame: np.ndarray
) -> int:
    """Writes each block's positions, every posting's at its own width, and returns their end."""
    address, gap = start, 0
    for first in range(0, len(counts), BLOCK):
        size = min(BLOCK, len(counts) - first)
        ahead = gap
        for i in range(size):
            frame[i] = width_of(gaps, ahead, ahead + counts[first + i])
            ahead += counts[first + i]
        bit = write_frame(address * 8, frame, size)
        for i in range(size):
            bit = write_bits(bit, gaps, gap, gap + counts[first + i], frame[i])
            gap += counts[first + i]
        address = (bit + 7) >> 3
        if len(counts) > BLOCK:
            store32(table + (first // BLOCK + 1) * ROW + POSITIONS, address - start)
    return address
