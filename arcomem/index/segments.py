"""Makes a segment of consecutive documents' tokens, and of what other files say of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from arcomem.common.errors import ArcomemError
from arcomem.index.analysis import Analyzer
from arcomem.index.analysis.tokenizer import Tokenizer
from arcomem.index.annotations import Annotation
from arcomem.index.dealing import keys_of
from arcomem.index.document import UNANALYSED
from arcomem.index.parsers.pages import Page, batches_of, plain_markup
from arcomem.index.postings.writer import write_postings, write_prior
from arcomem.index.token_files import Description
from arcomem.index.tokens import STOPPED, Backlog, Tokens

ADDED_TEXT_LIMIT = 2**15  # characters that a document takes for each field


class Draft:
    """A segment that has yet to be written."""

    def __init__(self, batches: Iterable[tuple[Tokens, Description]]) -> None:
        self.documents = 0
        self._backlog = Backlog()
        self._descriptions: list[Description] = []
        self._scores: dict[str, dict[int, float]] = defaultdict(dict)
        for tokens, description in batches:
            for name, values in description.scores.items():
                numbered = enumerate(values, self.documents)
                self._scores[name].update((n, float(v)) for n, v in numbered if v is not None)
            self._backlog.add(tokens)
            self._descriptions.append(description)
            self.documents += len(description.docnos)
        self.analyzer = common_analyzer(each.analyzer for each in self._descriptions)

    def write(self, folder: Path, annotations: Iterable[Annotation]) -> Counter[str]:
        """Returns how many documents have each prior and each added field."""
        texts = self._annotate(annotations)
        tokens = self._backlog.take()
        for name, added in texts.items():
            tokens = tokens.extended(self._tokens_of(added), name)
        fields = {name: [*rows.T] for name, rows in tokens.fields.items()}
        write_postings(folder, tokens.vocabulary[:-1], tokens.numbers, tokens.starts, fields)
        for name, scores in self._scores.items():
            values = np.full(self.documents, math.nan)
            values[list(scores)] = list(scores.values())
            write_prior(folder, name, values)
        return Counter({name: len(kind[name]) for kind in (texts, self._scores) for name in kind})

    def _annotate(self, annotations: Iterable[Annotation]) -> dict[str, dict[int, str]]:
        """Takes in the scores, and returns the texts. What concerns other documents is let go."""
        texts: dict[str, dict[int, str]] = defaultdict(dict)
        numbers = None
        for key, name, value in annotations:
            numbers = numbers or self._numbers_by_key()
            if isinstance(value, str):
                added = texts[name]
                for number in numbers.get(key, ()):
                    if len(earlier := added.get(number, "")) < ADDED_TEXT_LIMIT:
                        added[number] = f"{earlier}{value}\n"[:ADDED_TEXT_LIMIT]
            else:
                self._scores[name].update(dict.fromkeys(numbers.get(key, ()), value))
        return texts

    def _numbers_by_key(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, keys in enumerate(chain.from_iterable(map(keys_of, self._descriptions))):
            for key in keys:
                numbers[key].append(number)
        return numbers

    def _tokens_of(self, texts: dict[int, str]) -> Tokens:
        pages = (Page("", plain_markup(texts.get(n, "")), False) for n in range(self.documents))
        words = Tokens.joined(
            [batch.tokens for batch in map(Tokenizer({}).tokenize, batches_of(pages))]
        )
        terms = self.analyzer.terms_of(words.vocabulary, STOPPED)
        return Tokens(terms, words.numbers, words.starts, {})


def common_analyzer(analyzers: Iterable[Analyzer]) -> Analyzer:
    """A document that a user's step made from nothing has no record of its own."""
    distinct = set(analyzers) - {UNANALYSED}
    if len(distinct) > 1:
        raise ArcomemError("an index's documents must all be stopped and stemmed in the same way.")
    return distinct.pop() if distinct else UNANALYSED
