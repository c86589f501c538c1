"""The steps that find documents and read them."""

import pickle
import time
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from arcomem.index.document import Document, DocumentBatch
from arcomem.index.steps.types import DocumentSplit
from arcomem.tupleflow import InputPath, Parameter, Source, StandardStep
from arcomem.tupleflow.stock import FileName, byte_size

if TYPE_CHECKING:
    from arcomem.index.parsers.shares import Share

MOST_SPLITS = 500  # a connection's partitions
SPLIT_BYTES = 64 * 2**20


class DocumentSource(Source):
    """Divides files and folders, or a crawl table, into at most `splits` numbered splits.

    If <strict>, parsing fails at a revisit that no ArchiveLinker has seen, rather than count it.
    """

    output_type, output_order = DocumentSplit, "+number"
    paths = InputPath(many=True, names=["directory", "filename", "file"])
    tables = Parameter(str, None)  # a folder of embedded tables, or hbase://HOST:PORT
    table = Parameter(str, None)
    mimetype = Parameter(str, None)
    use_header = Parameter(bool, False)
    splits = Parameter(int, MOST_SPLITS)
    split_size = Parameter(byte_size, SPLIT_BYTES)
    strict = Parameter(bool, False)

    def check(self) -> None:
        if bool(self.paths) == bool(self.table) or bool(self.table) != bool(self.tables):
            raise ValueError("it needs a <directory> or <filename>, or else <tables> and <table>.")
        if self.splits < 1:
            raise ValueError(f"<splits> must be 1 or more, not {self.splits}.")

    def fingerprint(self) -> object:
        """A table has no files to declare, so the step is always run."""
        return self.table and time.time_ns()

    def run(self) -> Iterator[DocumentSplit]:
        for number, shares in enumerate(self.plan()):
            for share in shares:
                share.strict = self.strict
                yield DocumentSplit(number, pickle.dumps(share))

    def plan(self) -> list[list["Share"]]:
        from arcomem.index.parsers import planning

        if self.paths:
            shares = planning.file_shares(self.paths, self.split_size)
        else:
            from arcomem.tables import MimetypeFilter

            wanted = MimetypeFilter(self.mimetype, self.use_header) if self.mimetype else None
            shares = planning.table_shares(self.tables, self.table, wanted)
        return planning.pack(list(shares), self.split_size, self.splits)


class UniversalParser(StandardStep):
    """Reads the documents of archives, TREC and JSONL files, pages and texts, by their bytes."""

    input_type, output_type = DocumentSplit | FileName, Document
    self_contained = True
    limit = Parameter(int, None)  # on each instance's documents, for a trial

    def setup(self) -> None:
        self._read = 0

    def process_batch(self, batch: Any) -> Iterator[Document | DocumentBatch]:
        from arcomem.index.parsers.pages import batches_of

        column = "filename" if "filename" in batch.schema.names else "share"
        shares = (share for value in batch[column].to_pylist() for share in self._shares(value))
        found: Iterator[Any]  # pages and batches
        found = (item for share in shares for item in share.read(self.context.counters))
        for kind, items in groupby(found, type):
            for documents in items if kind is DocumentBatch else batches_of(items):
                room = len(documents) if self.limit is None else self.limit - self._read
                self._read += min(room, len(documents))
                if room < len(documents):
                    yield from islice(documents, room)
                    return
                yield documents

    def _shares(self, value: str | bytes) -> Iterable["Share"]:
        from arcomem.index.parsers.planning import file_shares

        if isinstance(value, bytes):
            return [pickle.loads(value)]
        self.reads(value)
        return file_shares([value], SPLIT_BYTES)
