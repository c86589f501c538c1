"""The table as an rdflib graph for the length of one query, read through its three indexes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import pyoxigraph as ox
from rdflib.store import Store
from rdflib.term import Node

from arcomem.common.errors import DamagedError
from arcomem.storage.hbase import HBase
from arcomem.triples import terms
from arcomem.triples.h2rdf import layout
from arcomem.triples.h2rdf.layout import Ids, Pattern
from arcomem.triples.store import in_batches

PAGE = 1000
MAX_CACHED_TERMS = 200_000
# A join looks a predicate up once for each row so far. After this many round trips, reading
# all of its triples is likely to be the quicker way, if there are not too many to hold.
LOOKUPS_BEFORE_PREFETCH = 50
MAX_PREFETCHED_TRIPLES = 200_000


class IndexView(Store):
    def __init__(self, hbase: HBase, table: str, live: Collection[bytes]) -> None:
        super().__init__()
        self._hbase = hbase
        self._table = table
        self._live = live
        self._terms: dict[bytes, Node] = {}
        self._lookups: Counter[Pattern] = Counter()
        self._prefetched: dict[bytes | None, dict[Pattern, list[Ids]]] = {}

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        if not self._live:  # there may be no table yet
            return
        subject, predicate, value = (
            None if term is None else layout.id_of(terms.encode(term, str).encode())
            for term in triple_pattern
        )
        for batch in in_batches(self._matches((subject, predicate, value)), PAGE):
            known = self._look_up(batch)
            for s, p, o in batch:
                yield (known[s], known[p], known[o]), iter(())

    def _matches(self, pattern: Pattern) -> Iterable[Ids]:
        subject, predicate, value = pattern
        if predicate and (subject or value):
            whole = None, predicate, None
            self._lookups[whole] += 1
            if self._lookups[whole] == LOOKUPS_BEFORE_PREFETCH:
                self._prefetch(whole)
            if (matches := self._prefetched.get(predicate)) is not None:
                return matches.get(pattern, ())
        return self._scan(pattern)

    def _prefetch(self, pattern: Pattern) -> None:
        triples = list(islice(self._scan(pattern), MAX_PREFETCHED_TRIPLES))
        if len(triples) < MAX_PREFETCHED_TRIPLES:
            matches = self._prefetched[pattern[1]] = defaultdict(list)
            for triple in triples:
                s, p, o = triple
                for key in (s, p, None), (None, p, o), triple:
                    matches[key].append(triple)
            for batch in in_batches(triples, PAGE):
                self._look_up(batch)

    def _scan(self, pattern: Pattern) -> Iterator[Ids]:
        keys = layout.key_range(layout.prefix_of(pattern))
        for key, cells in self._hbase.scan(self._table, *keys, page=PAGE):
            if any(claim in self._live for claim in cells):
                yield layout.triple_of(key)

    def _look_up(self, triples: Iterable[Ids]) -> dict[bytes, Node]:
        """A dictionary that has the terms of these triples."""
        if len(self._terms) > MAX_CACHED_TERMS:
            self._terms = {}
        missing = {id for triple in triples for id in triple if id not in self._terms}
        if missing:
            rows = self._hbase.rows(self._table, [layout.TERM + id for id in missing])
            for id in missing:
                text = rows.get(layout.TERM + id, {}).get(layout.VALUE, b"")
                if layout.id_of(text) != id:
                    raise DamagedError(f"The table {self._table} has lost the term {id.hex()}.")
                (quad,) = ox.parse(b"<a:s> <a:p> %s ." % text, ox.RdfFormat.N_TRIPLES)
                self._terms[id] = terms.decode(quad.object, normalize=False)
        return self._terms
