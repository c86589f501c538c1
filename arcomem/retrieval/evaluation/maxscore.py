"""Ranks a weighted sum of lists with block-max MaxScore, which is rank-safe.

After Turtle and Flood (1995), in windows of documents as Lucene does it. Lists stand in order of
importance. Once k scores are known, the last lists can't lift a document into the top k by
themselves, so they are only consulted about documents that the essential lists put forward.
Gains are always added in the lists' order, so that pruning can't change a score's last bit.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.blocks import COUNT, END, LENGTH, cell
from arcomem.index.postings.cursor import block_limit, count_at, rank, rewind, seek, skip, unpack
from arcomem.index.postings.memory import lowest_bit
from arcomem.index.postings.weighting import gain
from arcomem.index.scorers import DIRICHLET, Scorer
from arcomem.retrieval.evaluation.top import Ranking, select

FIRST_WINDOW, WINDOW = 512, 8192  # Windows start small, to learn a threshold early.
SLACK = 1e-9  # Bounds are trusted only to this relative precision.


class Documents(NamedTuple):
    """What a ranking knows of every document. An empty array stands for all zero, or all true."""

    lengths: np.ndarray
    penalties: np.ndarray
    allowed: np.ndarray


class Sum(NamedTuple):
    """A query: its score is `absent + weight * penalty` and the gains of the lists in `order`."""

    scorer: Scorer
    order: np.ndarray
    weightings: np.ndarray
    absent: float
    weight: float


class Accumulators(NamedTuple):
    """The gains of a run of documents, and a bit for each that has any. Zero between uses."""

    gains: np.ndarray
    touched: np.ndarray


@routine
def rank_sum(
    cursors: np.ndarray,
    query: Sum,
    k: int,
    documents: Documents,
    window: Accumulators,
    top: Ranking,
) -> int:
    """Leaves the best k documents of a [segment, list] grid in `top`, and returns how many.

    `top` has room for 2 * k + WINDOW.
    """
    threshold = -np.inf
    # reach[i] bounds what lists i and later can do for a score, and gains[i] ignores penalties.
    reach, gains = np.empty(len(query.order) + 1), np.empty(len(query.order) + 1)
    scout = _choose_scout(cursors, query, k)
    for order in (query.order[scout : scout + 1], query.order):
        size = 0
        for segment in range(len(cursors)):
            _bound_lists(cursors[segment], query, order, reach, gains)
            size, threshold = _scan(
                cursors[segment],
                query,
                order,
                reach,
                gains,
                k,
                documents,
                window,
                top,
                size,
                threshold,
            )
        if len(order) == len(query.order):
            break
        if size >= k:
            select(top, size, k - 1, k)
            threshold = _loosened(top.scores[k - 1])
    select(top, size, 0, k)
    return min(size, k)


@inner_loop
def _choose_scout(cursors: np.ndarray, query: Sum, k: int) -> int:
    """A short list whose k-th score alone is a first threshold. Past the end if there is none."""
    scout, scout_size, total = len(query.order), 0, 0
    for i in range(len(query.order)):
        if query.weightings[query.order[i]].scale < 0:  # BM25's, for a term in every document
            return len(query.order)
        size = 0
        for segment in range(len(cursors)):
            size += cursors[segment, query.order[i]].df
        if size >= k and not scout_size:
            scout, scout_size = i, size
        total += size
    return scout if scout_size * 8 < total else len(query.order)


@inner_loop
def _loosened(threshold: float) -> float:
    return threshold - SLACK * (1 + abs(threshold))


@inner_loop
def _bound_lists(
    cursors: np.ndarray, query: Sum, order: np.ndarray, reach: np.ndarray, gains: np.ndarray
) -> None:
    reach[len(order)] = gains[len(order)] = 0.0
    for i in range(len(order) - 1, -1, -1):
        cursor, most, net = cursors[order[i]], 0.0, 0.0
        rewind(cursor)
        if cursor.df:
            most, net = _bound(cursor, 0, query.weightings[order[i]], query.scorer)
        gains[i], reach[i] = gains[i + 1] + most, reach[i + 1] + net


@routine
def _bound(cursor: Any, row: int, weighting: Any, scorer: Scorer) -> tuple[float, float]:
    """The most that a row's postings gain, and the most net of their share of the penalty."""
    count = min(cell(cursor.table, row, COUNT), cursor.cf - cursor.df + 1)
    length = max(cell(cursor.table, row, LENGTH), count)
    most = net = max(gain(weighting, count, length), 0.0)
    if scorer.kind == DIRICHLET:
        net = max(most - weighting.weight * math.log(1 + length / scorer.first), 0.0)
    return most, net


