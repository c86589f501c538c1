"""The results of a search. They stay two arrays until they are looked at."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count, repeat
from typing import Any, overload

import numpy as np

from arcomem.retrieval.collection import Collection, Document


class Hit(Document):
    __slots__ = ("_hits", "rank", "score")

    def __init__(self, hits: "Hits", number: int, score: float, rank: int) -> None:
        self.collection, self.number = hits.collection, number
        self._hits, self.score, self.rank = hits, score, rank

    @property
    def captures(self) -> list[Document]:
        """The identical captures that were folded into this hit, itself too, oldest first."""
        folded = self._hits.folded and self.collection.has_digests
        if not folded or self.collection.contents.alone[self.number]:
            return [self]
        numbers, allowed = self.collection.contents.alike(self.number), self._hits.allowed
        return self.collection.by_date(numbers if allowed is None else numbers[allowed[numbers]])

    @property
    def dates(self) -> list[datetime]:
        return [capture.date for capture in self.captures if capture.date]

    def as_dict(self) -> dict[str, Any]:
        values = {"rank": self.rank, "score": self.score, **super().as_dict()}
        if self._hits.folded:
            value = self.collection.value
            values["dates"] = [date for one in self.captures if (date := value("date", one.number))]
        return values

    def __repr__(self) -> str:
        return f"Hit(docno={self.docno!r}, score={self.score!r})"


class Hits(Sequence[Hit]):
    """Best first. `docnos` and `scores` give all the values at once, without making any `Hit`."""

    __slots__ = ("allowed", "collection", "folded", "numbers", "scores")

    def __init__(
        self,
        collection: Collection,
        numbers: np.ndarray,
        scores: np.ndarray,
        allowed: np.ndarray | None = None,
        folded: bool = False,
    ) -> None:
        self.collection, self.numbers, self.scores = collection, numbers, scores
        self.allowed, self.folded = allowed, folded

    @property
    def docnos(self) -> list[str]:
        return self.collection.column("docno")[self.numbers].tolist()

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit, repeat(self), self.numbers.tolist(), self.scores.tolist(), count(1))

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> list[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | list[Hit]:
        ranks = range(1, len(self) + 1)[place]
        numbers, scores = self.numbers[place].tolist(), self.scores[place].tolist()
        if isinstance(ranks, range):
            return list(map(Hit, repeat(self), numbers, scores, ranks))
        return Hit(self, numbers, scores, ranks)

    def __repr__(self) -> str:
        return f"Hits({list(self)})"
