"""Flat queries, the common kind: weighted sums of terms and windows of terms, under one scorer.

A whole batch of them is ranked in one call of one kernel.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arcomem.common.jit import inner_loop, kernel
from arcomem.index.postings.blocks import LIST_ROOM, POSTING_ROOM
from arcomem.index.postings.cursor import CURSOR
from arcomem.index.postings.lexicon import encode_terms, open_list
from arcomem.index.postings.memory import address_of
from arcomem.index.postings.weighting import WEIGHTING, gain, prepare
from arcomem.index.scorers import Scorer
from arcomem.retrieval.evaluation.maxscore import WINDOW, Accumulators, Documents, Sum, rank_sum
from arcomem.retrieval.evaluation.proximity import UNLIMITED
from arcomem.retrieval.evaluation.top import new_ranking
from arcomem.retrieval.evaluation.windows import pack_window


class Window(NamedTuple):
    """`#ordered` or `#unordered` over index terms. A width of None is unlimited."""

    terms: tuple[str, ...]
    width: int | None = 1
    ordered: bool = True


FlatQuery = Mapping[str | Window, float]
"""Each term or window with its weight."""

HEAVIEST = 1e100
UNFIT = -1  # the number of results of a query with a weight that isn't from 0 to HEAVIEST

_SIZE, _WIDTH, _ORDERED, _CLAUSE = range(4)  # a clause's entries in a plan, and their number
_TERM = (1, 0, 0)


def encode_queries(queries: Sequence[FlatQuery]) -> tuple[np.ndarray, ...]:
    """The terms' text and starts, a plan, and the clauses' weights.

    For each query, the plan holds its numbers of clauses and of terms, and then its clauses.
    """
    terms: list[str] = []
    plan: list[int] = []
    weights: list[float] = []
    for query in queries:
        head, earlier = len(plan), len(terms)
        plan += (len(query), 0)
        weights += query.values()
        for clause in query:
            if isinstance(clause, str):
                terms.append(clause)
                plan += _TERM
            elif clause.terms:
                terms += clause.terms
                width = UNLIMITED if clause.width is None else min(clause.width, UNLIMITED)
                plan += (len(clause.terms), width, clause.ordered)
            else:
                raise ValueError("a window needs at least one term")
        plan[head + 1] = len(terms) - earlier
    return *encode_terms(terms), np.array(plan, np.int64), np.array(weights, np.float64)


@kernel
def rank_queries(
    files: np.ndarray,
    bases: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
    plan: np.ndarray,
    weights: np.ndarray,
    kind: int,
    first: float,
    second: float,
    tokens: int,
    lengths: np.ndarray,
    penalties: np.ndarray,
    allowed: np.ndarray,
    stamps: np.ndarray,
    numbers: np.ndarray,
    scores: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Fills a row of `numbers` and `scores`, and an element of `sizes`, for each encoded query.

    The arguments are loose because numba takes microseconds to unbox a named tuple.
    """
    scorer, documents = Scorer(kind, first, second), Documents(lengths, penalties, allowed)
    k = numbers.shape[1]
    top = new_ranking(2 * k + WINDOW)
    window = Accumulators(np.empty(WINDOW), np.empty(WINDOW // 64, np.int64))
    _clear(window)
    for query in range(len(sizes)):
        count, terms = plan[0], plan[1]
        clauses, plan = plan[2 : 2 + count * _CLAUSE], plan[2 + count * _CLAUSE :]
        cursors = np.empty((len(files), terms), CURSOR)
        _open_lists(files, bases, text, starts, cursors)

        # Each window is packed as a list in memory, which takes over its first term's cursor.
        packed = np.empty(_room_for_windows(cursors, clauses), np.uint8)
        address, order, term = address_of(packed), np.empty(count, np.int64), 0
        for clause in range(count):
            size = clauses[clause * _CLAUSE + _SIZE]
            width = clauses[clause * _CLAUSE + _WIDTH]
            ordered = clauses[clause * _CLAUSE + _ORDERED] != 0
            for segment in range(len(files) if size > 1 else 0):
                members, file = cursors[segment, term : term + size], files[segment]
                address = pack_window(members, width, ordered, file, lengths, stamps, address)
            order[clause] = term
            term += size

        weightings = np.empty(terms, WEIGHTING)
        absent, weight = _weigh(cursors, order, weights, scorer, tokens, len(lengths), weightings)
        sizes[query] = UNFIT
        if weight <= HEAVIEST:
            total = Sum(scorer, order, weightings, absent, weight)
            sizes[query] = rank_sum(cursors, total, k, documents, window, top)
        for i in range(sizes[query]):
            numbers[query, i], scores[query, i] = top.documents[i], top.scores[i]
        address_of(packed)  # Numba frees an array after its last use.
        starts, weights = starts[terms:], weights[count:]


@inner_loop
def _clear(window: Accumulators) -> None:
    for i in range(len(window.gains)):
        window.gains[i] = 0.0
    for i in range(len(window.touched)):
        window.touched[i] = 0


@inner_loop
def _open_lists(
    files: np.ndarray, bases: np.ndarray, text: np.ndarray, starts: np.ndarray, cursors: np.ndarray
) -> None:
    for segment in range(len(files)):
        for term in range(cursors.shape[1]):
            address, size = address_of(text) + starts[term], starts[term + 1] - starts[term]
            open_list(cursors[segment, term], files[segment], bases[segment], address, size)


@inner_loop
def _room_for_windows(cursors: np.ndarray, clauses: np.ndarray) -> int:
    room = term = 0
    for clause in range(0, len(clauses), _CLAUSE):
        size = clauses[clause + _SIZE]
        for segment in range(len(cursors) if size > 1 else 0):
            df = min(cursors[segment, term].df, cursors[segment, term + size - 1].df)
            room += LIST_ROOM + POSTING_ROOM * df
        term += size
    return room


@inner_loop
def _weigh(
    cursors: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    scorer: Scorer,
    tokens: int,
    documents: int,
    weightings: np.ndarray,
) -> tuple[float, float]:
    """Prepares the lists' weightings and sorts `order` by importance, whatever the segments.

    Returns the sums of their `absent` and of their weights, which is infinite if one is negative.
    """
    absent = total = 0.0
    for clause in range(len(order)):
        term, cf, df = order[clause], 0, 0
        for segment in range(len(cursors)):
            cf += cursors[segment, term].cf
            df += cursors[segment, term].df
        weighting = weightings[term]
        prepare(weighting, scorer, weights[clause], float(cf), df, tokens, documents)
        absent += weighting.absent
        total += weights[clause] if weights[clause] >= 0 else np.inf
        weighting.typical = gain(weighting, cf // max(df, 1), tokens // documents)
        place = clause
        while place and weightings[order[place - 1]].typical < weighting.typical:
            order[place] = order[place - 1]
            place -= 1
        order[place] = term
    return absent, total
