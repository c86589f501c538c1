"""Counts a window of plain terms straight from their packed lists."""

from typing import Any

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.common.jit.instructions import lowest_bit
from arcomem.index.postings.bits import read_bits
from arcomem.index.postings.blocks import BLOCK, END, pack_postings
from arcomem.index.postings.cursor import (
    ascending,
    open_positions,
    prefetch_positions,
    rank,
    read_positions,
    rewind,
    seek,
    skip,
    unpack,
)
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
    while document != END and skip(second, document):
        prefetch_positions(second)
        unpack(second)
        following, places, second_places = _intersect(rarest, second)
        while places:
            rarest.at, second.at = lowest_bit(places), lowest_bit(second_places)
            places, second_places = places & (places - 1), second_places & (second_places - 1)
            document = rarest.documents[rarest.at]
            if ordered and width == 1:
                count = _count_phrase(cursors, by_rarity, document, positions)
            else:
                count = _count_window(cursors, by_rarity, document, operands, width, ordered)
            documents[df], counts[df] = document, count
            df += count > 0
            cf += count
        if following == rarest.size:
            document = seek(rarest, seek(second, rarest.limit))
        elif second.block + 1 < second.blocks:
            rarest.at, document = following, rarest.documents[following]
        else:
            break

    cursors[0].base = 0
    locate(cursors[0], address, df, cf, file.address + SHORT_TABLE_AT)
    frame = np.empty(BLOCK + 1, np.int32)
    return pack_postings(address, documents[:df], counts[:df], lengths, frame)


@inner_loop
def _intersect(rarer: Any, other: Any) -> tuple[int, int, int]:
    """Finds the documents that two unpacked blocks share, with no branch to guess for each.

    Returns the rarer's first posting beyond the other's block, and a bit for each place in each.
    """
    at, own_places, other_places = rarer.at, 0, 0
    while at < rarer.size and rarer.documents[at] < other.limit:
        document = rarer.documents[at]
        place = rank(other, document)
        shared = np.int64(other.documents[place] == document)
        own_places |= shared << at
        other_places |= shared << place
        at += 1
    return at, own_places, other_places


@inner_loop
def _count_phrase(
    cursors: np.ndarray, by_rarity: np.ndarray, document: int, begins: np.ndarray
) -> int:
    """The rarest term says where the phrase may begin, and each of the others narrows that."""
    found = read_positions(cursors[by_rarity[0]], -by_rarity[0], begins, 0)
    for turn in range(1, len(cursors)):
        cursor = cursors[by_rarity[turn]]
        if turn > 1 and (not found or seek(cursor, document) != document):
            return 0
        bit, width, left = open_positions(cursor)
        if left == found == 1:  # the usual case in short documents
            found = np.int64(read_bits(bit, width) - by_rarity[turn] == begins[0])
            continue
        last, tried, kept = -by_rarity[turn] - 1, 0, 0
        while left > 0 and tried < found:
            places = ascending(bit, width, last, left)
            last, bit, left = last_lane(places), bit + LANES * width, left - LANES
            while tried < found and begins[tried] <= last:
                begin = begins[tried]
                begins[kept] = begin
                kept += holds(places, begin)
                tried += 1
        found = kept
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
