"""Ranks a weighted sum of lists by scoring every posting into an array of all the documents.

Where lists are short and documents few, this takes less time than finding what to skip. Gains are
added in the same order as in `maxscore`, so the scores are the same to the last bit.
"""

from typing import Any

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.index.postings.blocks import BLOCK, END
from arcomem.index.postings.cursor import rewind
from arcomem.index.postings.weighting import fill_gains
from arcomem.retrieval.evaluation.candidates import Stage, take_block
from arcomem.retrieval.evaluation.maxscore import Documents, Sum
from arcomem.retrieval.evaluation.top import FEW, Ranking, select

# As measured: a posting costs as much as so many documents, and pruning a list so many postings.
_DOCUMENTS_PER_POSTING, _POSTINGS_PER_LIST = 6, 1500
_UNTOUCHED = -(2**63)  # the bits of -0.0, which no sum of gains has
_GROUP = 32  # documents, which vector code compares with the threshold at once


@inner_loop
def is_worth_scoring_all(cursors: np.ndarray, query: Sum, documents: int) -> bool:
    cost = documents // _DOCUMENTS_PER_POSTING
    for term in query.order:
        for segment in range(len(cursors)):
            cost += cursors[segment, term].df
    return cost < (len(query.order) - 1) * _POSTINGS_PER_LIST


@routine
def rank_all(
    cursors: np.ndarray, query: Sum, k: int, documents: Documents, stage: Stage, top: Ranking
) -> int:
    """As `rank_sum`. The room for a run in `top` is ample for `FEW + _GROUP`."""
    lengths = documents.lengths
    sums = np.empty(len(lengths), np.float64)
    for document in range(len(sums)):
        sums[document] = -0.0
    for term in query.order:
        for segment in range(len(cursors)):
            _add_list(cursors[segment, term], query.weightings[term], lengths, stage, sums)
    _finish(sums, query, documents)
    return _best(sums, k, top)


@inner_loop
def _add_list(
    cursor: Any, weighting: Any, lengths: np.ndarray, stage: Stage, sums: np.ndarray
) -> None:
    rewind(cursor)
    staged = 0
    for block in range(cursor.blocks):
        cursor.block = block
        staged = take_block(cursor, 0, END, stage.documents, stage.counts, staged)
        if block + 1 == cursor.blocks or staged + BLOCK > len(stage.gains):
            fill_gains(weighting, stage.documents, stage.counts, lengths, stage.gains, 0, staged)
            for i in range(staged):
                sums[stage.documents[i]] += stage.gains[i] + 0.0  # never -0.0
            staged = 0


@inner_loop
def _finish(sums: np.ndarray, query: Sum, documents: Documents) -> None:
    """Turns the sums into scores, with minus infinity for a document that is no candidate."""
    _, penalties, allowed = documents
    for i in range(len(sums)):
        rest = query.absent + (query.weight * penalties[i] if len(penalties) else 0)
        is_match = np.float64(sums[i]).view(np.int64) != _UNTOUCHED
        sums[i] = sums[i] + rest if is_match and (not len(allowed) or allowed[i]) else -np.inf


@inner_loop
def _best(scores: np.ndarray, k: int, top: Ranking) -> int:
    size, threshold = 0, -np.inf
    for first in range(0, len(scores), _GROUP):
        group, better = scores[first : first + _GROUP], 0
        for i in range(len(group)):
            better += group[i] > threshold
        for i in range(len(group) if better else 0):
            top.documents[size], top.scores[size] = first + i, group[i]
            size += group[i] > threshold
        if size >= 2 * k + FEW:
            select(top, size, k - 1, k)
            size, threshold = k, top.scores[k - 1]
    select(top, size, 0, k)
    return min(size, k)
