"""What every triple store offers, to those who read it and to the runner that writes it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Self, TypeVar

import pyoxigraph as ox

from arcomem import storage
from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage import Location
from arcomem.triples import canonical
from arcomem.triples.queries import QueryError, check_query, with_columns

if TYPE_CHECKING:
    from rdflib.query import Result

T = TypeVar("T")
Answer = ox.QuerySolutions | ox.QueryBoolean | Iterable[ox.Triple]


class Reader(ABC):
    """Answers SPARQL on one graph: the set of the triples of all owners."""

    #: How long a store's server may work on a query, after which it is told to stop.
    server_seconds = 600

    def evaluate(self, sparql: str) -> Answer:
        """The answer in Oxigraph's terms, which are quicker to make than rdflib's."""
        check_query(sparql)
        try:
            return self._evaluate(with_columns(sparql))
        except RuntimeError as error:  # such as a function that the engine does not know
            raise QueryError(f"The query can't be run: {error}") from None

    def query(self, sparql: str) -> "Result":
        """The answer as rdflib gives it: rows, a truth value or triples."""
        from arcomem.triples.terms import as_result

        return as_result(self.evaluate(sparql))

    def describe(self, subject: str, limit: int = 1000) -> list[ox.Triple]:
        """The triples about one subject, by predicate; any `limit` of them if there are more."""
        node = canonical.iri(subject)
        rows = self._evaluate(f"SELECT ?p ?o {{ {node} ?p ?o }} LIMIT {limit:d}")
        assert isinstance(rows, ox.QuerySolutions)
        about = ox.NamedNode(node[1:-1])
        return sorted((ox.Triple(about, row["p"], row["o"]) for row in rows), key=str)

    def owners(self, triples: Iterable[ox.Triple]) -> dict[ox.Triple, list[str]]:
        """Who wrote each of the triples: nobody, for one that is not in the store."""
        lines = {triple: canonical.line(triple) for triple in triples}
        found: dict[bytes, set[str]] = {line: set() for line in lines.values()}
        for line, owner in self._claims(found.keys()):
            found[line].add(owner)
        return {triple: sorted(found[line]) for triple, line in lines.items()}

    def check(self) -> None:  # noqa: B027
        """Raise within seconds if the store can't be used."""

    def prepare(self) -> None:  # noqa: B027
        """Do now whatever opening the next query would have to wait for."""

    def close(self) -> None:  # noqa: B027
        """Let go of files and connections. They are opened again if they are needed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _evaluate(self, sparql: str) -> Answer: ...

    def _claims(self, lines: Collection[bytes]) -> Iterable[tuple[bytes, str]]:
        """Each of the canonical lines, with each owner that wrote it."""
        raise ArcomemError("This copy of the knowledge base does not record who wrote its triples.")


class TripleStore(Reader):
    @abstractmethod
    def replace(self, owner: str, files: Sequence[Location]) -> None:
        """Make the triples in these connectors' files all that an owner has, in one step."""

    def reader(self, scratch: Location) -> Reader:
        """A reader for tasks that can reach `scratch`, to be pickled and used until close."""
        return self

    def verify(self) -> int:
        """Check the checksums of the files that arcomem keeps itself; returns their number."""
        self.check()
        return 0


def read_chunks(files: Iterable[Location], size: int) -> Iterator[bytes]:
    """The content of connectors' files, in runs of whole lines of about `size` bytes."""
    for location in files:
        with storage.open_read(location) as file:
            while chunk := file.read(size) + file.readline():
                if not chunk.endswith(b" .\n"):
                    raise DamagedError(f"{location} is damaged: its last triple is cut short.")
                yield chunk


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
