"""Writes the lines of a TREC run. In Python, that would take longer than ranking them."""

import re
from urllib.parse import quote

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.markup.texts import Texts
from arcomem.retrieval.collection import Collection
from arcomem.retrieval.hits import Hits

_SPACE = re.compile(r"\s")
_DECIMALS = 8
_ONE = 10**_DECIMALS
_LARGEST_WHOLE = 1e18  # a larger score is written with an exponent
_ROOM_FOR_NUMBERS = 64  # bytes, for a rank, a score and the spaces around them
_BLANK, _MINUS, _POINT, _ZERO, _E, _I, _N, _F = b" -.0einf"


class RunFormat:
    """White space separates a run's columns, so in a docno or tag it is percent-encoded."""

    def __init__(self, collection: Collection, tag: str) -> None:
        docnos = collection.column("docno").tolist()
        if _SPACE.search("".join(docnos)):
            docnos = list(map(_one_word, docnos))
        self._docnos = Texts.of_strings(docnos)
        self._end = f" {_one_word(tag)}\n".encode(errors="replace")
        self._room = int(np.diff(self._docnos.offsets).max(initial=0)) + _ROOM_FOR_NUMBERS

    def lines(self, topic: str, hits: Hits) -> memoryview:
        """`topic Q0 docno rank score tag` for each hit, in UTF-8."""
        start, end, docnos = f"{topic} Q0 ".encode(errors="replace"), self._end, self._docnos
        text = np.empty(len(hits) * (len(start) + self._room + len(end)), np.uint8)
        size = _write(text, start, docnos.data, docnos.offsets, hits.numbers, hits.scores, end)
        return text.data[:size]


def _one_word(name: str) -> str:
    return _SPACE.sub(lambda space: quote(space[0]), name)


@flat_kernel
def _write(
    text: np.ndarray,
    start: bytes,
    docnos: np.ndarray,
    offsets: np.ndarray,
    numbers: np.ndarray,
    scores: np.ndarray,
    end: bytes,
) -> int:
    at = 0
    for place in range(len(numbers)):
        at = _copy(text, at, start, 0, len(start))
        at = _copy(text, at, docnos, offsets[numbers[place]], offsets[numbers[place] + 1] - 1)
        at = _digits(text, _put(text, at, _BLANK), place + 1, 1)
        at = _score(text, _put(text, at, _BLANK), scores[place])
        at = _copy(text, at, end, 0, len(end))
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
def _digits(text: np.ndarray, at: int, number: int, least: int) -> int:
    size, rest, ten = 0, np.uint64(number), np.uint64(10)
    while rest or size < least:
        size, rest = size + 1, rest // ten
    rest = np.uint64(number)
    for place in range(at + size - 1, at - 1, -1):
        text[np.uint64(place)], rest = np.uint64(_ZERO) + rest % ten, rest // ten
    return at + size


@inner_loop
def _copy(text: np.ndarray, at: int, source: bytes | np.ndarray, begin: int, end: int) -> int:
    for place in range(end - begin):
        text[np.uint64(at + place)] = source[np.uint64(begin + place)]  # unsigned can't wrap around
    return at + end - begin


@inner_loop
def _put(text: np.ndarray, at: int, byte: int) -> int:
    text[at] = byte
    return at + 1
