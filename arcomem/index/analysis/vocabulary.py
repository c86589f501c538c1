"""Numbers the distinct words of a text, so that later work is done once for each."""

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.common.jit.instructions import address_of, prefetch
from arcomem.index.analysis.folding import fold
from arcomem.index.analysis.words import TOO_LONG
from arcomem.markup.vectors import eight_bytes

_SLOTS_PER_WORD, _CHUNKS_PER_WORD, _MOST_CHUNKS = 4, 2, TOO_LONG // 8 + 1
_HIGH_BITS = np.int64(-0x7F7F7F7F7F7F7F80)  # 0x80 in each byte
_MIXER = -0x61C8864680B583EB  # 2**64 divided by the golden ratio
_SIGN = np.int64(-(2**63))
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(8)] + [-1], np.int64)
_EMPTY = -1
_GROUP = 128  # words


class Vocabulary:
    """A hash table of words, which are kept in chunks of eight bytes, padded with spaces.

    A word's key is its first two chunks, so that most are compared without a branch. For a longer
    word, the second is a negative hash. Keys lie in order of arrival, so the common ones are
    together in the processor's cache.
    """

    def __init__(self) -> None:
        self.words: list[str] = []  # folded, so that several may be equal; only ever appended to
        self._keys = np.empty((0, 2), np.int64)
        self._places = np.empty(0, np.int32)  # of each word's first chunk
        self._chunks = np.empty(0, np.int64)
        self._sizes = np.zeros(2, np.int64)  # the words and the chunks in use
        self._group = np.empty((_GROUP, 3), np.int64)  # the keys and slots of the words in hand
        self._grow(2**16)

    def number(self, text: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The place in `words` of each word of the text."""
        numbers = np.empty(len(begins), np.int32)
        known, done = self._sizes[1], 0
        while True:
            table = self._slots, self._keys, self._places, self._chunks, self._sizes
            done = _number(text, begins, ends, done, *table, self._group, numbers)
            if done == len(numbers):
                break
            self._grow(2 * len(self._keys))
        self.words += fold(self._chunks[known : self._sizes[1]].tobytes().decode().split())
        return numbers

    def _grow(self, capacity: int) -> None:
        self._keys = _enlarged(self._keys, capacity)
        self._places = _enlarged(self._places, capacity)
        self._chunks = _enlarged(self._chunks, _CHUNKS_PER_WORD * capacity)
        self._slots = np.full(_SLOTS_PER_WORD * capacity, _EMPTY, np.int32)
        _fill(self._slots, self._keys[: self._sizes[0]])


def _enlarged(array: np.ndarray, length: int) -> np.ndarray:
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@flat_kernel
def _number(
    text: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    done: int,
    slots: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
    chunks: np.ndarray,
    sizes: np.ndarray,
    group: np.ndarray,
    numbers: np.ndarray,
) -> int:
    """Carries on from word `done` until the last word or a full table, and says where it is."""
    # Waiting for memory is most of the work, so a group's slots and keys are sent for together.
    for start in range(done, len(begins), _GROUP):
        size = min(_GROUP, len(begins) - start)
        for i in range(size):
            head, tail = _key(text, begins[start + i], ends[start + i])
            group[i, 0], group[i, 1], group[i, 2] = head, tail, _home(slots, head, tail)
            prefetch(address_of(slots) + group[i, 2] * slots.strides[0])
        for i in range(size):
            prefetch(address_of(keys) + slots[group[i, 2]] * keys.strides[0])
        for i in range(size):
            word, head, tail, slot = start + i, group[i, 0], group[i, 1], group[i, 2]
            begin, end = np.int64(begins[word]), np.int64(ends[word])
            while True:
                number = slots[slot]
                if number == _EMPTY or (
                    (keys[number, 0] ^ head) | (keys[number, 1] ^ tail) == 0
                    and (end - begin < 16 or _is_stored(text, begin, end, chunks, places[number]))
                ):
                    break
                slot = slot + 1 & len(slots) - 1
            if number == _EMPTY:
                if sizes[0] == len(keys) or sizes[1] + _MOST_CHUNKS > len(chunks):
                    return start + i
                number = slots[slot] = sizes[0]
                keys[number, 0], keys[number, 1], places[number] = head, tail, sizes[1]
                sizes[0] += 1
                for at in range(begin, end + 1, 8):
                    chunks[sizes[1]] = _chunk(text, at, end)
                    sizes[1] += 1
            numbers[word] = number
    return len(begins)


@flat_kernel
def _fill(slots: np.ndarray, keys: np.ndarray) -> None:
    for number in range(len(keys)):
        slot = _home(slots, keys[number, 0], keys[number, 1])
        while slots[slot] != _EMPTY:
            slot = slot + 1 & len(slots) - 1
        slots[slot] = number


@inner_loop
def _key(text: np.ndarray, begin: int, end: int) -> tuple[int, int]:
    head, tail = _chunk(text, begin, end), _chunk(text, begin + 8, end)
    if end - begin >= 16:
        for at in range(begin + 16, end + 1, 8):
            tail = _mixed(tail, _chunk(text, at, end)) | _SIGN
    return head, tail


@inner_loop
def _chunk(text: np.ndarray, at: int, end: int) -> int:
    """Setting bit 5 of the ASCII bytes lowers their case, and turns the padding into spaces."""
    chunk = eight_bytes(text, at) & _MASKS[min(max(end - at, 0), 8)]
    return chunk | (~chunk & _HIGH_BITS) >> 2 & 0x2020202020202020


@inner_loop
def _is_stored(text: np.ndarray, begin: int, end: int, chunks: np.ndarray, place: int) -> bool:
    while begin <= end and chunks[place] == _chunk(text, begin, end):
        begin, place = begin + 8, place + 1
    return begin > end


@inner_loop
def _mixed(first: int, second: int) -> int:
    return (first ^ first >> 32) * _MIXER + second


@inner_loop
def _home(slots: np.ndarray, head: int, tail: int) -> int:
    return _mixed(_mixed(head, tail), 0) >> 32 & len(slots) - 1
