"""The steps that turn tokenized documents into tuples."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arcomem.index.document import Document, DocumentBatch
from arcomem.index.steps.types import (
    DocumentIdentifier,
    DocumentIdentifierExtent,
    DocumentWordPosition,
)
from arcomem.tupleflow import StandardStep, schema_of
from arcomem.tupleflow.stock import WordCount

if TYPE_CHECKING:
    import pyarrow as pa


class _DocumentStep(StandardStep):
    input_type = Document
    self_contained = True


class WordCounter(_DocumentStep):
    """Counts each term, and the documents that hold it. A term may be yielded several times."""

    output_type = WordCount

    def setup(self) -> None:
        from arcomem.index.tokens import Backlog

        self._backlog = Backlog()

    def process_batch(self, batch: DocumentBatch) -> Iterator["pa.RecordBatch"]:
        self._backlog.add(batch.tokens)
        if self._backlog.is_full:
            yield from self.close()

    def close(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa

        from arcomem.index.counts import count_terms

        if self._backlog.cost:
            yield pa.record_batch(count_terms(self._backlog.take()), schema=schema_of(WordCount))


class FieldPostingsCounter(_DocumentStep):
    """Yields each position of each term."""

    output_type = DocumentWordPosition

    def process_batch(self, batch: DocumentBatch) -> Iterator["pa.RecordBatch"]:
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        tokens = batch.tokens
        documents = np.repeat(np.arange(len(batch)), np.diff(tokens.starts))
        positions = (np.arange(len(documents)) - tokens.starts[documents]).astype(np.int32)
        used, places = np.unique(tokens.numbers, return_inverse=True)
        words = pa.array([tokens.vocabulary[number] for number in used.tolist()], pa.string())
        columns = [pa.array(batch.identifiers).take(documents), words.take(places), positions]
        postings = pa.record_batch(columns, schema=schema_of(DocumentWordPosition))
        yield postings.filter(pc.not_equal(postings["word"], ""))


class ExtentExtractor(_DocumentStep):
    """Yields each extent of each field."""

    output_type = DocumentIdentifierExtent

    def process_batch(self, batch: DocumentBatch) -> Iterator[DocumentIdentifierExtent]:
        for name, rows in batch.tokens.fields.items():
            for document, begin, end in rows.tolist():
                yield DocumentIdentifierExtent(batch.identifiers[document], name, begin, end)


class DocumentIdentifierExtractor(_DocumentStep):
    """Yields each document's name, URL and length."""

    output_type = DocumentIdentifier

    def process_batch(self, batch: DocumentBatch) -> Iterator[DocumentIdentifier]:
        starts = batch.tokens.starts
        lengths = (starts[1:] - starts[:-1]).tolist()
        return map(DocumentIdentifier, batch.identifiers, batch.column("url"), lengths)
