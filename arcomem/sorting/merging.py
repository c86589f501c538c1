"""The stable merge of sorted streams of batches."""

import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from arcomem.sorting.order import Order, compare, sorted_pieces
from arcomem.sorting.runs import Run, read_run, write_run

FAN_IN = 64


def merge(streams: Iterable[Iterable[pa.RecordBatch]], order: Order) -> Iterator[pa.RecordBatch]:
    """One sorted stream from many. Rows that tie come in the order of their streams.

    Each round finds the least of the last keys in hand. No row still to be read can come before
    it, so all rows up to it are sorted together and passed on.
    """
    if not order:
        yield from chain.from_iterable(streams)
        return
    by_order = cmp_to_key(partial(compare, order=order))
    cursors = [_Cursor(stream, order) for stream in streams]
    while len(cursors := [cursor for cursor in cursors if cursor.refill()]) > 1:
        last_keys = [cursor.key(-1) for cursor in cursors]
        place, bound = min(enumerate(last_keys), key=lambda pair: by_order(pair[1]))
        pieces = (
            cursor.take_until(bound, number <= place) for number, cursor in enumerate(cursors)
        )
        yield from sorted_pieces(pa.concat_batches(list(pieces)), order)
    for cursor in cursors:
        yield from cursor.rest()


def merge_runs(
    locations: Sequence[Run], order: Order, scratch: Path | str, fan_in: int = FAN_IN
) -> Iterator[pa.RecordBatch]:
    """Merge run files, at most `fan_in` at a time, through the local folder `scratch`."""
    if len(locations) <= fan_in or not order:
        yield from merge(map(read_run, locations), order)
        return
    Path(scratch).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="merge-", dir=scratch) as folder:
        longer: list[Run] = []
        start = 0
        # Rewrite only as many runs as it takes for the rest to be merged at once.
        while (
            start < len(locations) and (excess := len(longer) + len(locations) - start - fan_in) > 0
        ):
            group = locations[start : start + min(fan_in, excess + 1)]
            start += len(group)
            batches = merge(map(read_run, group), order)
            if (first := next(batches, None)) is not None:
                longer.append(path := Path(folder, str(start)))
                write_run(path, first.schema, chain([first], batches))
        yield from merge_runs([*longer, *locations[start:]], order, folder, fan_in)


class _Cursor:
    """The rows of a sorted stream that have been read but not yet passed on."""

    def __init__(self, stream: Iterable[pa.RecordBatch], order: Order) -> None:
        self._batches = (batch for batch in stream if batch.num_rows)
        self._order = order
        self._rows: Any = ()
        self._keys: list[pa.Array] = []
        self._low = 0

    def refill(self) -> bool:
        """Read on when few rows are left, which keeps rounds large. False at the end."""
        if len(self._rows) <= self._low and (batch := next(self._batches, None)) is not None:
            self._low = batch.num_rows // 2
            self._hold(pa.concat_batches([self._rows, batch]) if len(self._rows) else batch)
        return len(self._rows) > 0

    def key(self, row: int) -> list[Any]:
        return [column[row].as_py() for column in self._keys]

    def take_until(self, bound: list[Any], inclusive: bool) -> pa.RecordBatch:
        def is_beyond(row: int) -> bool:
            return compare(self.key(row), bound, self._order) >= inclusive

        count = bisect_left(range(len(self._rows)), True, key=is_beyond)
        taken = self._rows.slice(0, count)
        self._hold(self._rows.slice(count))
        return taken

    def rest(self) -> Iterator[pa.RecordBatch]:
        return chain([self._rows], self._batches)

    def _hold(self, rows: pa.RecordBatch) -> None:
        self._rows = rows
        self._keys = [rows[name] for name, _ in self._order]
