"""Galago's scorers, split so that a ranking need touch only the documents that hold a term.

    score = absent + weight * penalty(length) + gain(count, length)

The gain is 0 where the count is, and only Dirichlet has a penalty, which is never positive.
"""

import math
from typing import Any

import numpy as np

from arcomem.common.jit import flat_kernel, flat_routine, inner_loop, routine
from arcomem.index.scorers import BINS, BM25, DIRICHLET, LINEAR, Scorer

REMEMBERED = 64  # Dirichlet's gain depends on the count alone, and is kept for counts below this

WEIGHTING = np.dtype(
    [("kind", np.int64)]
    + [(name, np.float64) for name in ("absent", "scale", "a", "b", "mu")]
    # for a ranking: a usual gain, the most net of penalty, and bounds for this and later lists
    + [(name, np.float64) for name in ("typical", "net", "most_onwards", "net_onwards")]
    + [("gains", np.float64, REMEMBERED)],
    align=True,
)


@routine
def prepare(
    weighting: Any, scorer: Scorer, weight: float, cf: float, df: int, tokens: int, documents: int
) -> None:
    """Works out the constants for one term. The scorer of bins has the step as its parameter."""
    tokens = max(tokens, 1)
    background = scorer.second or (cf or 0.5) / tokens
    weighting.kind, weighting.mu = scorer.kind, 0.0
    weighting.absent, weighting.scale = 0.0, weight
    if scorer.kind == DIRICHLET:
        weighting.absent = weight * math.log(background)
        weighting.a, weighting.mu = 1 / (scorer.first * background), scorer.first
        for count in range(REMEMBERED):
            weighting.gains[count] = 0.0
    elif scorer.kind == LINEAR:
        weighting.absent = weight * math.log((1 - scorer.first) * background)
        weighting.a = scorer.first / ((1 - scorer.first) * background)
    elif scorer.kind == BM25:
        k, b = scorer.first, scorer.second
        weighting.scale = weight * math.log(documents / (df + 0.5)) * (k + 1)
        weighting.a, weighting.b = k * (1 - b), k * b * documents / tokens
    else:
        weighting.scale = weight * scorer.first


@inner_loop
def gain(weighting: Any, count: float, length: int) -> float:
    if weighting.kind == BM25:
        return _bm25(weighting.scale, weighting.a, weighting.b, count, float(length))
    if weighting.kind == DIRICHLET:
        whole = np.uint64(count)
        if count >= REMEMBERED or whole != count:
            return weighting.scale * math.log(1 + weighting.a * count)
        if not weighting.gains[whole]:
            weighting.gains[whole] = weighting.scale * math.log(1 + weighting.a * count)
        return weighting.gains[whole]
    if weighting.kind == LINEAR:
        return weighting.scale * math.log(1 + weighting.a * (count / length if length else 0.0))
    return weighting.scale * count


@inner_loop
def _bm25(scale: float, a: float, b: float, count: float, length: float) -> float:
    return scale * count / (count + a + b * length)


@flat_routine
def fill_gains(
    weighting: Any,
    documents: np.ndarray,
    counts: np.ndarray,
    lengths: np.ndarray,
    gains: np.ndarray,
    first: int,
    stop: int,
) -> None:
    """`gain` for a range of postings. The scorers that can have loops of vector code."""
    scale, a, b = weighting.scale, weighting.a, weighting.b
    if weighting.kind == BINS:
        for i in range(first, stop):
            gains[i] = scale * counts[i]
    elif weighting.kind == BM25:
        for i in range(first, stop):
            gains[i] = lengths[documents[i]]
        for i in range(first, stop):
            gains[i] = _bm25(scale, a, b, float(counts[i]), gains[i])
    else:
        for i in range(first, stop):
            count = counts[i]
            known = weighting.gains[count] if weighting.mu and count < REMEMBERED else 0.0
            gains[i] = known or gain(weighting, float(count), np.int64(lengths[documents[i]]))


def dirichlet_penalties(mu: float, lengths: np.ndarray) -> np.ndarray:
    return -np.log1p(lengths / mu)


def weigh(
    scorer: Scorer,
    starts: np.ndarray,
    counts: np.ndarray,
    lengths: np.ndarray,
    cf: np.ndarray,
    df: np.ndarray,
    tokens: int,
    documents: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For lists that lie end to end, each one's `absent` and each posting's gain."""
    found, room = (np.empty(len(cf)), np.empty(len(counts))), np.empty(1, WEIGHTING)
    _weigh(scorer, (starts, counts, lengths), (cf, df, tokens, documents), room, found)
    return found


@flat_kernel
def _weigh(scorer: Scorer, lists: Any, statistics: Any, room: np.ndarray, found: Any) -> None:
    (starts, counts, lengths), (cf, df, tokens, documents) = lists, statistics
    (absent, gains), weighting = found, room[0]
    for term in range(len(cf)):
        prepare(weighting, scorer, 1.0, cf[term], df[term], tokens, documents)
        absent[term] = weighting.absent
        for i in range(starts[term], starts[term + 1]):
            gains[i] = gain(weighting, counts[i], np.int64(lengths[i]))
