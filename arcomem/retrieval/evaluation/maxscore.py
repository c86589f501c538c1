"""Ranks a weighted sum of lists with block-max MaxScore, which is rank-safe.

After Turtle and Flood (1995), in runs of documents as Lucene does it. Lists stand in order of
importance. Once k scores are known, the last lists can't lift a document into the top k by
themselves, so they are only consulted about documents that the essential lists put forward.
Gains are always added in the lists' order, so that pruning can't change a score's last bit.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.blocks import BLOCK, COUNT, END, LENGTH, cell
from arcomem.index.postings.cursor import block_limit, rewind, seek, skip
from arcomem.index.postings.weighting import fill_gains, gain
from arcomem.retrieval.evaluation.candidates import (
    SPAN,
    Stage,
    consult,
    keep_above,
    keep_allowed,
    merge,
    take_block,
)
from arcomem.retrieval.evaluation.top import Ranking, select

RUN_BLOCKS, LIST_BLOCKS = 96, 6  # A run takes up to so many blocks in all, or so many of each list.
SLACK = 1e-9  # Bounds are trusted only to this relative precision.


class Documents(NamedTuple):
    """What a ranking knows of every document. An empty array stands for all zero, or all true."""

    lengths: np.ndarray
    penalties: np.ndarray
    allowed: np.ndarray


class Sum(NamedTuple):
    """Lists in order of importance. A score is their gains and `absent + weight * penalty`."""

    order: np.ndarray
    weightings: np.ndarray
    absent: float
    weight: float


@inner_loop
def run_room(lists: int) -> int:
    """The most postings in a run."""
    return max(RUN_BLOCKS, lists * LIST_BLOCKS) * BLOCK


@inner_loop
def rank_sum(
    cursors: np.ndarray,
    bases: np.ndarray,
    query: Sum,
    k: int,
    documents: Documents,
    stage: Stage,
    top: Ranking,
) -> int:
    """Leaves the best k documents of a [segment, list] grid in `top`, and returns how many.

    `stage` has room for a run, and `top` for 2 * k more.
    """
    scout, threshold = _choose_scout(cursors, query, k), -np.inf
    while True:
        order = query.order if scout < 0 else query.order[scout : scout + 1]
        lists, size = Sum(order, query.weightings, query.absent, query.weight), 0
        for segment in range(len(cursors)):
            size, threshold = _scan(
                cursors[segment],
                bases[segment + 1],
                lists,
                k,
                documents,
                stage,
                top,
                size,
                threshold,
            )
        select(top, size, 0 if scout < 0 else k - 1, k)
        if scout < 0:
            return min(size, k)
        scout, threshold = -1, _loosened(top.scores[k - 1], query) if size >= k else -np.inf


@inner_loop
def _choose_scout(cursors: np.ndarray, query: Sum, k: int) -> int:
    """A short list whose k-th score alone is a first threshold, or -1 if there is none."""
    scout, scout_size, total = -1, 0, 0
    for i in range(len(query.order)):
        if query.weightings[query.order[i]].scale < 0:  # BM25's, for a term in every document
            return -1
        size = 0
        for segment in range(len(cursors)):
            size += cursors[segment, query.order[i]].df
        if size >= k and not scout_size:
            scout, scout_size = i, size
        total += size
    return scout if scout_size * 8 < total else -1


@inner_loop
def _loosened(threshold: float, query: Sum) -> float:
    """A score near 0 can be the sum of large parts, and has their rounding errors."""
    return threshold - SLACK * (1 + abs(threshold) + abs(query.absent))


@routine
def _bound(cursor: Any, row: int, weighting: Any) -> tuple[float, float]:
    """The most that a row's postings gain, and the most net of their share of the penalty."""
    if not cursor.df:
        return 0.0, 0.0
    count = min(cell(cursor.table, row, COUNT), cursor.cf - cursor.df + 1)
    length = max(cell(cursor.table, row, LENGTH), count)
    most = net = max(gain(weighting, float(count), length), 0.0)
    if weighting.mu:
        net = max(most - weighting.scale * math.log(1 + length / weighting.mu), 0.0)
    return most, net


@inner_loop
def _scan(
    cursors: np.ndarray,
    end: int,
    query: Sum,
    k: int,
    documents: Documents,
    stage: Stage,
    top: Ranking,
    size: int,
    threshold: float,
) -> tuple[int, float]:
    """Adds one segment's documents that beat the threshold to `top`; returns both as they end."""
    order, weightings, absent, weight = query
    lengths, penalties, allowed = documents
    most = reach = 0.0
    for i in range(len(order) - 1, -1, -1):
        cursor, weighting = cursors[order[i]], weightings[order[i]]
        rewind(cursor)
        own_most, weighting.net = _bound(cursor, 0, weighting)
        weighting.most_onwards = most = most + own_most
        weighting.net_onwards = reach = reach + weighting.net

    # Runs start short, to learn a threshold early.
    stop, blocks, essential = 0, 1 + (k + k // 2) // BLOCK, len(order)
    while True:
        floor = _loosened(threshold, query) - absent
        while essential and weightings[order[essential - 1]].net_onwards < floor:
            essential -= 1
        blocks = min(blocks, max(RUN_BLOCKS // max(essential, 1), LIST_BLOCKS))
        start, stop = _next_run(cursors, order[:essential], stop, end, blocks)
        if start == END:
            return size, threshold
        blocks *= 3

        numbers, scores = top.documents[size:], top.scores[size:]
        staged, gains = (stage.documents, stage.gains) if essential > 1 else (numbers, scores)
        count = 0
        for i in range(essential):
            cursor, weighting, first = cursors[order[i]], weightings[order[i]], count
            needed, target = floor - (reach - weighting.net), start
            while target < stop and skip(cursor, target):
                if needed <= 0 or _bound(cursor, cursor.block + 1, weighting)[1] >= needed:
                    count = take_block(cursor, target, stop, staged, stage.counts, count)
                target = block_limit(cursor, cursor.block)
            fill_gains(weighting, staged, stage.counts, lengths, gains, first, count)
        if essential > 1:
            count = merge(stage, count, start, stop, numbers, scores)
        if len(allowed):
            count = keep_allowed(allowed, numbers, scores, count)

        for i in range(essential, len(order)):
            cursor, weighting = cursors[order[i]], weightings[order[i]]
            least = floor - weighting.most_onwards
            count = keep_above(least, weight, penalties, numbers, scores, count)
            consult(cursor, weighting, lengths, stage, numbers[:count], scores)
        for i in range(count if absent or len(penalties) else 0):
            scores[i] += absent + (weight * penalties[numbers[i]] if len(penalties) else 0)
        size += keep_above(threshold, 0.0, penalties[:0], numbers, scores, count)

        if size >= k + k // 2 and (stop < end or end < len(lengths)):
            select(top, size, k - 1, k)
            size, threshold = k, top.scores[k - 1]


@inner_loop
def _next_run(
    cursors: np.ndarray, essential: np.ndarray, after: int, end: int, blocks: int
) -> tuple[int, int]:
    """The next documents of the essential lists, so far as none needs more than so many blocks."""
    start, stop = END, end
    for term in essential:
        cursor = cursors[term]
        start = min(start, seek(cursor, after))
        if cursor.block + blocks < cursor.blocks:
            stop = min(stop, block_limit(cursor, cursor.block + blocks - 1))
    return start, min(stop, start + SPAN) if len(essential) > 1 else stop
