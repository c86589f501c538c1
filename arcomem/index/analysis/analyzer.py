"""Turns text into index terms, in the same way for a query as for a document."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from arcomem.common.errors import UsageError, suggest
from arcomem.index.analysis.folding import fold

if TYPE_CHECKING:
    import numpy as np

NO_STEMMER, PORTER2 = "none", "porter2"

# Text of this kind holds no word that needs the kernel's finer rules.
_is_simple = re.compile(r"[^.'\x80-\U0010ffff]{0,99}").fullmatch
_simple_words = re.compile(r"[a-z0-9]+").findall


class Span(NamedTuple):
    term: str | None
    start: int  # in characters
    end: int


@dataclass(frozen=True)
class Analyzer:
    """A stop word keeps its position, so its term is None."""

    stemmer: str = PORTER2
    stopwords: frozenset[str] = frozenset()

    def __init__(self, stemmer: str = PORTER2, stopwords: Iterable[str] = ()) -> None:
        _snowball(stemmer)
        object.__setattr__(self, "stemmer", stemmer)
        object.__setattr__(self, "stopwords", frozenset(fold(list(stopwords))))

    def words(self, text: str) -> list[str]:
        """The folded words, neither stopped nor stemmed."""
        return _simple_words(text.lower()) if _is_simple(text) else _find_words(text)[0]

    def terms(self, text: str) -> list[str | None]:
        return self.terms_of(self.words(text))

    def spans(self, text: str) -> list[Span]:
        words, starts, ends = _find_words(text)
        distinct = list(set(words))
        term_of = dict(zip(distinct, self.terms_of(distinct), strict=True))
        return list(map(Span, map(term_of.get, words), starts, ends))

    def then(self, later: "Analyzer") -> "Analyzer":
        """What this analyzer and a later one do together."""
        if later.stemmer != NO_STEMMER != self.stemmer:
            raise UsageError("the documents have already been stemmed.")
        stemmer = self.stemmer if later.stemmer == NO_STEMMER else later.stemmer
        return Analyzer(stemmer, self.stopwords | later.stopwords)

    def terms_of(self, words: Sequence[str], stopped: str | None = None) -> list[Any]:
        """Stops and stems words that are already folded."""
        snowball = _snowball(self.stemmer)
        stems = snowball.stemWords(words) if snowball else list(words)
        if not self.stopwords:
            return stems
        pairs = zip(words, stems, strict=True)
        return [stopped if word in self.stopwords else stem for word, stem in pairs]


@functools.cache
def _snowball(name: str) -> Any:
    if name == NO_STEMMER:
        return None
    import Stemmer

    known = [NO_STEMMER, PORTER2, *Stemmer.algorithms()]
    if name not in known:
        raise UsageError(
            f"there is no stemmer '{name}'.{suggest(name, known)} Choose from {', '.join(known)}."
        )
    return Stemmer.Stemmer("english" if name == PORTER2 else name, maxCacheSize=0)


def word_bounds(text: str) -> tuple["np.ndarray", "np.ndarray"]:
    """The characters at which each word starts and ends."""
    import numpy as np

    from arcomem.index.analysis.words import split_words
    from arcomem.markup.texts import Texts

    encoded = Texts.of([text.encode(errors="replace")])
    starts, ends = split_words(encoded)
    if text.isascii():
        return starts, ends
    characters = np.flatnonzero(encoded.data & 0xC0 != 0x80)
    return characters.searchsorted(starts), characters.searchsorted(ends)


def _find_words(text: str) -> tuple[list[str], list[int], list[int]]:
    starts, ends = (bounds.tolist() for bounds in word_bounds(text))
    return fold([text[start:end] for start, end in zip(starts, ends, strict=True)]), starts, ends
