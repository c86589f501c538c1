"""The commonest queries, read straight into clauses. A tree would take longer than ranking them.

They are plain words, a lone phrase, and a dependence model of plain words.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from arcomem.index.analysis import Analyzer
from arcomem.index.scorers import Scorer
from arcomem.retrieval.evaluation import FlatQuery, is_term, window_clause
from arcomem.retrieval.language.builders import dependence_features
from arcomem.retrieval.language.settings import Model, parse_model
from arcomem.retrieval.language.simple import SimpleParser

_CACHED_WORDS = 1 << 15
_LONGEST_QUERY = 2000  # characters, which bounds the memory that cached words take
_SYNTAX = re.compile(r'["“„:^#]')
_LONE_PHRASE = re.compile(r'"([^"“”„#]*)"')
_DEPENDENCE = re.compile(r"#([sf]dm)\(([A-Za-z0-9 ]*)\)")

_Analysis = Callable[[str], list[Any] | None]
"""The terms of what stands between two spaces, or None if it needs a tree."""


@dataclass(slots=True)
class Flat:
    clauses: FlatQuery
    scorer: Scorer

    def terms(self) -> list[str]:
        """Those that are clauses by themselves. If there are any, every match has one of them."""
        return [clause for clause in self.clauses if is_term(clause)]


class FlatParser:
    def __init__(self, analyzer: Analyzer, simple: SimpleParser) -> None:
        def plain(word: str) -> list[str] | None:
            if _SYNTAX.search(word):
                return None
            groups = simple.term_groups(word)
            terms = [term for group in groups for term in group]
            return terms if len(terms) == len(groups) else None

        def literal(word: str) -> list[str | None] | None:
            return terms if all(terms := analyzer.terms(word)) else None

        self._plain: _Analysis = lru_cache(_CACHED_WORDS)(plain)
        self._literal: _Analysis = lru_cache(_CACHED_WORDS)(literal)

    def words(self, query: str) -> FlatQuery | None:
        """Each term with how often it is there, if the query is only words."""
        bag: dict[Any, float] = {}
        for term in _terms(query, self._plain):
            bag[term] = bag.get(term, 0) + 1
        return bag or None

    def windows(self, query: str, model: str | None) -> FlatQuery | None:
        """The clauses of a phrase or of a dependence model."""
        if model:
            return _dependence(_terms(query, self._plain), parse_model(model))
        if quoted := _LONE_PHRASE.fullmatch(query):
            terms = _terms(quoted[1], self._literal)
            return {window_clause(terms, 1): 1} if len(terms) > 1 else None
        if operator := _DEPENDENCE.fullmatch(query):
            return _dependence(_terms(operator[2], self._literal), parse_model(operator[1]))
        return None


def _terms(text: str, analyse: _Analysis) -> list[str]:
    """All the terms, or none."""
    if len(text) > _LONGEST_QUERY:
        return []
    terms: list[str] = []
    for word in text.split():
        if (found := analyse(word)) is None:
            return []
        terms += found
    return terms


def _dependence(terms: list[str], model: Model) -> FlatQuery | None:
    if model.name == "rm3":
        return None
    clauses: dict[str, float] = {}
    for weight, group, width, ordered in dependence_features([(1, t) for t in terms], model):
        clause = window_clause(group, width, ordered) if len(group) > 1 else group[0]
        clauses[clause] = clauses.get(clause, 0) + weight
    return clauses or None
