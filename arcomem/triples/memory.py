"""sesameMemory: a store that lasts for one run and leaves an RDF document."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO

import pyoxigraph as ox

from arcomem import storage
from arcomem.common.errors import ArcomemError, DamagedError, UsageError
from arcomem.triples.embedded.store import EmbeddedStore
from arcomem.triples.formats import rdf_format
from arcomem.triples.store import Answer, Reader
from arcomem.triples.vocabulary import PREFIXES


class MemoryStore(EmbeddedStore):
    """An embedded store in a temporary folder, so tasks can query it and it may outgrow memory."""

    def __init__(self, filename: str | None) -> None:
        self._temporary = TemporaryDirectory(prefix="arcomem-triples-")
        self._filename = filename
        super().__init__(Path(self._temporary.name))

    def check(self) -> None:
        """The file is written last, which would be a late moment to learn that it can't be."""
        if not self._filename or storage.is_remote(self._filename):
            return
        path = Path(self._filename).absolute()
        folder = next(parent for parent in path.parents if parent.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ArcomemError(f"The triples can't be written to {path}.")

    def __exit__(self, *exception: object) -> None:
        try:
            if exception[0] is None:
                self._write_document()
        finally:
            self.close()
            self._temporary.cleanup()

    def _write_document(self) -> None:
        format = _format_of(self._filename) if self._filename else ox.RdfFormat.TURTLE
        with self._destination() as stream:
            self._graph().dump(stream, format, from_graph=ox.DefaultGraph(), prefixes=PREFIXES)

    @contextmanager
    def _destination(self) -> Iterator[IO[bytes]]:
        if self._filename:
            with storage.staged_file(self._filename) as path, path.open("wb") as file:
                yield file
        else:
            sys.stdout.flush()
            yield sys.stdout.buffer


class FileReader(Reader):
    """Queries the document that a run left, as it was when first asked."""

    def __init__(self, filename: str | None) -> None:
        if not filename:
            raise UsageError(
                "This configuration's triples go to stdout, so nothing is kept to query. "
                "Give <sesameMemory> a FILE destination, or remove <tripleStore>."
            )
        self._filename = filename
        self._graph: ox.Store | None = None

    def prepare(self) -> None:
        if self._graph is not None:
            return
        if not storage.exists(self._filename):
            raise ArcomemError(f"{self._filename} does not exist yet; run the configuration first.")
        graph = ox.Store()
        with storage.fetched(self._filename) as path:
            try:
                graph.bulk_load(path=path, format=_format_of(self._filename))
            except SyntaxError as error:
                raise DamagedError(f"{self._filename} is damaged: {error.msg}") from None
        self._graph = graph

    def _evaluate(self, sparql: str) -> Answer:
        self.prepare()
        assert self._graph is not None
        return self._graph.query(sparql, prefixes=PREFIXES)


def _format_of(filename: str) -> ox.RdfFormat:
    return rdf_format(PurePath(filename).suffix)
