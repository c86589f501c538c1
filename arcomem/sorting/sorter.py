"""The external sorter: rows gather in memory, spill as sorted runs, and are merged at the end."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from arcomem.sorting.merging import FAN_IN, merge_runs
from arcomem.sorting.order import Order, sorted_pieces
from arcomem.sorting.runs import BATCH_BYTES, write_run

Combiner = Callable[[Iterator[pa.RecordBatch]], Iterable[pa.RecordBatch]]

# Measured as resident memory: a buffer is held twice while it is joined, the allocator keeps some
# more, and the sort needs a few integers for each row.
_COPIES = 3.5
_BYTES_PER_ROW = 64
_BYTES_PER_COLUMN = 400  # Arrow's own objects, which outweigh the rows of a tiny batch
# One Arrow string column holds less than 2 GiB.
_LARGEST_BUDGET = 4 << 30
# A merge holds up to a batch and a half of each run, and copies them as it joins and sorts them.
_BYTES_PER_MERGED_RUN = 16 * BATCH_BYTES


class ExternalSorter:
    """A stable sort within `memory` bytes, which spills to the local folder `scratch`.

    `combine`, if given, rewrites each sorted run before it is spilled, and the final result. It
    must keep the order.
    """

    def __init__(
        self,
        schema: pa.Schema,
        order: Order,
        memory: int,
        scratch: Path | str,
        combine: Combiner = iter,
    ) -> None:
        self._schema = schema
        self._order = order
        self._memory = min(memory, _LARGEST_BUDGET)
        self._scratch = Path(scratch)
        self._combine = combine
        self._buffer: list[pa.RecordBatch] = []
        self._used = 0.0
        self._runs: list[Path] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def add(self, batch: pa.RecordBatch) -> None:
        cost = _COPIES * batch.nbytes + _BYTES_PER_ROW * batch.num_rows
        cost += _BYTES_PER_COLUMN * batch.num_columns
        if cost > self._memory and batch.num_rows > 1:
            self.add(batch.slice(0, batch.num_rows // 2))
            self.add(batch.slice(batch.num_rows // 2))
        elif batch.num_rows:
            if self._used + cost > self._memory:
                self.spill()
            self._buffer.append(batch)
            self._used += cost

    def spill(self) -> None:
        """Move the rows held in memory to a run on disk."""
        if not self._buffer:
            return
        if self._folder is None:
            self._scratch.mkdir(parents=True, exist_ok=True)
            self._folder = tempfile.TemporaryDirectory(prefix="sort-", dir=self._scratch)
        self._runs.append(Path(self._folder.name, str(len(self._runs))))
        write_run(self._runs[-1], self._schema, self._combine(self._drain()))
        pa.default_memory_pool().release_unused()  # or Arrow's allocator would sit on it

    def sorted(self) -> Iterator[pa.RecordBatch]:
        """All rows added so far, in order. It can be read once."""
        if self._folder is None:
            yield from self._combine(self._drain())
            return
        with self._folder as folder:
            self.spill()
            fan_in = min(max(self._memory // _BYTES_PER_MERGED_RUN, 2), FAN_IN)
            yield from self._combine(merge_runs(self._runs, self._order, folder, fan_in))

    def _drain(self) -> Iterator[pa.RecordBatch]:
        if not self._buffer:
            return
        batch = pa.concat_batches(self._buffer)
        self._buffer, self._used = [], 0
        yield from sorted_pieces(batch, self._order)
