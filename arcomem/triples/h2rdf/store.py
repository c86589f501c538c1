"""Writes and reads the H2RDF table."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b

from arcomem.common.errors import ArcomemError
from arcomem.storage import Location
from arcomem.storage.hbase import HBase
from arcomem.triples.h2rdf import layout
from arcomem.triples.store import Answer, TripleStore, in_batches, read_chunks

WRITE_BYTES = 2**18  # of N-Triples in one batch
BATCH_ROWS = 1000
QUERY_ATTEMPTS = 5


class H2RDFStore(TripleStore):
    def __init__(self, url: str, user: str, table: str) -> None:
        self._hbase = HBase(url)
        self._user = user
        self._table = table

    def check(self) -> None:
        self._hbase.check()
        if self._hbase.exists(self._table):
            self._check_format()

    def replace(self, owner: str, files: Sequence[Location]) -> None:
        """Every write is safe to repeat, and only the one to the `live` cell shows."""
        self._create()
        row = layout.OWNER + layout.id_of(owner.encode())
        claim = _claim(owner, files)
        earlier = self._hbase.rows(self._table, [row]).get(row, {})
        if earlier.get(layout.LIVE) != claim:
            self._hbase.write(self._table, {row: {claim: b""}})
            for chunk in read_chunks(files, WRITE_BYTES):
                self._add(chunk.splitlines(), claim)
        about = {layout.OWNER_IRI: owner.encode(), layout.USER: self._user.encode()}
        self._hbase.write(self._table, {row: about | {layout.LIVE: claim}})
        for column in earlier:  # the claim just replaced, and any that a killed run left
            if column.startswith(layout.CLAIM) and column != claim:
                self._withdraw(column)
                self._hbase.write(self._table, {}, {row: [column]})

    def close(self) -> None:
        self._hbase.close()

    def _evaluate(self, sparql: str) -> Answer:
        from arcomem.triples.h2rdf.evaluation import evaluate
        from arcomem.triples.h2rdf.view import IndexView

        for _ in range(QUERY_ATTEMPTS):
            live = self._live_claims()
            answer = evaluate(sparql, IndexView(self._hbase, self._table, live))
            # A claim that was replaced meanwhile may have lost cells under the query.
            if live.keys() <= self._live_claims().keys():
                return answer
        raise ArcomemError(f"The table {self._table} kept changing under the query; try again.")

    def _claims(self, lines: Collection[bytes]) -> Iterator[tuple[bytes, str]]:
        live = self._live_claims()
        for batch in in_batches(lines if live else (), BATCH_ROWS):
            keys = {layout.index_keys(_ids(line))[0]: line for line in batch}
            for key, cells in self._hbase.rows(self._table, list(keys)).items():
                yield from ((keys[key], live[claim]) for claim in cells if claim in live)

    def _live_claims(self) -> dict[bytes, str]:
        """Each live claim, with its owner."""
        if not self._hbase.exists(self._table):
            return {}
        self._check_format()
        rows = self._hbase.scan(self._table, *layout.key_range(layout.OWNER))
        return {
            cells[layout.LIVE]: cells[layout.OWNER_IRI].decode()
            for _, cells in rows
            if layout.LIVE in cells
        }

    def _create(self) -> None:
        if not self._hbase.exists(self._table):
            self._hbase.create(self._table, [layout.FAMILY])
        self._check_format()
        self._hbase.write(self._table, {layout.VERSION_ROW: {layout.VALUE: layout.VERSION}})

    def _check_format(self) -> None:
        found = self._hbase.rows(self._table, [layout.VERSION_ROW]).get(layout.VERSION_ROW, {})
        if found.get(layout.VALUE) != layout.VERSION and any(self._hbase.scan(self._table, page=1)):
            raise ArcomemError(
                f"The table {self._table} at {self._hbase.address} holds something other than "
                "triples in this version's format; name another table."
            )

    def _add(self, lines: Sequence[bytes], claim: bytes) -> None:
        rows = {}
        for line in lines:
            triple = _ids(line)
            for id, term in zip(triple, layout.terms_of(line), strict=True):
                rows[layout.TERM + id] = {layout.VALUE: term}
            rows[layout.LOG + claim + b"".join(triple)] = {layout.VALUE: b""}
        # The log goes first, so that it lists every index cell that a killed run has left.
        self._hbase.write(self._table, rows)
        logged = (layout.split_ids(key) for key in rows if key.startswith(layout.LOG))
        self._hbase.write(
            self._table, {key: {claim: b""} for ids in logged for key in layout.index_keys(ids)}
        )

    def _withdraw(self, claim: bytes) -> None:
        log = self._hbase.scan(self._table, *layout.key_range(layout.LOG + claim))
        for keys in in_batches((key for key, _ in log), BATCH_ROWS):
            indexed = (key for entry in keys for key in layout.index_keys(layout.split_ids(entry)))
            self._hbase.write(self._table, {}, dict.fromkeys(indexed, (claim,)))
            self._hbase.write(self._table, {}, dict.fromkeys(keys))


def _ids(line: bytes) -> layout.Ids:
    subject, predicate, value = map(layout.id_of, layout.terms_of(line))
    return subject, predicate, value


def _claim(owner: str, files: Sequence[Location]) -> bytes:
    """The column that stands for these triples of this owner."""
    digest = blake2b(layout.id_of(owner.encode()), digest_size=layout.ID_BYTES)
    for chunk in read_chunks(files, WRITE_BYTES):
        digest.update(chunk)
    return layout.CLAIM + digest.digest()
