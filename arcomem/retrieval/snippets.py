"""Finds a query's words in a document's text, and cuts out the passages that show them best."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arcomem.index.analysis import Analyzer, fold, word_bounds
from arcomem.retrieval.collection import Document
from arcomem.retrieval.language.builders import WORD_LISTS
from arcomem.retrieval.language.simple import ENGLISH_STEMMERS
from arcomem.retrieval.tree import Node

Phrase = tuple[str, ...]
Stretch = tuple[int, int]  # of word positions, from the first to past the last

_CONTEXT = 5  # words on either side of a match, as in Galago
_LONGEST_PASSAGE = 24
_LONGEST_GAP = 200  # characters between two words, past which they are shown as a space
_GAP = re.compile(rf"\S{{{_LONGEST_GAP},}}|\s+")


@dataclass(frozen=True)
class Marked:
    """Text in pieces, of which every second one is a match."""

    pieces: list[str]

    def __str__(self) -> str:
        return "".join(self.pieces)

    def html(self, tag: str = "strong") -> str:
        pieces = enumerate(map(html.escape, self.pieces))
        return "".join(f"<{tag}>{piece}</{tag}>" if n % 2 else piece for n, piece in pieces)


class Highlighter:
    def __init__(self, analyzer: Analyzer, query: Node) -> None:
        self._analyzer = analyzer
        self._phrases: dict[str, set[Phrase]] = {}
        for phrase in _sought_phrases(query):
            self._phrases.setdefault(phrase[0], set()).add(phrase)
        # Stemming a whole page is slow, but English stems keep their word's first letter.
        self._may_begin = np.full(129, analyzer.stemmer not in ENGLISH_STEMMERS)
        for term in {term for group in self._phrases.values() for terms in group for term in terms}:
            initials = (term[:1], term[:1].upper()[:1], "\x80")
            self._may_begin[[min(ord(initial), 128) for initial in initials if initial]] = True

    def mark(self, text: str) -> Marked:
        """The whole text."""
        starts, ends = word_bounds(text)
        matches = _union(stretch for stretch, _ in self._matches(text, starts, ends))
        return Marked(_cut(text, 0, len(text), [(starts[a], ends[b - 1]) for a, b in matches]))

    def snippet(self, document: Document, words: int = 150) -> Marked:
        """About that many words from around the matches, or from the start if there is none."""
        text = document.text
        text = text.lstrip().removeprefix(document.title + "\n") or text  # shown beside it anyway
        starts, ends = word_bounds(text)
        found = self._matches(text, starts, ends)
        matches = _union(stretch for stretch, _ in found)
        pieces = [""]
        for first, last in _best_passages(found, words, len(starts)):
            within = [(max(a, first), min(b, last)) for a, b in matches if a < last and b > first]
            marks = [(starts[a], ends[b - 1]) for a, b in within]
            end = len(text) if last == len(starts) else ends[last - 1]
            passage = [_GAP.sub(" ", piece) for piece in _cut(text, starts[first], end, marks)]
            opening = "… " if first and pieces == [""] else ""
            pieces[-1:] = [pieces[-1] + opening + passage[0], *passage[1:]]
            pieces[-1] += " … " if last < len(starts) else ""
        pieces[-1] = pieces[-1].rstrip()
        return Marked(pieces)

    def _matches(
        self, text: str, starts: np.ndarray, ends: np.ndarray
    ) -> list[tuple[Stretch, Phrase]]:
        characters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
        places = np.flatnonzero(self._may_begin[np.minimum(characters[starts], 128)])
        words = [
            text[a:b] for a, b in zip(starts[places].tolist(), ends[places].tolist(), strict=True)
        ]
        distinct = list(set(words))
        term_of = dict(zip(distinct, self._analyzer.terms_of(fold(distinct)), strict=True))
        terms = dict(zip(places.tolist(), map(term_of.get, words), strict=True))
        return [
            ((place, place + len(phrase)), phrase)
            for place, term in terms.items()
            if term in self._phrases
            for phrase in self._phrases[term]
            if all(terms.get(place + step) == phrase[step] for step in range(1, len(phrase)))
        ]


def _sought_phrases(node: Node) -> Iterator[Phrase]:
    if node.operator in WORD_LISTS:
        yield (node.name,)
    elif (node.operator, node.parameters.get("width")) == ("ordered", 1) and all(
        child.operator == "positions" for child in node.children
    ):
        yield tuple(child.name for child in node.children)
    elif node.operator != "not":
        for child in node.children[node.operator == "filrej" :]:
            yield from _sought_phrases(child)


def _best_passages(found: list[tuple[Stretch, Phrase]], budget: int, length: int) -> list[Stretch]:
    """Takes first the passages that show most of the phrases not yet shown."""
    passages: list[tuple[int, int, set[Phrase]]] = []
    for (start, end), phrase in found:
        first, last, phrases = start - _CONTEXT, end + _CONTEXT, {phrase}
        if passages and first <= passages[-1][1] and last - passages[-1][0] <= _LONGEST_PASSAGE:
            first, _, earlier = passages.pop()
            phrases |= earlier
        passages.append((first, last, phrases))
    chosen: list[Stretch] = []
    shown: set[Phrase] = set()
    while passages and (budget > 2 * _CONTEXT or not chosen):
        best = max(passages, key=lambda passage: (len(passage[2] - shown), len(passage[2])))
        first, last, phrases = passages.pop(passages.index(best))
        chosen.append((first, last))
        shown |= phrases
        budget -= last - first
    spare = max(budget, 0) // max(len(chosen), 1)
    widened = [(max(first - spare // 3, 0), last + spare - spare // 3) for first, last in chosen]
    return _union((first, min(last, length)) for first, last in widened or [(0, spare)] if length)


def _union(stretches: Iterable[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _cut(text: str, start: int, end: int, marks: list[tuple[int, int]]) -> list[str]:
    edges = [start, *(edge for mark in marks for edge in mark), end]
    return [text[a:b] for a, b in pairwise(edges)]
