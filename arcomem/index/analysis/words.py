"""Finds the words in UTF-8 text.

A word is a run of letters, digits and marks. It continues over apostrophes (`don't`), over a period
between digits (`3.14`), and over the periods of an acronym (`I.B.M`). In scripts that are written
without spaces, each character is a word, so that any of their words is found as a phrase.
"""

import functools
import unicodedata

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.common.jit.instructions import lowest_bit
from arcomem.index.analysis.folding import IGNORED
from arcomem.markup.texts import Texts
from arcomem.markup.vectors import WIDTH, wide_within

TOO_LONG = 100  # bytes; such a word is data, and takes no position

_SEPARATOR, _JOINER, _MARK, _LETTER, _DIGIT, _UNSPACED = range(6)
_KIND_OF_CATEGORY = {
    **dict.fromkeys(["Lu", "Ll", "Lt", "Lm", "Lo", "Nl"], _LETTER),
    **dict.fromkeys(["Mn", "Mc", "Me"], _MARK),
    "Nd": _DIGIT,
}
_UNSPACED_SCRIPTS = [
    (0x0E00, 0x0EFF),  # Thai and Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x312F),  # kana and Bopomofo
    (0x31F0, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9D),  # half-width kana
    (0x20000, 0x3FFFF),
]
_PERIOD, _APOSTROPHE = b".'"
_STRETCH = 2 * WIDTH - 2  # bytes; a mask has the next one too, and then its sign


def split_words(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """The bytes at which each word begins and ends."""
    text, length = texts.data, texts.offsets[-1]
    begins, ends = np.empty((2, length // 2 + 1), np.int32)
    highest = text.max()  # a character's first byte bounds its code
    kinds = _character_kinds(0x800 if highest < 0xE0 else 0x10000 if highest < 0xF0 else 0x20000)
    count = _split(text, length, kinds, begins, ends)
    return begins[:count], ends[:count]


@functools.cache
def _character_kinds(classified: int) -> np.ndarray:
    """The kind of each character below a code. Classifying them all would take a while."""
    kinds = np.zeros(0x40000, np.uint8)
    categories = map(unicodedata.category, map(chr, range(classified)))
    kinds[:classified] = [_KIND_OF_CATEGORY.get(category, _SEPARATOR) for category in categories]
    kinds[0x20000:] = _LETTER  # these planes hold only Han
    for low, high in _UNSPACED_SCRIPTS:
        script = kinds[low : high + 1]
        script[script == _LETTER] = _UNSPACED
    kinds[[*map(ord, IGNORED)]] = _JOINER
    kinds[[0xFF9E, 0xFF9F]] = _MARK  # the voicing marks of half-width kana pass for letters
    return kinds


@flat_kernel
def _split(
    text: np.ndarray, length: int, kinds: np.ndarray, begins: np.ndarray, ends: np.ndarray
) -> int:
    at = count = 0
    while at < length:
        # Nearly always, a word is ASCII and plainly ends. Masks give all those of a stretch.
        digits = wide_within(text, at, 48, 57)
        plain = digits | wide_within(text, at, 97, 122) | wide_within(text, at, 65, 90)
        wide = wide_within(text, at, 0x80, 0xFF)
        joinable = (digits | plain & ~(plain << 1)) << 1 & (plain | wide) >> 1
        doubtful = wide | wide_within(text, at, _APOSTROPHE, _APOSTROPHE)
        doubtful |= wide_within(text, at, _PERIOD, _PERIOD) & joinable
        clear = lowest_bit(doubtful | 1 << _STRETCH)
        firsts, followers = plain & ~(plain << 1), ~plain & plain << 1 & (1 << clear) - 1
        while followers:
            begins[count] = at + lowest_bit(firsts)
            ends[count] = at + lowest_bit(followers)
            count, firsts, followers = count + 1, firsts & firsts - 1, followers & followers - 1
        step = lowest_bit(firsts | 1 << clear)
        at += step
        if step and clear == _STRETCH:
            continue
        while True:  # word by word, for as long as the text isn't ASCII
            begin, end = at, _word_end(text, at, kinds)
            if 0 < end - begin < TOO_LONG:
                begins[count], ends[count] = begin, end
                count += 1
            at = end if end > begin else begin + _character(text, begin, kinds)[1]
            if text[at] < 0x80 and text[at + 1] < 0x80:
                break
    return count


@inner_loop
def _word_end(text: np.ndarray, begin: int, kinds: np.ndarray) -> int:
    """The end of the word that begins here, which is `begin` if none does."""
    previous, size = _character(text, begin, kinds)
    if previous < _LETTER:
        return begin
    at = end = begin + size
    initials = previous == _LETTER  # so far, only single letters with periods between them
    while True:
        kind, size = _character(text, at, kinds)
        if kind == _MARK:
            end = at + size
        elif previous == _UNSPACED:
            return end
        elif kind in (_LETTER, _DIGIT):
            end, previous, initials = at + size, kind, False
        elif text[at] == _PERIOD and at == end:
            kind, size = _character(text, at + 1, kinds)
            size += 1
            alone = _character(text, at + size, kinds)[0] not in (_LETTER, _DIGIT)
            if not (kind == previous == _DIGIT or (initials and kind == _LETTER and alone)):
                return end
            end = at + size
        elif kind != _JOINER:
            return end
        at += size


@inner_loop
def _character(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int | np.int64, int]:
    """The kind and size of the character here. A byte that is not UTF-8 is a separator."""
    code = np.int64(text[at])
    if code < 0x80:
        return np.int64(kinds[code]), 1
    if not 0xC2 <= code < 0xF4:
        return _SEPARATOR, 1
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> size
    for place in range(1, size):
        if text[at + place] & 0xC0 != 0x80:
            return _SEPARATOR, 1
        code = code << 6 | text[at + place] & 0x3F
    if code >= len(kinds) or (size > 2 and code < 1 << 5 * size - 4):
        return _SEPARATOR, size
    return np.int64(kinds[code]), size
