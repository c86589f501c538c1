"""Finds and orders the best scores, by a stable distribution sort that skips the rest."""

from typing import NamedTuple

import numpy as np

from arcomem.common.jit import flat_routine, inner_loop, routine

FEW = 16  # Insertion sorts ranges up to this size.


class Ranking(NamedTuple):
    """Documents with finite scores, and room to sort them."""

    documents: np.ndarray
    scores: np.ndarray
    spare_documents: np.ndarray
    spare_scores: np.ndarray
    buckets: np.ndarray
    tally: np.ndarray
    pending: np.ndarray


@routine
def new_ranking(capacity: int) -> Ranking:
    whole, real = np.empty((4, capacity + 2), np.uint32), np.empty((2, capacity), np.float64)
    documents = np.empty(capacity, np.int32)
    return Ranking(documents, real[0], whole[0], real[1], whole[1], whole[2], whole[3])


@flat_routine
def select(ranking: Ranking, size: int, first: int, stop: int) -> None:
    """Puts the entries that rank from `first` to `stop` in their places, with better ones before.

    Equal scores keep their order, so documents that were added in ascending order win ties so.
    """
    pending, waiting = ranking.pending, 2
    pending[0], pending[1] = 0, size
    while waiting:
        waiting -= 2
        low, high = np.int64(pending[waiting]), np.int64(pending[waiting + 1])
        if high - low <= FEW or not _distribute(ranking, low, high):
            continue
        start = low
        for bucket in range(high - low):
            end = np.int64(ranking.tally[bucket])
            if end - start > FEW and end > first and start < stop:
                pending[waiting], pending[waiting + 1] = start, end
                waiting += 2
            start = end
    _insertion_sort(ranking, max(first - FEW, 0), min(stop + FEW, size))


@inner_loop
def _distribute(ranking: Ranking, low: int, high: int) -> bool:
    """Spreads a range over as many buckets, leaving their ends in `tally`, unless all are tied."""
    documents, scores, size = ranking.documents[low:high], ranking.scores[low:high], high - low
    spare_documents, spare_scores, buckets, tally = ranking[2:6]
    best = worst = scores[0]
    for i in range(size):
        best = scores[i] if scores[i] > best else best
        worst = scores[i] if scores[i] < worst else worst
    if best == worst:
        return False
    for i in range(size):
        buckets[i] = np.int32((best - scores[i]) / (best - worst) * (size - 1))
        spare_documents[i], spare_scores[i], tally[i] = documents[i], scores[i], 0
    for i in range(size):
        tally[buckets[i]] += 1
    start = low
    for bucket in range(size):
        tally[bucket], start = start, start + tally[bucket]
    for i in range(size):
        place = tally[buckets[i]]
        tally[buckets[i]] = place + 1
        ranking.documents[place], ranking.scores[place] = spare_documents[i], spare_scores[i]
    return True


@inner_loop
def _insertion_sort(ranking: Ranking, low: int, high: int) -> None:
    documents, scores = ranking.documents[low:high], ranking.scores[low:high]
    for i in range(1, len(scores)):
        document, score, place = documents[i], scores[i], i
        while place > 0 and scores[place - 1] < score:
            documents[place], scores[place] = documents[place - 1], scores[place - 1]
            place -= 1
        documents[place], scores[place] = document, score
