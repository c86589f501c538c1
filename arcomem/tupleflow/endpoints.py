"""A running instance's inputs and outputs, which are run files of sorted tuples."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.sorting import is_sorted, merge_runs, run_writer
from arcomem.tupleflow.batches import items_of, partition
from arcomem.tupleflow.flow import BatchPipe
from arcomem.tupleflow.plan import Partitioning, Stream
from arcomem.tupleflow.types import schema_of


class Inlet:
    """The ordered merge of what the producers wrote. It can be read more than once."""

    def __init__(self, stream: Stream, files: list[storage.Location], scratch: Path) -> None:
        self._stream, self._files, self._scratch = stream, files, scratch

    def __iter__(self) -> Iterator[Any]:
        for batch in self.batches():
            yield from items_of(batch, self._stream.type)

    def batches(self) -> Iterator[pa.RecordBatch]:
        return merge_runs(self._files, self._stream.order, self._scratch)


class Outlet:
    """Deals tuples to one file for each partition that a consumer reads."""

    def __init__(
        self,
        id: str,
        stream: Stream,
        partitionings: list[Partitioning],
        folder: Path,
        exits: ExitStack,
    ) -> None:
        self._id, self._stream = id, stream
        self._last: list[pa.RecordBatch] = []
        schema = schema_of(stream.type)
        self._writers = {
            scheme: [
                exits.enter_context(run_writer(folder / scheme.file(id, part), schema))
                for part in range(scheme.parts)
            ]
            for scheme in partitionings
        }
        self.pipe = BatchPipe(stream.type, self._write, lambda: None)

    def write(self, item: Any) -> None:
        self.pipe.send([item])

    def _write(self, batch: pa.RecordBatch) -> None:
        if self._stream.order:
            self._check_order(batch)
        for scheme, writers in self._writers.items():
            for part, rows in partition(batch, *scheme) if scheme.parts > 1 else [(0, batch)]:
                writers[part](rows)

    def _check_order(self, batch: pa.RecordBatch) -> None:
        """A step may break its promise of an order, and a merge would then be silently wrong."""
        if not is_sorted(pa.concat_batches([*self._last, batch]), self._stream.order):
            raise ArcomemError(
                f"the output '{self._id}' takes {self._stream}, but its tuples are out of order."
            )
        self._last = [batch.slice(batch.num_rows - 1)]
