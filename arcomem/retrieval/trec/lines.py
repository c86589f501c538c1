"""Writes the lines of a TREC run. In Python, that would take longer than ranking them."""

import re
from urllib.parse import quote

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.common.jit.instructions import address_of, prefetch
from arcomem.markup.texts import Texts
from arcomem.markup.vectors import WIDTH, copy_vector
from arcomem.retrieval.collection import Collection
from arcomem.retrieval.hits import Hits

_SPACE = re.compile(r"\s")
_DECIMALS = 8
_ONE = 10**_DECIMALS
_POWERS = 10 ** np.arange(19)
_LARGEST_WHOLE = 1e18  # a larger score is written with an exponent
_ROOM_FOR_NUMBERS = 64  # bytes, for a rank, a score and the spaces around them
_BLANK, _MINUS, _POINT, _ZERO, _E, _I, _N, _F = b" -.0einf"


class RunFormat:
    """White space separates a run's columns, so in a docno or tag it is percent-encoded."""

    def __init__(self, collection: Collection, tag: str) -> None:
        docnos = Texts.of_terminated(_one_word(collection.terminated_docnos()))
        self._docnos = docnos.data, docnos.offsets
        self._end = f" {_one_word(tag)}\n".encode(errors="replace")
        self._room = int(np.diff(docnos.offsets).max(initial=0)) + _ROOM_FOR_NUMBERS

    def lines(self, topic: str, hits: Hits) -> memoryview:
        """`topic Q0 docno rank score tag` for each hit, in UTF-8."""
        start, end = f"{topic} Q0 ".encode(errors="replace"), self._end
        text = np.empty(len(hits) * (len(start) + self._room + len(end)) + WIDTH, np.uint8)
        frame = np.frombuffer(start + end + bytes(WIDTH), np.uint8), len(start), len(start + end)
        return text.data[: _write(text, frame, *self._docnos, hits.numbers, hits.scores)]


def _one_word(name: str) -> str:
    has_space = name.split(maxsplit=1) != [name]  # much quicker than the expression
    return _SPACE.sub(lambda space: quote(space[0]), name) if has_space else name


@flat_kernel
def _write(
    text: np.ndarray,
    frame: tuple[np.ndarray, int, int],
    docnos: np.ndarray,
    offsets: np.ndarray,
    numbers: np.ndarray,
    scores: np.ndarray,
) -> int:
    """`frame` holds what begins and what ends each line, and where those two stop."""
    at, (fixed, middle, stop) = 0, frame
    for number in numbers:
        prefetch(address_of(docnos) + offsets[number])
    for place in range(len(numbers)):
        at = _copy(text, at, fixed, 0, middle)
        at = _copy(text, at, docnos, offsets[numbers[place]], offsets[numbers[place] + 1] - 1)
        at = _digits(text, _put(text, at, _BLANK), place + 1, 1)
        at = _score(text, _put(text, at, _BLANK), scores[place])
        at = _copy(text, at, fixed, middle, stop)
    return at


@inner_loop
def _score(text: np.ndarray, at: int, score: float) -> int:
    if score < 0:
        at, score = _put(text, at, _MINUS), -score
    if not score < np.inf:
        return _put(text, _put(text, _put(text, at, _I), _N), _F)
    exponent = 0
    while score >= _LARGEST_WHOLE:
        score, exponent = score / 10, exponent + 1
    fraction = np.int64(np.rint((score - np.int64(score)) * _ONE))
    at = _digits(text, at, np.int64(score) + fraction // _ONE, 1)
    at = _digits(text, _put(text, at, _POINT), fraction % _ONE, _DECIMALS)
    return _digits(text, _put(text, at, _E), exponent, 1) if exponent else at


@inner_loop
def _digits(text: np.ndarray, at: int, number: int, size: int) -> int:
    """At least `size` of them."""
    while number >= _POWERS[size]:
        size += 1
    rest, ten = np.uint64(number), np.uint64(10)
    for place in range(at + size - 1, at - 1, -1):
        text[place], rest = np.uint64(_ZERO) + rest % ten, rest // ten
    return at + size


@inner_loop
def _copy(text: np.ndarray, at: int, source: np.ndarray, begin: int, end: int) -> int:
    for place in range(0, end - begin, WIDTH):
        copy_vector(source, begin + place, text, at + place)
    return at + end - begin


@inner_loop
def _put(text: np.ndarray, at: int, byte: int) -> int:
    text[at] = byte
    return at + 1
