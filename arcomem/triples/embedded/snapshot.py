"""A copy of the embedded store's index that tasks can read wherever they run."""

from contextlib import ExitStack

import pyoxigraph as ox

from arcomem import storage
from arcomem.storage import Location
from arcomem.triples.embedded.index import open_index
from arcomem.triples.store import Answer, Reader
from arcomem.triples.vocabulary import PREFIXES


class SnapshotReader(Reader):
    """Fetches its snapshot on the first query. An empty store has none."""

    def __init__(self, location: Location | None) -> None:
        self._location = location
        self._graph: ox.Store | None = None
        self._local_copy = ExitStack()

    def __reduce__(self) -> tuple[type, tuple[Location | None]]:
        return type(self), (self._location,)

    def close(self) -> None:
        self._graph = None
        self._local_copy.close()

    def _evaluate(self, sparql: str) -> Answer:
        if self._graph is None:
            self._graph = self._open()
        return self._graph.query(sparql, prefixes=PREFIXES)

    def _open(self) -> ox.Store:
        if self._location is None:
            return ox.Store()
        return open_index(self._local_copy.enter_context(storage.fetched(self._location)))
