"""How each URL fared from one capture to the next."""

import json
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from arcomem import ArcomemError, HBaseProcess, Resource, StandardProcess
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, PROV, capture_iri, page_iri
from arcomem_modules.selection import is_successful
from arcomem_modules.urls import page_of

_FAMILY = "capture:"
_LONGEST_URL = 8000  # characters; a row key must hold it
_GONE = (404, 410)


class UrlHistory(StandardProcess):
    """Builds a table with a row for each URL and a column for each of its captures.

    Its output should be `table:NAME`. No body is read.
    """

    needs_output = True

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        url = page_of(resource.url)
        if len(url) > _LONGEST_URL:
            self.increment_counter("URLs too long for a row key")
            return
        capture = {
            "id": resource.id,
            "date": resource.date.isoformat(),
            "status": resource.status,
            "digest": resource.digest,
        }
        yield url, {_FAMILY + resource.id.rpartition("@")[2]: capture}


class PageChanges(HBaseProcess):
    """Finds when each page changed and whether it has vanished, from UrlHistory's table."""

    def mapper(self, row_key: str, columns: dict[str, bytes]) -> None:
        names = sorted(name for name in columns if name.startswith(_FAMILY))  # by date
        if not names:
            raise ArcomemError(f"The row {row_key!r} was not written by UrlHistory.")
        captures = [json.loads(columns[name]) for name in names]
        versions = [c for c in captures if is_successful(c["status"]) and c["digest"]]
        changes = [(old, new) for old, new in pairwise(versions) if old["digest"] != new["digest"]]
        add, page = self.triple_store.add, page_iri(row_key)
        add(page, ARCOMEM.captureCount, len(captures))
        add(page, ARCOMEM.changeCount, len(changes))
        for old, new in changes:
            add(capture_iri(new["id"]), PROV.wasRevisionOf, capture_iri(old["id"]))
        if versions and captures[-1]["status"] in _GONE:
            since = captures[captures.index(versions[-1]) :]
            missed = next(capture for capture in since if capture["status"] in _GONE)
            add(page, PROV.invalidatedAtTime, datetime.fromisoformat(missed["date"]))
            self.increment_counter("vanished pages")
        self.increment_counter("changes", len(changes))
