"""The steps that store documents, invert them and publish the index."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack

from arcomem import storage
from arcomem.common.code import code_fingerprint, load_class
from arcomem.common.errors import ArcomemError
from arcomem.index.document import METADATA, Document, DocumentBatch
from arcomem.index.layout import DOCUMENTS, PIECE, SEGMENTS, UNLINKED, check_replaceable
from arcomem.index.steps.types import IndexPart, TokenFile
from arcomem.storage.manifest import write_manifest
from arcomem.tupleflow import OutputPath, Parameter, Processor, StandardStep

# In positions. Few segments make queries quick, and two let inverting use a second core.
SMALL_SEGMENT, LARGE_SEGMENT, SEGMENTS_WANTED = 12_000_000, 24_000_000, 2
LARGEST_SEGMENT = 80_000_000  # the format's limit, less what a last token file may add


class DocumentStoreWriter(StandardStep):
    """Stores each document's name, metadata and, unless <text> is false, its text."""

    input_type, output_type = Document, IndexPart
    self_contained = True
    text = Parameter(bool, True)

    def setup(self) -> None:
        from arcomem.index.store.documents import COLUMNS, column_writers

        self._files = self.enter(ExitStack())
        self._folder = self.context.folder / DOCUMENTS
        self._writers = self._files.enter_context(column_writers(self._folder, COLUMNS))

    def process_batch(self, batch: DocumentBatch) -> None:
        from arcomem.index.store.documents import stored_dates

        columns = {name: batch.column(name) for name in METADATA}
        columns |= {"docno": batch.identifiers, "date": stored_dates(batch)}
        if lost := columns["date"].count("") - batch.column("date").count(""):
            self.increment_counter("dates left out as not ISO 8601", lost)
        for name, values in columns.items():
            self._writers[name].add_strings(values)
        if self.text:
            self._writers["text"].add(batch.plain_texts)
        else:
            self._writers["text"].add_strings([""] * len(batch))
        self.increment_counter("records", len(batch))

    def close(self) -> Iterator[IndexPart]:
        self._files.close()
        write_manifest(self._folder, PIECE, has_text=self.text)
        location = storage.join(self.context.location, DOCUMENTS)
        yield IndexPart(DOCUMENTS, location, self.context.instance)


class TokenWriter(StandardStep):
    """Saves the documents' terms as arrays, for a later stage to invert."""

    input_type, output_type, output_order = Document, TokenFile, "+number"
    self_contained = True

    def setup(self) -> None:
        self._files = 0
        self._begin_file()

    def process_batch(self, batch: DocumentBatch) -> Iterator[TokenFile]:
        self._writer.add(batch)
        if self._writer.backlog.is_full:
            yield from self.close()
            self._begin_file()

    def close(self) -> Iterator[TokenFile]:
        if cost := self._writer.backlog.cost:
            location = storage.join(self.context.location, self._writer.path.name)
            yield TokenFile(self.context.instance, location, self._writer.finish(), cost)

    def _begin_file(self) -> None:
        from arcomem.index.token_files import TokenFileWriter

        self._writer = TokenFileWriter(self.context.folder / f"tokens-{self._files}")
        self._files += 1


class SegmentPlanner(StandardStep):
    """Deals consecutive token files to segments of about equal size, of at most <positions>."""

    input_type = output_type = TokenFile
    input_order = output_order = "+number"
    self_contained = True
    positions = Parameter(int, LARGE_SEGMENT)

    def check(self) -> None:
        if not 1 <= self.positions <= LARGEST_SEGMENT:
            raise ValueError(f"<positions> must be from 1 to {LARGEST_SEGMENT:,}.")

    def setup(self) -> None:
        self._files: list[TokenFile] = []

    def process(self, file: TokenFile) -> None:
        self._files.append(file)

    def close(self) -> Iterator[TokenFile]:
        total = sum(file.cost for file in self._files)
        count = math.ceil(total / min(self.positions, max(SMALL_SEGMENT, total / SEGMENTS_WANTED)))
        before = 0
        for file in self._files:
            yield file._replace(number=(before + file.cost // 2) * count // total)
            before += file.cost


class PostingsWriter(StandardStep):
    """Inverts each segment, with the priors and anchor text that an Annotator gave it."""

    input_type, input_order, output_type = TokenFile, "+number", IndexPart
    self_contained = True

    def setup(self) -> None:
        self._files: list[TokenFile] = []

    def process(self, file: TokenFile) -> Iterator[IndexPart]:
        if self._files and file.number != self._files[0].number:
            yield from self.close()
        self._files.append(file)

    def close(self) -> Iterator[IndexPart]:
        if not self._files:
            return
        from arcomem.index.dealing import read_dealt
        from arcomem.index.segments import Draft
        from arcomem.index.token_files import read_token_file

        files, self._files = self._files, []
        draft = Draft(batch for f in files for batch in read_token_file(f.location, f.checksum))
        first = files[0]
        dealt = (
            read_dealt(first.annotations, first.annotations_checksum) if first.annotations else ()
        )
        name = f"segment-{first.number}"
        folder = self.context.folder / name
        for kind, count in draft.write(folder / SEGMENTS, dealt).items():
            self.increment_counter(f"documents with {kind}", count)
        stemmer, stopwords = draft.analyzer.stemmer, sorted(draft.analyzer.stopwords)
        write_manifest(
            folder, PIECE, documents=draft.documents, stemmer=stemmer, stopwords=stopwords
        )
        yield IndexPart(SEGMENTS, storage.join(self.context.location, name), first.number)


class IndexWriter(Processor):
    """Publishes the index whole. <binned> names a ranking function to work out in advance.

    If <strict>, it fails when two documents have one name, as repeated records do.
    """

    input_type = IndexPart
    directory = OutputPath(names=["directory", "filename"])
    binned = Parameter(str, None)
    allow_empty = Parameter(bool, False)
    strict = Parameter(bool, False)

    def check(self) -> None:
        check_replaceable(self.directory)
        if self.binned:
            from arcomem.index.postings.binned import ranking_function

            ranking_function(self.binned)

    def fingerprint(self) -> object:
        """A user's ranking function is code that the index depends on."""
        name = (self.binned or "").partition(":")[0]
        return "." in name and code_fingerprint(load_class(name))

    def setup(self) -> None:
        self._parts: list[IndexPart] = []

    def process(self, part: IndexPart) -> None:
        self._parts.append(part)

    def close(self) -> None:
        from arcomem.index.assembly import assemble, repeats_a_docno

        parts: dict[str, list[str]] = defaultdict(list)
        for part in sorted(self._parts, key=lambda part: part.number):
            parts[part.name].append(part.location)
        stores, segments = parts.pop(DOCUMENTS, []), parts.pop(SEGMENTS, [])
        with storage.staging(self.directory) as folder:
            if not assemble(folder, stores, segments, parts, self.binned) and not self.allow_empty:
                raise ArcomemError("the input holds no documents.")
            if self.strict and repeats_a_docno(folder):
                raise ArcomemError(UNLINKED)
            check_replaceable(self.directory)  # again, as the job may have run for hours
