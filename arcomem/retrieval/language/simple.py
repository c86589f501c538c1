"""Simple mode: words, "phrases", field:word and word^weight. Any text is a valid query."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain, pairwise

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
_CACHED_WORDS = 1 << 15
_LONGEST_WORD = 4  # in characters of Chinese or Japanese; a longer run is likely a sentence

_WEIGHT = r"\^(?P<weight>\d{1,9}(?:\.\d+)?|\.\d+)"
_ITEM = re.compile(
    rf"""(?:(?P<field>[\w-]+):)?
    (?: [(\[]?["“„](?P<phrase>[^"“”„]*)["”“](?:{_WEIGHT})? | (?P<word>\S+) )""",
    re.VERBOSE,
)
_WEIGHTED_WORD = re.compile(rf"(?P<text>.+){_WEIGHT}")
_LONE_PHRASE = re.compile(r'"([^"“”„#]*)"')
_SYNTAX = re.compile(r'["“„:^#]')


class SimpleParser:
    def __init__(self, analyzer: Analyzer, fields: Collection[str]) -> None:
        self._analyzer, self._fields = analyzer, fields
        self._stop_words = STOP_WORDS if analyzer.stemmer in ENGLISH_STEMMERS else frozenset()
        self._plain_word = lru_cache(_CACHED_WORDS)(self._analyse_plain_word)
        self._quoted_word = lru_cache(_CACHED_WORDS)(analyzer.terms)

    def bag_of_words(self, query: str) -> dict[str, float] | None:
        """The commonest kind of query, found quickly: each term with how often it is there."""
        bag: dict[str, float] = {}
        for word in query.split():
            if (terms := self._plain_word(word)) is None:
                return None
            for term in terms:
                bag[term] = bag.get(term, 0) + 1
        return bag or None

    def lone_phrase(self, query: str) -> tuple[str, ...] | None:
        """The next commonest kind: the terms of one phrase that has no gaps."""
        if not (quoted := _LONE_PHRASE.fullmatch(query)):
            return None
        terms = tuple(chain.from_iterable(map(self._quoted_word, quoted[1].split())))
        return terms if len(terms) > 1 and all(terms) else None  # type: ignore[return-value]

    def parse(self, query: str) -> list[Weighted]:
        """The extent lists to be scored. Stop words are dropped, unless nothing else is left."""
        return [*self._items(query, self._stop_words)] or [*self._items(query, ())]

    def _items(self, query: str, stop_words: Collection[str]) -> Iterator[Weighted]:
        for item in _ITEM.finditer(query):
            field, word, weight = (item["field"] or "").lower(), item["word"], item["weight"]
            if word and (weighted := _WEIGHTED_WORD.fullmatch(word)):
                word, weight = weighted["text"], weighted["weight"]
            if field not in self._fields:  # as in "http://" or "note:", it is one more word
                yield from ((1, node) for node in self._words(field, stop_words))
                field = ""
            if word:
                nodes = [*self._words(word, stop_words)]
            else:
                nodes = [*filter(None, [phrase(self._analyzer.terms(item["phrase"]))])]
            for node in nodes:
                yield float(weight or 1), inside(node, field) if field else node

    def _words(self, text: str, stop_words: Collection[str]) -> Iterator[Node]:
        return filter(None, map(phrase, self._term_groups(text, stop_words)))

    def _term_groups(self, text: str, stop_words: Collection[str]) -> list[list[str]]:
        """Each word as a group of one term, but the characters of unspaced scripts as phrases."""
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

    def _analyse_plain_word(self, word: str) -> list[str] | None:
        if _SYNTAX.search(word):
            return None
        groups = self._term_groups(word, self._stop_words)
        terms = [term for group in groups for term in group]
        return terms if len(terms) == len(groups) else None
