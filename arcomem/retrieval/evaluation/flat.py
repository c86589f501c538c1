"""Flat queries, the common kind: weighted sums of terms and windows of terms, under one scorer.

A whole batch of them is ranked in one call of one kernel. It reads them as text, because Python
makes that faster than anything else.
"""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from arcomem.common.jit import inner_loop, kernel
from arcomem.common.jit.instructions import address_of, load8
from arcomem.index.postings.bits import OVERREAD
from arcomem.index.postings.blocks import BLOCK, LIST_ROOM, POSTING_ROOM
from arcomem.index.postings.cursor import CURSOR
from arcomem.index.postings.lexicon import open_list
from arcomem.index.postings.weighting import WEIGHTING, gain, prepare
from arcomem.index.scorers import Scorer
from arcomem.retrieval.evaluation.candidates import new_stage
from arcomem.retrieval.evaluation.exhaustive import is_worth_scoring_all, rank_all
from arcomem.retrieval.evaluation.maxscore import Documents, Sum, rank_sum, run_room
from arcomem.retrieval.evaluation.proximity import UNLIMITED
from arcomem.retrieval.evaluation.top import new_ranking
from arcomem.retrieval.evaluation.windows import pack_window

FlatQuery = Mapping[str, float]
"""Each term or `window_clause`, with a weight from 0 to HEAVIEST. Terms hold no control codes."""

HEAVIEST = 1e100

_END_OF_CLAUSE, _END_OF_WORD = "\x1e", "\x1f"
_CLAUSE_CODE, _WORD_CODE, _ORDERED, _ZERO = map(ord, f"{_END_OF_CLAUSE}{_END_OF_WORD}o0")

# A clause's first term among the words, its number of terms, and their window.
_CLAUSE = np.dtype([(name, np.int64) for name in ("term", "size", "width", "ordered")])


def window_clause(terms: Sequence[str], width: int = UNLIMITED, ordered: bool = True) -> str:
    """`#ordered` or `#unordered` over two or more terms. The width is at most UNLIMITED."""
    return f"{'o' if ordered else 'u'}{width}{_END_OF_WORD}{_END_OF_WORD.join(terms)}"


def is_term(clause: str) -> bool:
    return _END_OF_WORD not in clause


def split_window(clause: str) -> tuple[list[str], int, bool]:
    """What `window_clause` was given."""
    head, *terms = clause.split(_END_OF_WORD)
    return terms, int(head[1:]), head[0] == "o"


def encode_clauses(clauses: Sequence[str] | FlatQuery) -> bytes:
    return _END_OF_CLAUSE.join(clauses).encode()


