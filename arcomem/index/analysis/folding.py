"""Gives the different spellings of a word one form."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse
from unicodedata import normalize

# Apostrophes, and the invisible characters that only guide hyphenation and shaping.
IGNORED = "'\u2019\u02bc\u00ad\u200c\u200d\u200e\u200f\u2060"

_UNWANTED = re.compile(f"[{IGNORED} \ufe00-\ufe0f]")  # decomposition can bring in a space
_PERIOD_OF_ACRONYM = re.compile(r"\.(?!\d)")
_LATIN_ACCENTS = re.compile("[\u0300-\u036f](?<=[a-z\u00df-\u024f].)[\u0300-\u036f]*")
# These have no decomposition, but are typed this way by those whose keyboard lacks them.
_PLAIN_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "ł": "l"}


def fold(words: list[str]) -> list[str]:
    """Without case, Latin accents, apostrophes and the periods of acronyms."""
    text = "\n".join(words)
    if not text.isascii():
        folded = _fold_unicode(filterfalse(str.isascii, words))
        text = "\n".join([word if word.isascii() else next(folded) for word in words])
    text = _PERIOD_OF_ACRONYM.sub("", text.lower().replace("'", ""))
    return text.split("\n") if words else []


def _fold_unicode(words: Iterable[str]) -> Iterator[str]:
    text = "\n".join([normalize("NFKD", word) for word in words]).casefold()
    text = _LATIN_ACCENTS.sub("", _UNWANTED.sub("", text))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return map(partial(normalize, "NFC"), text.split("\n"))
