"""Keeps each owner's triples in a graph of its own, and their union in the graph queries see.

RDF4J's own union of graphs would count a triple once for each owner that wrote it.
"""

from collections.abc import Collection, Iterator, Sequence
from urllib.parse import quote, unquote

import pyoxigraph as ox

from arcomem.storage import Location
from arcomem.triples.queries import with_prefixes
from arcomem.triples.sesame.client import CHECK_SECONDS, Repository, retrying
from arcomem.triples.store import Answer, TripleStore, in_batches, read_chunks

UNION = "urn:arcomem:graph:all"
OWNER = "urn:arcomem:graph:owner:"
STAGING = "urn:arcomem:graph:staging:"
UPLOAD_BYTES = 8 * 2**20

_PUBLISH = """
DELETE {{ GRAPH <{union}> {{ ?s ?p ?o }} }} WHERE {{
    GRAPH <{owned}> {{ ?s ?p ?o }}
    FILTER NOT EXISTS {{ GRAPH <{staged}> {{ ?s ?p ?o }} }}
    FILTER NOT EXISTS {{
        GRAPH ?other {{ ?s ?p ?o }}
        FILTER(?other != <{owned}> && STRSTARTS(STR(?other), "{owners}"))
    }}
}} ;
CLEAR SILENT GRAPH <{owned}> ;
INSERT {{ GRAPH <{owned}> {{ ?s ?p ?o }} GRAPH <{union}> {{ ?s ?p ?o }} }}
WHERE {{ GRAPH <{staged}> {{ ?s ?p ?o }} }} ;
CLEAR SILENT GRAPH <{staged}>
"""


class SesameStore(TripleStore):
    def __init__(self, url: str) -> None:
        self._repository = Repository(url)

    def check(self) -> None:
        self._repository.query("ASK {}", CHECK_SECONDS)

    def replace(self, owner: str, files: Sequence[Location]) -> None:
        name = quote(owner, ":/")
        owned, staged = OWNER + name, STAGING + name

        # Repeated only as a whole: publishing empties the staging graph, and its reply may be lost.
        def attempt() -> None:
            self._repository.update(f"CLEAR SILENT GRAPH <{staged}>")
            for chunk in read_chunks(files, UPLOAD_BYTES):
                self._repository.upload(chunk, staged)
            self._repository.update(
                _PUBLISH.format(union=UNION, owned=owned, staged=staged, owners=OWNER)
            )

        retrying(attempt)

    def _evaluate(self, sparql: str) -> Answer:
        return self._ask(with_prefixes(sparql), UNION)

    def _claims(self, lines: Collection[bytes]) -> Iterator[tuple[bytes, str]]:
        for batch in in_batches(lines, 200):
            values = " ".join(f"({n} {line[:-3].decode()})" for n, line in enumerate(batch))
            rows = self._ask(
                f"SELECT ?n ?g {{ VALUES (?n ?s ?p ?o) {{ {values} }} GRAPH ?g {{ ?s ?p ?o }} }}"
            )
            assert isinstance(rows, ox.QuerySolutions)
            for row in rows:
                if (graph := row["g"].value).startswith(OWNER):
                    yield batch[int(row["n"].value)], unquote(graph.removeprefix(OWNER))

    def _ask(self, sparql: str, graph: str | None = None) -> Answer:
        return retrying(lambda: self._repository.query(sparql, self.server_seconds, graph))
