"""Finds where a query's words and phrases stand in a text, stemming as few words as it can."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.index.analysis import Analyzer, fold
from arcomem.index.analysis.words import split_words
from arcomem.markup.texts import Texts
from arcomem.retrieval.language.simple import ENGLISH_STEMMERS

Phrase = tuple[str, ...]
Stretch = tuple[int, int]  # of word positions, from the first to past the last

# Without the endings that stemming can put there, an English stem is how its words begin.
_REWRITTEN_ENDING = re.compile(r"(le?|ie|[eiy])$")
_PERIOD, _APOSTROPHE, _LOWER_CASE, _NOT_ASCII = *b".'", 0x20, 0x80


class Words:
    """A text, with the bytes at which each of its words begins and ends."""

    def __init__(self, text: str) -> None:
        encoded = text.encode(errors="replace")
        self._encoded, self.size, self.texts = encoded, len(encoded), Texts.of([encoded])
        self.starts, self.ends = split_words(self.texts)

    def __len__(self) -> int:
        return len(self.starts)

    def spellings(self, places: np.ndarray) -> list[bytes]:
        bounds = map(slice, self.starts[places].tolist(), self.ends[places].tolist())
        return list(map(self._encoded.__getitem__, bounds))

    def cut(self, start: int, end: int, marks: Iterable[Stretch]) -> list[str]:
        """The text between two bytes, in pieces of which every second one is a mark."""
        edges = [edge for a, b in marks for edge in (self.starts[a], self.ends[b - 1])]
        return [self._encoded[a:b].decode() for a, b in pairwise([start, *edges, end])]


class Locator:
    def __init__(self, analyzer: Analyzer, phrases: Iterable[Phrase]) -> None:
        self._analyzer = analyzer
        self._phrases: dict[str, set[Phrase]] = {}
        terms: set[str] = set()
        for phrase in phrases:
            self._phrases.setdefault(phrase[0], set()).add(phrase)
            terms.update(phrase)
        english = analyzer.stemmer in ENGLISH_STEMMERS
        prefixes = {_REWRITTEN_ENDING.sub("", term) if english else "" for term in terms}
        self._prefixes = Texts.of([prefix.encode(errors="replace") for prefix in prefixes])

    def locate(self, words: Words) -> list[tuple[Stretch, Phrase]]:
        """Each occurrence of a phrase, in the order of the text."""
        places, prefixes = np.empty(len(words), np.int64), self._prefixes
        arrays = words.texts.data, words.starts, prefixes.data, prefixes.offsets
        places = places[: _choose_by_prefix(*arrays, places)]
        spellings = words.spellings(places)
        distinct = list(set(spellings))
        stems = self._analyzer.terms_of(fold([spelling.decode() for spelling in distinct]))
        term_of = dict(zip(distinct, stems, strict=True))
        terms = dict(zip(places.tolist(), map(term_of.get, spellings), strict=True))
        return [
            ((place, place + len(phrase)), phrase)
            for place, term in terms.items()
            if term in self._phrases
            for phrase in self._phrases[term]
            if len(phrase) == 1 or phrase == (*map(terms.get, range(place, place + len(phrase))),)
        ]


@flat_kernel
def _choose_by_prefix(
    text: np.ndarray,
    starts: np.ndarray,
    prefixes: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
) -> int:
    count = 0
    for place in range(len(starts)):
        for prefix in range(len(offsets) - 1):
            if _may_begin(text, starts[place], prefixes, offsets[prefix]):
                places[count] = place
                count += 1
                break
    return count


@inner_loop
def _may_begin(text: np.ndarray, at: int, prefixes: np.ndarray, wanted: int) -> bool:
    """Whether the word here could have that prefix once it is folded."""
    while prefixes[wanted] and text[at] < _NOT_ASCII:
        if text[at] | _LOWER_CASE == prefixes[wanted]:
            wanted += 1
        elif text[at] != _PERIOD and text[at] != _APOSTROPHE:
            return False
        at += 1
    return True
