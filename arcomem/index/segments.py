"""From batches of documents to files of tokens, and from those to segments."""

import math
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from arcomem import storage
from arcomem.archive.links import resolve
from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.index.analysis import Analyzer
from arcomem.index.analysis.tokenizer import Tokenizer
from arcomem.index.annotations import Annotation
from arcomem.index.document import UNANALYSED, DocumentBatch
from arcomem.index.layout import check_name
from arcomem.index.parsers.pages import Page, batches_of, plain_markup
from arcomem.index.postings import write_postings, write_prior
from arcomem.index.tokens import STOPPED, Backlog, Tokens
from arcomem.storage.manifest import checksum

ADDED_TEXT_LIMIT = 2**15  # characters that a document takes for each field


@dataclass
class Draft:
    """Consecutive documents, with all that their segment needs of them."""

    backlog: Backlog = field(default_factory=Backlog)
    docnos: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    scores: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    analyzer: Analyzer = UNANALYSED

    def add(self, batch: DocumentBatch) -> None:
        for name, values in batch.scores.items():
            numbered = enumerate(values, len(self.docnos))
            self.scores[check_name(name)].update(
                (n, float(v)) for n, v in numbered if v is not None
            )
        self._append([batch.tokens], batch.identifiers, batch.column("url"), batch.analyzer)

    def save(self, path: Path) -> str:
        """Returns the file's checksum. It lasts only as long as its job's folder."""
        packed = {id(part.vocabulary): part.vocabulary for part in self.backlog.parts}
        packed = {key: pa.array(vocabulary, pa.string()) for key, vocabulary in packed.items()}
        parts = [replace(t, vocabulary=packed[id(t.vocabulary)]) for t in self.backlog.parts]
        content = parts, self.docnos, self.urls, self.analyzer, {**self.scores}
        with path.open("wb") as file:
            pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)
        return checksum(path)

    def load(self, location: storage.Location, expected: str) -> None:
        """Adds the documents of a saved draft."""
        with storage.fetched(location) as path, path.open("rb") as file:
            if checksum(path) != expected:
                storage.remove(location)  # so that its maker runs again
                raise DamagedError(f"{location} was damaged. Run the job again to remake it.")
            *columns, scores = pickle.load(file)
        for name, values in scores.items():
            self.scores[name].update((n + len(self.docnos), value) for n, value in values.items())
        self._append(*columns)

    def write_segment(self, folder: Path, annotations: Iterable[Annotation]) -> Counter[str]:
        """Returns how many documents have each prior and each added field."""
        texts = self._annotate(annotations)
        tokens = self.backlog.take()
        for name, added in texts.items():
            tokens = tokens.extended(self._tokens_of(added), name)
        fields = {name: rows.T for name, rows in tokens.fields.items()}
        write_postings(folder, tokens.vocabulary[:-1], tokens.numbers, tokens.starts, fields)
        for name, scores in self.scores.items():
            values = np.full(len(self.docnos), math.nan)
            values[list(scores)] = list(scores.values())
            write_prior(folder, name, values)
        return Counter({name: len(found) for name, found in {**texts, **self.scores}.items()})

    def _append(
        self, parts: list[Tokens], docnos: Sequence[str], urls: Sequence[str], analyzer: Analyzer
    ) -> None:
        for tokens in parts:
            self.backlog.add(tokens)
        self.docnos += docnos
        self.urls += urls
        self.analyzer = common_analyzer([self.analyzer, analyzer])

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
                self.scores[name].update(dict.fromkeys(numbers.get(key, ()), value))
        return texts

    def _numbers_by_key(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, (docno, url) in enumerate(zip(self.docnos, self.urls, strict=True)):
            for key in {docno, url, url and resolve(url, "")}:  # links lead to the normal form
                if key:
                    numbers[key].append(number)
        return numbers

    def _tokens_of(self, texts: dict[int, str]) -> Tokens:
        pages = (Page("", plain_markup(texts.get(n, "")), False) for n in range(len(self.docnos)))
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
