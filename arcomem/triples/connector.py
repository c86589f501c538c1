"""What a module sees of the knowledge base."""

import re
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import IO, TYPE_CHECKING, Any

import pyoxigraph as ox
from xxhash import xxh3_128_hexdigest

from arcomem.common.errors import ArcomemError
from arcomem.triples import canonical
from arcomem.triples.formats import parse_document
from arcomem.triples.store import Reader

if TYPE_CHECKING:
    from rdflib import BNode, URIRef
    from rdflib.query import Result

MAX_TRIPLE_BYTES = 8 * 2**20  # an HBase cell holds 10 MB, and every store takes the same triples
_RANDOM_LABEL = re.compile(r"[Nnf][0-9a-f]{32}(b\d+)?")  # as rdflib makes them up


class TripleStoreConnector:
    """Collects a task's triples in an N-Triples file, which the runner commits on success."""

    def __init__(self, path: str | Path, reader: Reader | None, scope: str) -> None:
        self.count = 0
        self._file = open(path, "wb", buffering=2**18)  # noqa: SIM115 (until close)
        self._size = 0
        self._reader = reader
        self._scope = scope
        self.mark()

    def add(self, subject: "URIRef | BNode", predicate: "URIRef", value: Any) -> None:
        """Add a triple. Its object is an rdflib term, or a str, number, bool or date."""
        self._write(self._terms.encode_triple(subject, predicate, value, self._name_blank))

    def add_document(self, stream: IO[Any], format: str, base: str | None = None) -> None:
        """Add an RDF document's triples. Its format is a name, extension or media type."""
        labels: dict[str, str] = {}

        def encode(term: Any) -> str:
            if isinstance(term, ox.Literal):
                return canonical.literal(term.value, term.language, term.datatype.value)
            if isinstance(term, ox.NamedNode):
                return canonical.iri(term.value)
            if isinstance(term, ox.Triple):
                raise ValueError("The knowledge base cannot hold a triple as a term.")
            if term.value not in labels:
                labels[term.value] = self._new_blank()
            return labels[term.value]

        # All are read before any is written, so a broken document adds nothing.
        triples = parse_document(stream.read(), format, base)
        for line in [" ".join(map(encode, triple)) + " .\n" for triple in triples]:
            self._write(line)

    def query(self, sparql: str) -> "Result":
        """Ask what finished processes wrote, this one's dependencies among them."""
        if self._reader is None:
            raise ArcomemError(
                "This process has no knowledge base to query. "
                "List the processes whose triples it reads as its <dependencies>."
            )
        return self._reader.query(sparql)

    def mark(self, record_id: str = "") -> None:
        """Begin a record: the point that rollback returns to, and the scope of blank nodes."""
        self._marked = self._size, self.count
        self._record_id = record_id
        self._blanks: dict[str, str] = {}
        self._blank_count = 0

    def rollback(self) -> None:
        """Drop what was added since the last mark."""
        self._size, self.count = self._marked
        self._file.seek(self._size)
        self._file.truncate()

    def close(self) -> None:
        self._file.close()
        if self._reader is not None:
            self._reader.close()

    @cached_property
    def _terms(self) -> ModuleType:
        """Imported on first use: a task that adds no triple does not wait for rdflib."""
        from arcomem.triples import terms

        return terms

    def _write(self, line: str) -> None:
        data = line.encode()
        if len(data) > MAX_TRIPLE_BYTES:
            raise ValueError(f"A triple may take {MAX_TRIPLE_BYTES:,} bytes, not {len(data):,}.")
        self._size += self._file.write(data)
        self.count += 1

    def _name_blank(self, label: str) -> str:
        """A label that the module chose names one node in all records; others are numbered."""
        if label not in self._blanks:
            random = _RANDOM_LABEL.fullmatch(label)
            self._blanks[label] = self._new_blank() if random else self._node(label)
        return self._blanks[label]

    def _new_blank(self) -> str:
        self._blank_count += 1
        return self._node(self._record_id, self._blank_count)

    def _node(self, *identity: str | int) -> str:
        digest = xxh3_128_hexdigest(ascii((self._scope, *identity)).encode())
        return f"<urn:arcomem:node:{digest}>"
