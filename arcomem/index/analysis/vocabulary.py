"""Numbers the distinct words of a text, so that later work is done once for each."""

import numpy as np

from arcomem.common.jit import inner_loop, kernel
from arcomem.index.analysis.folding import fold
from arcomem.index.analysis.vectors import eight_bytes
from arcomem.index.analysis.words import TOO_LONG

_MOST_CHUNKS = TOO_LONG // 8 + 1
_HIGH_BITS = np.int64(-0x7F7F7F7F7F7F7F80)  # 0x80 in each byte
_MIXER = np.int64(-0x61C8864680B583EB)  # 2**64 divided by the golden ratio
_SIGN = np.int64(-(2**63))
_KEY, _ENTRY = 0, 1


class Vocabulary:
    """A hash table of words, which are kept in chunks of eight bytes, padded with spaces.

    A word of one chunk is its own key. A longer word's key is a negative hash. An entry is the
    word's number, with the place of its first chunk above that.
    """

    def __init__(self) -> None:
        self.words: list[str] = []  # folded, so that several may be equal; only ever appended to
        self._table = np.zeros((2**16, 2), np.int64)
        self._chunks = np.empty(2**17, np.int64)
        self._sizes = np.zeros(2, np.int64)  # the words and the chunks in use

    def number(self, text: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The place in `words` of each word of the text."""
        numbers = np.empty(len(begins), np.int32)
        known, done = self._sizes[1], 0
        while True:
            done = _number(
                text, begins, ends, done, self._table, self._chunks, self._sizes, numbers
            )
            if done == len(numbers):
                break
            self._grow()
        self.words += fold(self._chunks[known : self._sizes[1]].tobytes().decode().split())
        return numbers

    def _grow(self) -> None:
        table = np.zeros((4 * len(self._table), 2), np.int64)
        _rehash(self._table, table)
        chunks = np.empty(4 * len(self._chunks), np.int64)
        chunks[: len(self._chunks)] = self._chunks
        self._table, self._chunks = table, chunks


@kernel
def _number(
    text: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    done: int,
    table: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    numbers: np.ndarray,
) -> int:
    """Carries on from word `done` until the last word or a full table, and says where it is."""
    for word in range(done, len(begins)):
        begin, end = np.int64(begins[word]), np.int64(ends[word])
        count = (end - begin >> 3) + 1
        key = _chunk(text, begin, end)
        for place in range(1, count):
            key = (key ^ key >> 29) * _MIXER + _chunk(text, begin + 8 * place, end) | _SIGN
        slot = _home(table, key)
        while table[slot, _KEY]:
            if table[slot, _KEY] == key and (
                count == 1 or _is_stored(text, begin, end, chunks, table[slot, _ENTRY] >> 32)
            ):
                break
            slot = slot + 1 & len(table) - 1
        if not table[slot, _KEY]:
            if 2 * sizes[0] >= len(table) or sizes[1] + _MOST_CHUNKS > len(chunks):
                return word
            table[slot, _KEY], table[slot, _ENTRY] = key, sizes[1] << 32 | sizes[0]
            for place in range(count):
                chunks[sizes[1] + place] = _chunk(text, begin + 8 * place, end)
            sizes[0] += 1
            sizes[1] += count
        numbers[word] = table[slot, _ENTRY] & 0x7FFFFFFF
    return len(begins)


@kernel
def _rehash(old: np.ndarray, table: np.ndarray) -> None:
    for place in range(len(old)):
        key = old[place, _KEY]
        if key:
            slot = _home(table, key)
            while table[slot, _KEY]:
                slot = slot + 1 & len(table) - 1
            table[slot, _KEY], table[slot, _ENTRY] = key, old[place, _ENTRY]


@inner_loop
def _chunk(text: np.ndarray, at: int, end: int) -> int:
    """Setting bit 5 of the ASCII bytes lowers their case, and turns the padding into spaces."""
    chunk = eight_bytes(text, at)
    if end - at < 8:
        chunk &= (1 << 8 * (end - at)) - 1
    return chunk | (~chunk & _HIGH_BITS) >> 2 & 0x2020202020202020


@inner_loop
def _is_stored(text: np.ndarray, begin: int, end: int, chunks: np.ndarray, place: int) -> bool:
    while begin <= end and chunks[place] == _chunk(text, begin, end):
        begin, place = begin + 8, place + 1
    return begin > end


@inner_loop
def _home(table: np.ndarray, key: int) -> int:
    return (key ^ key >> 32) * _MIXER >> 32 & len(table) - 1
