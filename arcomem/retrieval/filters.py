"""Restricts a search to some of the documents. Collection statistics are left as they are."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import numpy as np

from arcomem.common.errors import UsageError
from arcomem.retrieval.collection import Collection, Grouping, site_of

if TYPE_CHECKING:
    from arcomem.triples import Reader

Names = str | Iterable[str] | None
Moment = str | int | date | None

_TIMESTAMP = re.compile(r"(\d{4})(\d\d)(\d\d)?(\d\d)?(\d\d)?(\d\d)?")
_ISO_PREFIX = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d(:\d\d(:\d\d)?)?)?)?)?")
_PROLOGUE = re.compile(r"(?:\s*(?:PREFIX\s*[\w.-]*:|BASE)\s*<[^>]*>)*", re.IGNORECASE)


@dataclass(frozen=True)
class Filter:
    """A document must pass each test that is set, with any one of that test's values."""

    sites: tuple[str, ...]
    mimetypes: tuple[str, ...]
    start: np.datetime64 | None
    end: np.datetime64 | None
    docnos: frozenset[str] | None

    @classmethod
    def of(
        cls,
        site: Names = None,
        mimetype: Names = None,
        since: Moment = None,
        until: Moment = None,
        docnos: Names = None,
    ) -> "Filter":
        start, end = (_period(since)[0] if since else None), (_period(until)[1] if until else None)
        if start is not None and end is not None and start >= end:
            raise UsageError(f"The date range is empty: {since} is after {until}.")
        return cls(
            tuple(site_of(name if "://" in name else f"http://{name}") for name in _names(site)),
            tuple(name.lower() for name in _names(mimetype)),
            start,
            end,
            None if docnos is None else frozenset(_names(docnos)),
        )

    def mask(self, collection: Collection) -> np.ndarray | None:
        """Whether each document passes; None if nothing is tested."""
        tests = []
        if self.sites:
            tests.append(_matching(collection.sites, self.sites, is_within))
        if self.mimetypes:
            tests.append(_matching(collection.mimetypes, self.mimetypes, fnmatchcase))
        if self.start is not None:
            tests.append(collection.times >= self.start)
        if self.end is not None:
            tests.append(collection.times < self.end)
        if self.docnos is not None:
            tests.append(np.zeros(len(collection), bool))
            tests[-1][[n for n in map(collection.number, self.docnos) if n is not None]] = True
        return np.logical_and.reduce(tests) if tests else None


def is_within(host: str, site: str) -> bool:
    return host == site or host.endswith(f".{site}")


def capture_query(pattern: str) -> str:
    """The SPARQL query for the captures that match a graph pattern on `?capture`."""
    if not re.search(r"[?$]capture\b", pattern):
        raise UsageError("The pattern must use the variable ?capture, as in '?capture ?p ?o'.")
    body = _PROLOGUE.sub("", pattern, count=1)
    return f"{pattern.removesuffix(body)} SELECT DISTINCT ?capture WHERE {{ {body}\n}}"


def captures_where(pattern: str, knowledge: "Reader") -> frozenset[str]:
    """The docnos of the captures that match a graph pattern on `?capture`."""
    from pyoxigraph import NamedNode

    terms = (row[0] for row in knowledge.evaluate(capture_query(pattern)))  # type: ignore[union-attr]
    return docnos_of(term.value for term in terms if isinstance(term, NamedNode))


def docnos_of(iris: Iterable[str]) -> frozenset[str]:
    from arcomem.triples.vocabulary import capture_id

    return frozenset(filter(None, map(capture_id, iris)))


def _names(names: Names) -> list[str]:
    return [name.strip() for name in ([names] if isinstance(names, str) else names or ()) if name]


def _matching(
    grouping: Grouping, wanted: tuple[str, ...], matches: Callable[[str, str], bool]
) -> np.ndarray:
    passes = [any(matches(label, name) for name in wanted) for label in grouping.labels]
    return np.array(passes, bool)[grouping.codes]


def _period(moment: Moment) -> tuple[np.datetime64, np.datetime64]:
    """The start and end of the year, month, day or second that is named."""
    text = str(moment).strip()
    if parts := _TIMESTAMP.fullmatch(text):
        pieces = zip(("", *"--T::"), parts.groups(), strict=True)
        text = "".join(separator + part for separator, part in pieces if part)
    try:
        if _ISO_PREFIX.fullmatch(text):
            start = np.datetime64(text)
        else:
            instant = datetime.fromisoformat(text)
            in_utc = instant.astimezone(UTC) if instant.tzinfo else instant
            start = np.datetime64(in_utc.replace(tzinfo=None), "s")
    except (ValueError, OverflowError):
        raise UsageError(
            f"'{moment}' is not a date. Write 2014, 2014-03, 2014-03-25 or 2014-03-25T12:00:00Z."
        ) from None
    return start, start + 1