@kernel
def rank_queries(
    files: np.ndarray,
    bases: np.ndarray,
    lengths: np.ndarray,
    penalties: np.ndarray,
    constants: np.ndarray,
    allowed: np.ndarray,
    text: bytes,
    weights: "array[float]",
    sizes: np.ndarray,
    k: int,
    numbers: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Puts the results of queries end to end in `numbers` and `scores`, and returns their number.

    `sizes` holds each query's number of clauses, and gets its number of results. With no sizes,
    all the clauses are one query. `constants` are the scorer's three, the collection's tokens and
    the greatest length, which as arguments would slow each call.
    """
    scorer = Scorer(int(constants[0]), constants[1], constants[2])
    tokens, longest = int(constants[3]), int(constants[4])
    documents = Documents(lengths, penalties, allowed)
    clauses, words = np.empty(len(weights), _CLAUSE), np.empty(len(text) + 2, np.int64)
    _read_clauses(text, clauses, words)
    most = 0 if len(sizes) else len(clauses)
    for size in sizes:
        most = max(most, size)
    room = run_room(most)
    stage, top = new_stage(room), new_ranking(2 * k + room + BLOCK)

    done = found = 0
    for query in range(max(len(sizes), 1)):
        own = clauses[done : done + sizes[query]] if len(sizes) else clauses
        terms = 0
        for clause in own:
            terms += clause.size
        cursors, order = np.empty((len(files), terms), CURSOR), np.empty(len(own), np.int64)
        # Each window is packed as a list in memory, which takes over its first term's cursor.
        packed = np.empty(_open_lists(files, bases, own, words, cursors, order), np.uint8)
        address = address_of(packed)
        for i in range(len(own)):
            size, width, ordered = own[i].size, own[i].width, own[i].ordered != 0
            for segment in range(len(files) if size > 1 else 0):
                members, file = cursors[segment, order[i] : order[i] + size], files[segment]
                address = pack_window(members, width, ordered, file, lengths, longest, address)

        weightings = np.empty(terms, WEIGHTING)
        absent = total = 0.0
        for i in range(len(own)):
            absent += _weigh(
                cursors, order, i, weights[done + i], scorer, tokens, lengths, weightings
            )
            total += weights[done + i]
        lists = Sum(order, weightings, absent, total)
        if is_worth_scoring_all(cursors, lists, len(lengths)):
            size = rank_all(cursors, lists, k, documents, stage, top)
        else:
            size = rank_sum(cursors, bases, lists, k, documents, stage, top)
        for i in range(size):
            numbers[found + i], scores[found + i] = top.documents[i], top.scores[i]
        address_of(packed)  # Numba frees an array after its last use.
        done, found = done + len(own), found + size
        if len(sizes):
            sizes[query] = size
    return found


@inner_loop
def _read_clauses(text: bytes, clauses: np.ndarray, words: np.ndarray) -> None:
    """Fills `clauses`, and `words` with the address of each word of the text."""
    start, stop = address_of(text), address_of(text) + len(text)
    words[0], word, address = start, 0, start
    for clause in clauses:
        first, code = word, _WORD_CODE
        while code == _WORD_CODE:
            while address < stop and load8(address) > _WORD_CODE:
                address += 1
            code = load8(address) if address < stop else _CLAUSE_CODE
            word, address = word + 1, address + 1
            words[word] = address
        clause.term, clause.size, clause.width, clause.ordered = first, 1, 0, 0
        if word > first + 1:
            clause.term, clause.size = first + 1, word - first - 1
            clause.ordered = load8(words[first]) == _ORDERED
            for digit in range(words[first] + 1, words[first + 1] - 1):
                clause.width = 10 * clause.width + load8(digit) - _ZERO


@inner_loop
def _open_lists(
    files: np.ndarray,
    bases: np.ndarray,
    clauses: np.ndarray,
    words: np.ndarray,
    cursors: np.ndarray,
    firsts: np.ndarray,
) -> int:
    """Opens each term in each segment. Returns the bytes that the windows' lists may need."""
    room, column = OVERREAD, 0
    for number in range(len(clauses)):
        word, size = clauses[number].term, clauses[number].size
        for segment in range(len(files)):
            least = bases[segment + 1]
            for i in range(size):
                cursor, address = cursors[segment, column + i], words[word + i]
                bytes_long = words[word + i + 1] - address - 1
                open_list(cursor, files[segment], bases[segment], address, bytes_long)
                least = min(least, cursor.df)
            room += (size > 1) * (LIST_ROOM + POSTING_ROOM * least)
        firsts[number] = column
        column += size
    return room


@inner_loop
def _weigh(
    cursors: np.ndarray,
    order: np.ndarray,
    place: int,
    weight: float,
    scorer: Scorer,
    tokens: int,
    lengths: np.ndarray,
    weightings: np.ndarray,
) -> float:
    """Prepares one list, and sorts it among those before by importance. Returns its `absent`."""
    term, cf, df = order[place], 0, 0
    for segment in range(len(cursors)):
        cf += cursors[segment, term].cf
        df += cursors[segment, term].df
    weighting = weightings[term]
    prepare(weighting, scorer, weight, float(cf), df, tokens, len(lengths))
    weighting.typical = gain(weighting, float(cf // max(df, 1)), tokens // max(len(lengths), 1))
    while place and weightings[order[place - 1]].typical < weighting.typical:
        order[place] = order[place - 1]
        place -= 1
    order[place] = term
    return weighting.absent
