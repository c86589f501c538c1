"""The stock steps and types that know nothing of documents.

Arrow is imported where it is used, so that verifying a job does not wait for it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from arcomem import storage
from arcomem.storage.manifest import MANIFEST
from arcomem.tupleflow.parameters import ClassName, InputPath, OutputPath, Parameter
from arcomem.tupleflow.steps import Processor, Source, StandardStep
from arcomem.tupleflow.types import declared_order, parse_order, schema_of, tuple_type, type_name

if TYPE_CHECKING:
    import pyarrow as pa

    from arcomem.sorting import ExternalSorter


@tuple_type("+filename")
class FileName(NamedTuple):
    filename: str


@tuple_type("+word", "-word", "+count", "-count +word", "+word +count", "+word -count")
class WordCount(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    documents: int = 1


class FileSource(Source):
    """Yields the names of files, and of the files below folders except hidden ones, in order."""

    output_type, output_order = FileName, "+filename"
    paths = InputPath(many=True, names=["directory", "filename", "file"])

    def check(self) -> None:
        if not self.paths:
            raise ValueError("it needs a <directory> or a <filename>.")

    def run(self) -> Iterator[FileName]:
        names = {file.location for path in self.paths for file in visible_files(path)}
        return map(FileName, sorted(names))


def visible_files(location: storage.Location) -> list[storage.FileInfo]:
    """The files below a folder, less hidden ones and the marks that a process's output bears."""
    return [
        file
        for file in storage.walk(location)
        if not any(
            name.startswith(".") or name in (MANIFEST, "_SUCCESS")
            for name in PurePath(file.location).relative_to(location).parts
        )
    ]


def byte_size(text: str) -> int:
    if not (match := re.fullmatch(r"([1-9][0-9]*) ?(?:([kmg])i?)?b?", text.lower())):
        raise ValueError(f"'{text}' is not a size such as 500M or 2G.")
    return int(match[1]) << 10 * " kmg".index(match[2] or " ")


class Sorter(StandardStep):
    """Sorts tuples, stably, using the disk for what does not fit in memory.

    A reducer is a step that joins neighbouring tuples. It runs on every spill, and on the result.
    """

    type = ClassName(names=["class"])
    order = Parameter()
    reducer = ClassName(None)
    memory = Parameter(byte_size, None)
    object_limit = Parameter(int, None)

    input_type = output_type = property(lambda self: self.type)
    output_order = property(lambda self: self.order)  # type: ignore[assignment]
    self_contained = True

    def check(self) -> None:
        order = declared_order(self.type, self.order)
        if self.object_limit is not None and self.object_limit < 1:
            raise ValueError(f"<object-limit> must be 1 or more, not {self.object_limit}.")
        if reducer := self.reducer:
            types = {getattr(reducer, side, None) for side in ("input_type", "output_type")}
            if not issubclass(reducer, StandardStep) or types != {self.type}:
                name = type_name(self.type)
                raise ValueError(f"the reducer must be a StandardStep from {name} to {name}.")
            needed = parse_order(reducer.input_order)
            if order[: len(needed)] != needed:
                raise ValueError(f"the reducer needs the order '{reducer.input_order}'.")

    def setup(self) -> None:
        self.context.sorters += 1
        self._held = 0

    def process_batch(self, batch: "pa.RecordBatch") -> None:
        while self.object_limit and self._held + len(batch) > self.object_limit:
            room = self.object_limit - self._held
            self._sorter.add(batch.slice(0, room))
            self._sorter.spill()
            batch, self._held = batch.slice(room), 0
        self._sorter.add(batch)
        self._held += len(batch)

    def close(self) -> Iterator["pa.RecordBatch"]:
        return self._sorter.sorted()

    @cached_property
    def _sorter(self) -> "ExternalSorter":
        from arcomem.sorting import ExternalSorter

        memory = self.memory or self.context.memory // 2 // self.context.sorters
        schema, order = schema_of(self.type), parse_order(self.order)
        return ExternalSorter(schema, order, memory, self.context.scratch, self._reduce)

    def _reduce(self, batches: Iterator["pa.RecordBatch"]) -> Iterable["pa.RecordBatch"]:
        from arcomem.tupleflow.flow import through

        if not self.reducer:
            return batches
        reducer = self.reducer()
        reducer.context = self.context
        return through(reducer, batches)


class WordCountReducer(StandardStep):
    """Adds up the counts of each word."""

    input_type = output_type = WordCount
    input_order = output_order = "+word"
    self_contained = True

    def setup(self) -> None:
        self._unfinished: list[pa.RecordBatch] = []  # the last word may go on in the next batch

    def process_batch(self, batch: "pa.RecordBatch") -> Iterator["pa.RecordBatch"]:
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        words, *counts = pa.concat_batches([*self._unfinished, batch]).columns
        starts = np.flatnonzero(np.append(True, pc.not_equal(words[1:], words[:-1])))
        sums = [np.add.reduceat(column.to_numpy(), starts) for column in counts]
        totals = pa.record_batch([words.take(starts), *sums], schema=batch.schema)
        self._unfinished = [totals[-1:]]
        yield totals[:-1]

    def close(self) -> list["pa.RecordBatch"]:
        return self._unfinished


_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class TextWriter(Processor):
    """Writes a line of tab-separated fields for each tuple. The file appears when it is whole."""

    type = ClassName(None, names=["class"])
    filename = OutputPath(names=["filename", "file"])

    input_type = property(lambda self: self.type or tuple)
    self_contained = True

    def setup(self) -> None:
        path = self.enter(storage.staged_file(self.filename))
        self._file = self.enter(path.open("w", encoding="utf-8", errors="surrogateescape"))

    def process_batch(self, batch: "pa.RecordBatch") -> None:
        columns = (map(_as_text, column.to_numpy(False).tolist()) for column in batch.columns)
        self._file.write("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n")


def _as_text(value: Any) -> str:
    text = value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else str(value)
    return text if text.isalnum() else text.translate(_ESCAPES)
