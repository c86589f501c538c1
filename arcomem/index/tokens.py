"""The terms of many documents as integers, with the extents of their fields."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa

from arcomem.common.errors import ArcomemError
from arcomem.common.jit import flat_kernel
from arcomem.index.document import Document, Tag

STOPPED = ""

_WORD_COST = 10  # a word of the vocabulary, or a document, takes the memory of so many positions
_BACKLOG_COST = 2**24


@dataclass(frozen=True)
class Tokens:
    """Successive batches may share a vocabulary that grows, so a step maps only what is new."""

    vocabulary: list[str]  # may hold a term more than once, and STOPPED
    numbers: np.ndarray  # int32: for each position, a place in the vocabulary
    starts: np.ndarray  # int64: each document's first position, and the end
    fields: Mapping[str, np.ndarray]  # int32: rows of (document, begin, end), in order

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Tokens":
        places: dict[str | None, int] = defaultdict(count().__next__)
        numbers: list[int] = []
        starts, fields = [0], defaultdict(list)
        for row, document in enumerate(documents):
            terms = document.terms or []
            numbers += map(places.__getitem__, terms)
            starts.append(len(numbers))
            for name, begin, end in sorted(document.tags):
                if not 0 <= begin <= end <= len(terms):
                    raise ArcomemError(
                        f"document {document.identifier} has {len(terms)} terms, "
                        f"so its tag '{name}' can't run from {begin} to {end}."
                    )
                fields[name].append((row, begin, end))
        return cls(
            [term or STOPPED for term in places],
            np.array(numbers, np.int32),
            np.array(starts, np.int64),
            {name: np.array(rows, np.int32) for name, rows in fields.items()},
        )

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """The parts' documents in turn. Each term is there once, and STOPPED has the place -1."""
        vocabularies = {id(part.vocabulary): part.vocabulary for part in parts}
        words = [pa.array(each, pa.string()) for each in [[STOPPED], *vocabularies.values()]]
        encoded = pa.concat_arrays(words).dictionary_encode()
        ends = np.cumsum([len(each) for each in words])
        places = np.split(encoded.indices.to_numpy() - 1, ends[:-1])[1:]
        renumbered = dict(zip(vocabularies, places, strict=True))

        numbers = np.empty(sum(len(part.numbers) for part in parts), np.int32)
        starts, fields = [np.zeros(1, np.int64)], defaultdict(list)
        position = documents = 0
        for part in parts:
            _renumber(part.numbers, renumbered[id(part.vocabulary)], numbers[position:])
            starts.append(part.starts[1:] + position)
            for name, rows in part.fields.items():
                fields[name].append(rows + np.array([documents, 0, 0], np.int32))
            position, documents = position + len(part.numbers), documents + len(part.starts) - 1
        extents = {name: np.concatenate(rows) for name, rows in fields.items()}
        terms = [*encoded.dictionary[1:].to_numpy(False).tolist(), STOPPED]
        return cls(terms, numbers, np.concatenate(starts), extents)

    def extended(self, more: "Tokens", field: str) -> "Tokens":
        """Each document with its counterpart's terms added at the end, as an extent of a field."""
        lengths, added = np.diff(self.starts), np.diff(more.starts)
        both = Tokens.joined([self, more])
        own, new = np.split(both.numbers, [len(self.numbers)])
        numbers = np.insert(own, self.starts[1:].repeat(added), new)
        rows = np.array([np.arange(len(added)), lengths, lengths + added], np.int32).T[added > 0]
        rows = np.concatenate([self.fields.get(field, rows[:0]), rows])
        fields = {**self.fields, field: rows[rows[:, 0].argsort(kind="stable")]}
        return Tokens(both.vocabulary, numbers, self.starts + more.starts, fields)

    def by_document(self) -> Iterator[tuple[list[str | None], list[Tag]]]:
        tags: dict[int, list[Tag]] = defaultdict(list)
        for name, rows in self.fields.items():
            for document, begin, end in rows.tolist():
                tags[document].append(Tag(name, begin, end))
        for document, numbers in enumerate(np.split(self.numbers, self.starts[1:-1])):
            yield [self.vocabulary[number] or None for number in numbers.tolist()], tags[document]


class Backlog:
    """Holds batches of tokens until there are enough to be worth handling together."""

    def __init__(self) -> None:
        self.parts: list[Tokens] = []
        self._words = 0  # of the last part's vocabulary, as it was then
        self.cost = 0  # in positions

    def add(self, tokens: Tokens) -> None:
        shared = self.parts and tokens.vocabulary is self.parts[-1].vocabulary
        new_words = len(tokens.vocabulary) - (self._words if shared else 0)
        self.cost += int(tokens.starts[-1]) + _WORD_COST * (new_words + len(tokens.starts))
        self.parts.append(tokens)
        self._words = len(tokens.vocabulary)

    @property
    def is_full(self) -> bool:
        return self.cost >= _BACKLOG_COST

    def take(self) -> Tokens:
        parts, self.parts, self.cost = self.parts, [], 0
        return Tokens.joined(parts)


@flat_kernel
def _renumber(numbers: np.ndarray, renumbered: np.ndarray, target: np.ndarray) -> None:
    for position in range(len(numbers)):
        target[position] = renumbered[numbers[position]] if numbers[position] >= 0 else -1
