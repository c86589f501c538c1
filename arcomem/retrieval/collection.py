"""The documents of one or more indexes, under one numbering."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from arcomem.index.reader import IndexReader

_VALUES_FOR_ONE_READ = 64  # read in bulk, this many take the time of one that is read alone
_HOST = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/?#]*@)?(?:www\.)?(\[[^]]*]|[^/?#:]*)|")


def site_of(url: str) -> str:
    """A URL's host, without a leading `www.`."""
    host = _HOST.match(url.lower())
    return ((host and host[1]) or "").rstrip(".")


class Grouping:
    """The documents by their value in one column: `labels[codes[number]]` is that value."""

    def __init__(self, values: Iterable[str]) -> None:
        known: dict[str, int] = {}
        self.codes = np.fromiter((known.setdefault(v, len(known)) for v in values), np.int32)
        self.labels = list(known)

    def alike(self, number: int) -> np.ndarray:
        """The documents with the same value as this one. An empty value is like no other."""
        if self.alone[number]:
            return np.array([number])
        code, (order, starts) = self.codes[number], self._members
        return order[starts[code] : starts[code + 1]]

    def first_of_each(self, numbers: np.ndarray) -> np.ndarray:
        """The places in `numbers` of the documents that are like none before them."""
        firsts: dict[int, int] = {}
        for place, representative in enumerate(self._representatives[numbers].tolist()):
            firsts.setdefault(representative, place)
        return np.array([*firsts.values()], np.int64)

    def count_distinct(self, numbers: np.ndarray) -> int:
        seen = np.zeros(len(self.codes), bool)
        seen[self._representatives.take(numbers)] = True
        return int(np.count_nonzero(seen))

    @cached_property
    def alone(self) -> np.ndarray:
        """Whether each document is like no other."""
        return np.bincount(self._representatives)[self._representatives] == 1

    @cached_property
    def _representatives(self) -> np.ndarray:
        """For each document, the first that is like it."""
        order, starts = self._members
        is_empty = np.array([not label for label in self.labels], bool)[self.codes]
        return np.where(is_empty, np.arange(len(order)), order[starts[self.codes]])

    @cached_property
    def _members(self) -> tuple[np.ndarray, np.ndarray]:
        starts = np.concatenate([[0], np.cumsum(np.bincount(self.codes))])
        return np.argsort(self.codes, kind="stable"), starts


class Collection:
    def __init__(self, readers: Sequence[IndexReader]) -> None:
        self._readers = readers
        self._bases = [0, *accumulate(len(reader.documents) for reader in readers)]
        self._columns: dict[str, np.ndarray] = {}
        self._single_reads: Counter[str] = Counter()

    def __len__(self) -> int:
        return self._bases[-1]

    def value(self, column: str, number: int) -> Any:
        """One value. Once such reads have cost as much as the whole column would, it is read."""
        if column in self._columns:
            return self._columns[column][number]
        self._single_reads[column] += 1
        if self._single_reads[column] > len(self) / _VALUES_FOR_ONE_READ:
            return self.column(column)[number]
        reader, local = self._locate(number)
        return getattr(reader.documents, column)[local]

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            parts = [getattr(reader.documents, name).values for reader in self._readers]
            self._columns[name] = np.concatenate(parts)
        return self._columns[name]

    def terminated_docnos(self) -> str:
        """All of them, each with a NUL after it, in far less time than `column` takes."""
        return "".join(reader.documents.docno.terminated() for reader in self._readers)

    def text(self, number: int) -> str:
        reader, local = self._locate(number)
        return reader.text(local)

    def number(self, docno: str) -> int | None:
        for reader, base in zip(self._readers, self._bases, strict=False):
            if (local := reader.documents.number(docno)) is not None:
                return base + local
        return None

    @cached_property
    def times(self) -> np.ndarray:
        """When each document was captured, to the second; NaT if it is no capture."""
        return np.concatenate([reader.documents.times for reader in self._readers])

    @cached_property
    def sites(self) -> Grouping:
        return Grouping(map(site_of, self.column("url")))

    @cached_property
    def urls(self) -> Grouping:
        return Grouping(self.column("url"))

    @cached_property
    def mimetypes(self) -> Grouping:
        return Grouping(self.column("mimetype"))

    @cached_property
    def contents(self) -> Grouping:
        return Grouping(self.column("digest"))

    @cached_property
    def has_digests(self) -> bool:
        """A text collection has none, so it is spared the making of `contents`."""
        return not all(reader.documents.digest.is_blank() for reader in self._readers)

    def by_date(self, numbers: np.ndarray) -> list["Document"]:
        if len(numbers) > 1:
            numbers = numbers[np.argsort(self.times[numbers], kind="stable")]
        return [Document(self, number) for number in numbers.tolist()]

    def _locate(self, number: int) -> tuple[IndexReader, int]:
        place = bisect_right(self._bases, number) - 1
        return self._readers[place], number - self._bases[place]


class Document:
    """An indexed document, whose values are read when they are asked for."""

    __slots__ = ("collection", "number")

    def __init__(self, collection: Collection, number: int) -> None:
        self.collection, self.number = collection, number

    @property
    def docno(self) -> str:
        return self.collection.value("docno", self.number)

    @property
    def url(self) -> str:
        return self.collection.value("url", self.number)

    @property
    def title(self) -> str:
        return self.collection.value("title", self.number)

    @property
    def mimetype(self) -> str:
        return self.collection.value("mimetype", self.number)

    @property
    def digest(self) -> str:
        return self.collection.value("digest", self.number)

    @property
    def date(self) -> datetime | None:
        written = self.collection.value("date", self.number)
        return datetime.fromisoformat(written) if written else None

    @property
    def text(self) -> str:
        return self.collection.text(self.number)

    @property
    def captures_of_url(self) -> list["Document"]:
        """Every capture of this URL, this one among them, oldest first."""
        return self.collection.by_date(self.collection.urls.alike(self.number))

    def as_dict(self) -> dict[str, Any]:
        """The metadata as JSON values."""
        value, number = self.collection.value, self.number
        return {
            "docno": value("docno", number),
            "title": value("title", number),
            "url": value("url", number),
            "date": value("date", number) or None,
            "mimetype": value("mimetype", number),
        }
