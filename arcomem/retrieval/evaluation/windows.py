"""Counts a window of plain terms straight from their packed lists."""

from typing import Any

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.blocks import BLOCK, END, pack_postings
from arcomem.index.postings.cursor import ascending, open_positions, read_positions, rewind, seek
from arcomem.index.postings.lanes import LANES, holds, last_lane
from arcomem.index.postings.lexicon import SHORT_TABLE_AT, locate
from arcomem.index.postings.pages import verify
from arcomem.retrieval.evaluation.proximity import Operands, match_ordered, match_unordered


@routine
def pack_window(
    cursors: np.ndarray,
    width: int,
    ordered: bool,
    file: Any,
    lengths: np.ndarray,
    longest: int,
    address: int,
) -> int:
    """Packs a window's counts in one segment as a list at `address`, and returns the list's end.

    `cursors` are those of the window's terms. The first becomes that of the new list.
    """
    terms = len(cursors)
    by_rarity, room = np.empty(terms, np.int64), LANES
    for term in range(terms):
        cursor, place = cursors[term], term
        if not cursor.df or (ordered and terms > longest):
            locate(cursors[0], address, 0, 0, 0)
            return address
        verify(file, cursor.positions, cursor.end)
        rewind(cursor)
        room += min(cursor.cf - cursor.df + 1, longest)
        while place and cursors[by_rarity[place - 1]].cf > cursor.cf:
            by_rarity[place] = by_rarity[place - 1]
            place -= 1
        by_rarity[place] = term

    positions = np.empty(room, np.int64)
    operands = Operands(
        positions, positions, 1, np.empty(terms + 1, np.int64), np.empty(terms, np.int64)
    )
    rarest, second = cursors[by_rarity[0]], cursors[by_rarity[1]]
    documents, counts = np.empty(rarest.df, np.int32), np.empty(rarest.df, np.int32)
    df = cf = 0
    document = seek(rarest, 0)
    while document != END:
        found = seek(second, document)
        if found == END:
            break
        if found == document:
            if ordered and width == 1:
                count = _count_phrase(cursors, by_rarity, document, positions)
            else:
                count = _count_window(cursors, by_rarity, document, operands, width, ordered)
            documents[np.uint64(df)], counts[np.uint64(df)] = document, count
            df += count > 0
            cf += count
        if found + 1 < rarest.limit:  # A step is cheaper than a leap, and waits for nothing.
            rarest.at += 1
            document = rarest.documents[np.uint64(rarest.at)]
        else:
            document = seek(rarest, max(found, document + 1))

    cursors[0].base = 0
    locate(cursors[0], address, df, cf, file.address + SHORT_TABLE_AT)
    frame = np.empty(BLOCK + 1, np.int32)
    return pack_postings(address, documents[:df], counts[:df], lengths, frame)


@inner_loop
def _count_phrase(
    cursors: np.ndarray, by_rarity: np.ndarray, document: int, begins: np.ndarray
) -> int:
    """The rarest term says where the phrase may begin, and each of the others narrows that."""
    found = read_positions(cursors[np.uint64(by_rarity[0])], -by_rarity[0], begins, 0)
    for turn in range(1, len(cursors)):
        cursor = cursors[np.uint64(by_rarity[turn])]
        if turn > 1 and seek(cursor, document) != document:
            return 0
        bit, width, left = open_positions(cursor)
        last, tried, kept = -by_rarity[turn] - 1, 0, 0
        while left > 0 and tried < found:
            places = ascending(bit, width, last, left)
            last, bit, left = last_lane(places), bit + LANES * width, left - LANES
            while tried < found and begins[np.uint64(tried)] <= last:
                begin = begins[np.uint64(tried)]
                begins[np.uint64(kept)] = begin
                kept += holds(places, begin)
                tried += 1
        found = kept
        if not found:
            break
    return found


@inner_loop
def _count_window(
    cursors: np.ndarray,
    by_rarity: np.ndarray,
    document: int,
    operands: Operands,
    width: int,
    ordered: bool,
) -> int:
    for turn in range(2, len(cursors)):
        if seek(cursors[by_rarity[turn]], document) != document:
            return 0
    starts = operands.starts
    starts[0] = 0
    for term in range(len(cursors)):
        starts[term + 1] = read_positions(cursors[term], 0, operands.begins, starts[term])
    if ordered:
        return match_ordered(operands, width, None)
    return match_unordered(operands, width, None)
