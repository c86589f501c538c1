"""The steps by which a run of documents is scored. Each is a loop with nothing to mispredict.

Candidates stand at the end of a ranking, in ascending order, with the gains found so far.
"""

from typing import Any, NamedTuple

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.common.jit.instructions import lowest_bit
from arcomem.index.postings.blocks import END
from arcomem.index.postings.cursor import count_at, rank, read_counts, seek, unpack
from arcomem.index.postings.lanes import LANES, load_lanes, store_lanes
from arcomem.index.postings.weighting import fill_gains
from arcomem.retrieval.evaluation.sets import add_member, count_members, place_of

SPAN = 1 << 17  # the most documents over which lists are merged at once
# Candidates are flagged in a word and then moved, or each read would wait for the last move.
_FLAGS = 64


class Stage(NamedTuple):
    """Room for the postings that are being worked on, and for a bit for each document of a span."""

    documents: np.ndarray
    counts: np.ndarray
    gains: np.ndarray
    places: np.ndarray
    present: np.ndarray


@routine
def new_stage(capacity: int) -> Stage:
    whole = np.empty((3, max(capacity + LANES, SPAN // 64)), np.int32)
    gains, present = np.empty(capacity, np.float64), np.empty(SPAN // 64, np.int64)
    return Stage(whole[0], whole[1], gains, whole[2], present)


@inner_loop
def take_block(
    cursor: Any, start: int, stop: int, documents: np.ndarray, counts: np.ndarray, size: int
) -> int:
    """Appends the current block's postings from `start` to `stop`, and up to LANES of rubbish."""
    unpack(cursor)
    first, last = rank(cursor, start), rank(cursor, stop)
    for at in range(first, last, LANES):
        store_lanes(documents, size + at - first, load_lanes(cursor.documents, at))
        store_lanes(counts, size + at - first, read_counts(cursor, at))
    return size + last - first


@inner_loop
def merge(
    stage: Stage, staged: int, start: int, stop: int, documents: np.ndarray, gains: np.ndarray
) -> int:
    """Sums the staged gains by document, and returns the number of documents."""
    present, before = stage.present[: (stop - start + 63) >> 6], stage.places
    for word in range(len(present)):
        present[word] = 0
    for i in range(staged):
        add_member(present, stage.documents[i] - start)
    size = count_members(present, before)
    for i in range(size):
        gains[i] = 0.0
    for i in range(staged):
        document = stage.documents[i]
        place = place_of(present, before, document - start)
        documents[place] = document
        gains[place] += stage.gains[i]
    return size


@inner_loop
def consult(
    cursor: Any,
    weighting: Any,
    lengths: np.ndarray,
    stage: Stage,
    documents: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Adds a list's gains to the candidates."""
    hits = 0
    for first in range(0, len(documents), _FLAGS):
        group, counts, flags = documents[first : first + _FLAGS], stage.counts[hits:], 0
        for i in range(len(group)):
            found = seek(cursor, group[i])
            if found == END:
                break
            flags |= int(found == group[i]) << i
            counts[i] = count_at(cursor, cursor.at)
        while flags:
            at = lowest_bit(flags)
            stage.documents[hits], stage.counts[hits] = group[at], counts[at]
            stage.places[hits] = first + at
            hits, flags = hits + 1, flags & flags - 1
    fill_gains(weighting, stage.documents, stage.counts, lengths, stage.gains, 0, hits)
    for i in range(hits):
        gains[stage.places[i]] += stage.gains[i]


@inner_loop
def keep_allowed(allowed: np.ndarray, documents: np.ndarray, gains: np.ndarray, size: int) -> int:
    kept = 0
    for i in range(size):
        document = documents[i]
        documents[kept], gains[kept] = document, gains[i]
        kept += allowed[document]
    return kept


@inner_loop
def keep_above(
    least: float,
    weight: float,
    penalties: np.ndarray,
    documents: np.ndarray,
    gains: np.ndarray,
    size: int,
) -> int:
    """Keeps the candidates whose gains and weighted penalty come to more than `least`."""
    kept = 0
    for first in range(0, size, _FLAGS):
        flags = 0
        for i in range(min(_FLAGS, size - first)):
            at = first + i
            penalty = weight * penalties[documents[at]] if len(penalties) else 0.0
            flags |= int(gains[at] + penalty > least) << i
        while flags:
            at = first + lowest_bit(flags)
            documents[kept], gains[kept] = documents[at], gains[at]
            kept, flags = kept + 1, flags & flags - 1
    return kept
