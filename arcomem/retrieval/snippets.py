"""Finds a query's words in a document's text, and cuts out the passages that show them best."""

import html
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter

from arcomem.index.analysis import Analyzer
from arcomem.retrieval.collection import Document
from arcomem.retrieval.language.builders import WORD_LISTS
from arcomem.retrieval.locating import Locator, Phrase, Stretch, Words
from arcomem.retrieval.tree import Node

_CONTEXT = 5  # words on either side of a match, as in Galago
_LONGEST_PASSAGE = 24
_MOST_OCCURRENCES = 50  # of one phrase, that passages are chosen from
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
        self._locator = Locator(analyzer, _sought_phrases(query))

    def mark(self, text: str) -> Marked:
        """The whole text."""
        words = Words(text)
        matches = _union(stretch for stretch, _ in self._locator.locate(words))
        return Marked(words.cut(0, words.size, matches))

    def snippet(self, document: Document, length: int = 150) -> Marked:
        """About that many words from around the matches, or from the start if there is none."""
        text, title = document.text, document.title + "\n"
        # The title is shown beside it, and a page often repeats that as its heading.
        words = Words(text.lstrip().removeprefix(title).removeprefix(title) or text)
        found = self._locator.locate(words)
        matches, pieces = _union(stretch for stretch, _ in found), [""]
        for first, last in _best_passages(found, length, len(words)):
            low = bisect_right(matches, first, key=itemgetter(1))
            high = bisect_left(matches, last, key=itemgetter(0))
            marks = [(max(a, first), min(b, last)) for a, b in matches[low:high]]
            end = words.size if last == len(words) else words.ends[last - 1]
            passage = [*map(_tidied, words.cut(words.starts[first], end, marks))]
            opening = "… " if first and pieces == [""] else ""
            pieces[-1:] = [pieces[-1] + opening + passage[0], *passage[1:]]
            pieces[-1] += " … " if last < len(words) else ""
        pieces[-1] = pieces[-1].rstrip()
        return Marked(pieces)


def _tidied(text: str) -> str:
    is_tidy = len(text) < _LONGEST_GAP and text.isprintable() and "  " not in text
    return text if is_tidy else _GAP.sub(" ", text)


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
    seen: Counter[Phrase] = Counter()
    for (start, end), phrase in found:
        seen[phrase] += 1
        if seen[phrase] > _MOST_OCCURRENCES:
            continue
        first, last, phrases = start - _CONTEXT, end + _CONTEXT, {phrase}
        if passages and first <= passages[-1][1] and last - passages[-1][0] <= _LONGEST_PASSAGE:
            first, _, earlier = passages.pop()
            phrases |= earlier
        passages.append((first, last, phrases))
    chosen: list[Stretch] = []
    shown: set[Phrase] = set()
    passages.sort(key=lambda passage: -len(passage[2]))
    while passages and (budget > 2 * _CONTEXT or not chosen):
        # Once every phrase is shown, the first is the best.
        news = [len(phrases - shown) for *_, phrases in passages] if len(shown) < len(seen) else [0]
        first, last, phrases = passages.pop(news.index(max(news)))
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