@inner_loop
def _scan(
    cursors: np.ndarray,
    query: Sum,
    order: np.ndarray,
    reach: np.ndarray,
    gains: np.ndarray,
    k: int,
    documents: Documents,
    window: Accumulators,
    top: Ranking,
    size: int,
    threshold: float,
) -> tuple[int, float]:
    """Adds one segment's documents that beat the threshold to `top`; returns both as they end."""
    stop, span, essential = 0, FIRST_WINDOW, len(order)
    while True:
        floor = _loosened(threshold)
        while essential and query.absent + reach[essential - 1] < floor:
            essential -= 1
        start = END
        for i in range(essential):
            start = min(start, seek(cursors[order[i]], stop))
        if start == END:
            return size, threshold
        stop, span = min(start + span, END), min(2 * span, WINDOW)

        for i in range(essential):
            needed = floor - query.absent - (reach[0] - reach[i] + reach[i + 1])
            cursor, weighting = cursors[order[i]], query.weightings[order[i]]
            _accumulate(cursor, weighting, query, needed, documents.lengths, start, stop, window)
        end = _collect(window, start, stop, documents.allowed, top, size)
        for i in range(essential, len(order)):
            end = _sift(query, documents, floor - gains[i], top, size, end)
            _consult(cursors[order[i]], query.weightings[order[i]], documents, top, size, end)
        size = _admit(query, documents, threshold, top, size, end)

        if size >= k + k // 2:
            select(top, size, k - 1, k)
            size, threshold = k, top.scores[k - 1]


@inner_loop
def _accumulate(
    cursor: Any,
    weighting: Any,
    query: Sum,
    needed: float,
    lengths: np.ndarray,
    start: int,
    stop: int,
    window: Accumulators,
) -> None:
    """Adds a list's gains to the window, leaving out blocks that can't give what is `needed`."""
    target = start
    while target < stop and skip(cursor, target):
        if needed <= 0 or _bound(cursor, cursor.block + 1, weighting, query.scorer)[1] >= needed:
            unpack(cursor)
            for at in range(np.uint64(rank(cursor, target)), np.uint64(rank(cursor, stop))):
                document = cursor.documents[at]
                count, length = count_at(cursor, np.int64(at)), lengths[np.uint64(document)]
                slot = document - start
                window.gains[np.uint64(slot)] += gain(weighting, count, length)
                window.touched[np.uint64(slot >> 6)] |= 1 << (slot & 63)
        target = block_limit(cursor, cursor.block)


@inner_loop
def _collect(
    window: Accumulators, start: int, stop: int, allowed: np.ndarray, top: Ranking, end: int
) -> int:
    """Moves the window's allowed documents, with their gains, to the end of `top`."""
    for word in range((stop - start + 63) >> 6):
        bits = window.touched[word]
        window.touched[word] = 0
        while bits:
            slot = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            top.documents[np.uint64(end)] = start + slot
            top.scores[np.uint64(end)] = window.gains[np.uint64(slot)]
            window.gains[np.uint64(slot)] = 0.0
            end += allowed[np.uint64(start + slot)] if len(allowed) else True
    return end


@inner_loop
def _base(query: Sum, documents: Documents, document: int) -> float:
    if len(documents.penalties):
        return query.absent + query.weight * documents.penalties[document]
    return query.absent


@inner_loop
def _sift(query: Sum, documents: Documents, least: float, top: Ranking, kept: int, end: int) -> int:
    """Keeps the candidates that score at least so much already."""
    for i in range(np.uint64(kept), np.uint64(end)):
        document, gains = top.documents[i], top.scores[i]
        top.documents[np.uint64(kept)], top.scores[np.uint64(kept)] = document, gains
        kept += gains + _base(query, documents, document) >= least
    return kept


@inner_loop
def _consult(
    cursor: Any, weighting: Any, documents: Documents, top: Ranking, first: int, end: int
) -> None:
    """Adds a list's gains to the candidates."""
    for i in range(np.uint64(first), np.uint64(end)):
        document = top.documents[i]
        found = seek(cursor, document)
        if found == END:
            return
        extra = gain(weighting, count_at(cursor, cursor.at), documents.lengths[document])
        top.scores[i] += extra * (found == document)


@inner_loop
def _admit(
    query: Sum, documents: Documents, threshold: float, top: Ranking, kept: int, end: int
) -> int:
    """Turns the candidates' gains into scores, and keeps those that beat the threshold."""
    for i in range(np.uint64(kept), np.uint64(end)):
        document = top.documents[i]
        score = top.scores[i] + _base(query, documents, document)
        top.documents[np.uint64(kept)], top.scores[np.uint64(kept)] = document, score
        kept += score > threshold
    return kept
