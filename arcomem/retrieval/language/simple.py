"""Simple mode: words, "phrases", field:word and word^weight. Any text is a valid query."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from arcomem.index.analysis import Analyzer
from arcomem.retrieval.language.builders import Weighted, inside, phrase
from arcomem.retrieval.tree import Node

# Lucene's list, with which most published baselines are run.
STOP_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is"}
    | {"it", "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there"}
    | {"these", "they", "this", "to", "was", "will", "with"}
)
ENGLISH_STEMMERS = ("porter2", "porter", "english", "none")
_LONGEST_WORD = 4  # in characters of Chinese or Japanese; a longer run is likely a sentence

_WEIGHT = r"\^(?P<weight>\d{1,9}(?:\.\d+)?|\.\d+)"
_ITEM = re.compile(
    rf"""(?:(?P<field>[\w-]+):)?
    (?: [(\[]?["“„](?P<phrase>[^"“”„]*)["”“](?:{_WEIGHT})? | (?P<word>\S+) )""",
    re.VERBOSE,
)
_WEIGHTED_WORD = re.compile(rf"(?P<text>.+){_WEIGHT}")


class SimpleParser:
    def __init__(self, analyzer: Analyzer, fields: Collection[str]) -> None:
        self._analyzer, self._fields = analyzer, fields
        self._stop_words = STOP_WORDS if analyzer.stemmer in ENGLISH_STEMMERS else frozenset()

    def parse(self, query: str) -> list[Weighted]:
        """The extent lists to be scored. Stop words are dropped, unless nothing else is left."""
        return [*self._items(query, True)] or [*self._items(query, False)]

    def _items(self, query: str, stopping: bool) -> Iterator[Weighted]:
        for item in _ITEM.finditer(query):
            field, word, weight = (item["field"] or "").lower(), item["word"], item["weight"]
            if word and (weighted := _WEIGHTED_WORD.fullmatch(word)):
                word, weight = weighted["text"], weighted["weight"]
            if field not in self._fields:  # as in "http://" or "note:", it is one more word
                yield from ((1, node) for node in self._words(field, stopping))
                field = ""
            if word:
                nodes = [*self._words(word, stopping)]
            else:
                nodes = [*filter(None, [phrase(self._analyzer.terms(item["phrase"]))])]
            for node in nodes:
                yield float(weight or 1), inside(node, field) if field else node

    def _words(self, text: str, stopping: bool) -> Iterator[Node]:
        return filter(None, map(phrase, self.term_groups(text, stopping)))

    def term_groups(self, text: str, stopping: bool = True) -> list[list[str]]:
        """Each word as a group of one term, but the characters of unspaced scripts as phrases."""
        stop_words = self._stop_words if stopping else ()
        if text.isascii():
            words = [word for word in self._analyzer.words(text) if word not in stop_words]
            return [[term] for term in self._analyzer.terms_of(words) if term]
        runs: list[list[str]] = []
        run_end = -1
        for term, start, end in self._analyzer.spans(text):
            if not term or text[start:end].lower() in stop_words:
                continue
            if start != run_end or term.isascii():
                runs.append([])
            runs[-1].append(term)
            run_end = -1 if term.isascii() else end
        return [
            list(group)
            for run in runs
            for group in (pairwise(run) if len(run) > _LONGEST_WORD else [run])
        ]
