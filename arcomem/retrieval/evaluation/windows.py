"""Counts a window of plain terms straight from their packed lists."""

from typing import Any

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.bits import read_bits
from arcomem.index.postings.blocks import BLOCK, END, pack_postings
from arcomem.index.postings.cursor import count_at, open_positions, read_positions, rewind, seek
from arcomem.index.postings.lexicon import SHORT_TABLE_AT, locate
from arcomem.index.postings.pages import verify
from arcomem.retrieval.evaluation.proximity import Operands, match_ordered, match_unordered


def new_stamps(lengths: np.ndarray) -> np.ndarray:
    """One thread's room for matching phrases. Element 0 holds the last stamp that was used."""
    return np.zeros(2 * int(lengths.max(initial=0)) + 2, np.int64)


@routine
def pack_window(
    cursors: np.ndarray,
    width: int,
    ordered: bool,
    file: Any,
    lengths: np.ndarray,
    stamps: np.ndarray,
    address: int,
) -> int:
    """Packs a window's counts in one segment as a list at `address`, and returns the list's end.

    `cursors` are those of the window's terms. The first becomes that of the new list.
    """
    terms = len(cursors)
    by_rarity, room = np.empty(terms, np.int64), 0
    for term in range(terms):
        cursor, place = cursors[term], term
        if not cursor.df or terms > len(stamps) // 2 and ordered:  # longer than any document
            locate(cursors[0], address, 0, 0, 0)
            return address
        verify(file, cursor.positions, cursor.end)
        rewind(cursor)
        room += min(cursor.cf - cursor.df + 1, len(stamps))
        while place and cursors[by_rarity[place - 1]].cf > cursor.cf:
            by_rarity[place] = by_rarity[place - 1]
            place -= 1
        by_rarity[place] = term

    is_phrase = ordered and width == 1
    positions = np.empty(0 if is_phrase else room, np.int64)
    operands = Operands(
        positions, positions, 1, np.empty(terms + 1, np.int64), np.empty(terms, np.int64)
    )
    no_matches = np.empty((0, 0), np.int64)
    rarest, second = cursors[by_rarity[0]], cursors[by_rarity[1]]
    documents, counts = np.empty(rarest.df, np.int32), np.empty(rarest.df, np.int32)
    df = cf = 0
    document = _seek_both(rarest, second, 0)
    while document != END:
        if is_phrase:
            count = _count_phrase(cursors, by_rarity, document, stamps)
        else:
            count = _count_window(cursors, document, operands, width, ordered, no_matches)
        documents[df], counts[df] = document, count
        df += count > 0
        cf += count
        document = _seek_both(rarest, second, document + 1)

    cursors[0].base = 0
    locate(cursors[0], address, df, cf, file.address + SHORT_TABLE_AT)
    frame = np.empty(BLOCK + 1, np.int32)
    return pack_postings(address, documents[:df], counts[:df], lengths, frame)


@inner_loop
def _seek_both(rarer: Any, other: Any, target: int) -> int:
    """The first document at or after `target` that is in two lists, or END."""
    while True:
        document = seek(rarer, target)
        target = END if document == END else seek(other, document)
        if target == document or target == END:
            return target


@inner_loop
def _count_phrase(
    cursors: np.ndarray, by_rarity: np.ndarray, document: int, stamps: np.ndarray
) -> int:
    """Each term stamps the places where the phrase would end, if the term before it did too.

    Unlike merging, this has no branch for the processor to guess.
    """
    found = 0
    for turn in range(len(cursors)):
        cursor = cursors[by_rarity[turn]]
        if turn > 1 and seek(cursor, document) != document:
            return 0
        bit, width = open_positions(cursor)
        place, earlier = len(cursors) - by_rarity[turn] - 1, stamps[0]
        stamps[0], found = earlier + 1, 0
        for i in range(count_at(cursor, cursor.at)):
            place += read_bits(bit + i * width, width) + 1
            continues = (turn == 0) | (stamps[np.uint64(place)] == earlier)
            stamps[np.uint64(place)] = (earlier + 1) * continues
            found += continues
        if not found:
            break
    return found


@inner_loop
def _count_window(
    cursors: np.ndarray,
    document: int,
    operands: Operands,
    width: int,
    ordered: bool,
    no_matches: np.ndarray,
) -> int:
    for term in range(len(cursors)):
        if seek(cursors[term], document) != document:
            return 0
    starts = operands.starts
    starts[0] = 0
    for term in range(len(cursors)):
        starts[term + 1] = read_positions(cursors[term], 0, operands.begins, starts[term])
    if ordered:
        return match_ordered(operands, width, no_matches)
    return match_unordered(operands, width, no_matches)
