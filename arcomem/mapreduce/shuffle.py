"""Carries pairs from map tasks to reduce tasks, in sorted files.

A row of such a file is a key and a run of its values, both as canonical JSON. Values stay in
input order, so a reducer sees the same on every engine and with any number of workers.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any
from zlib import crc32

import pyarrow as pa

from arcomem.engines import watch
from arcomem.mapreduce.sinks import Sink
from arcomem.process import MapReduceProcess, Pair
from arcomem.process.pairs import from_json, to_json
from arcomem.sorting import ExternalSorter, RunAt, append_run, merge_runs
from arcomem.storage import Location, join, read_bytes

_SCHEMA = pa.schema([("partition", pa.int32()), ("key", pa.binary()), ("values", pa.binary())])
_RUNS, _OFFSETS = "shuffle", "shuffle.json"  # a run for each partition, and where each begins
_BYTES_PER_KEY = 200  # what Python spends on a dictionary entry and its two objects


class Shuffle(Sink):
    def __init__(
        self, folder: Path, process: MapReduceProcess, partitions: int, memory: int
    ) -> None:
        self._folder, self._process, self._partitions = folder, process, partitions
        self._groups: defaultdict[bytes, bytearray] = defaultdict(bytearray)
        self._held, self._budget = 0, memory // 8
        order = [("partition", "ascending"), ("key", "ascending")]
        self._sorter = ExternalSorter(_SCHEMA, order, memory // 4, folder)

    def encode(self, pairs: Iterable[Pair]) -> list[tuple[bytes, bytes]]:
        return [(to_json(key), to_json(value)) for key, value in pairs]

    def add(self, encoded: list[tuple[bytes, bytes]]) -> None:
        self._gather(encoded)
        if self._held + _BYTES_PER_KEY * len(self._groups) > self._budget:
            self._flush()

    def finish(self) -> None:
        self._flush()
        offsets = {
            partition: append_run(self._folder / _RUNS, _SCHEMA, map(itemgetter(1), pieces))
            for partition, pieces in groupby(self._pieces(), itemgetter(0))
        }
        (self._folder / _OFFSETS).write_bytes(to_json(offsets))

    def _pieces(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        """The sorted batches, cut where the partition changes."""
        for batch in self._sorter.sorted():
            bounds = batch["partition"].to_numpy().searchsorted(range(self._partitions + 1))
            for partition, (start, stop) in enumerate(pairwise(bounds)):
                if start < stop:
                    yield partition, batch.slice(start, stop - start)

    def _gather(self, encoded: list[tuple[bytes, bytes]]) -> None:
        groups, held = self._groups, self._held
        for key, value in encoded:
            group = groups[key]
            group += b","
            group += value
            held += len(value) + len(key)
        self._held = held

    def _flush(self) -> None:
        if self._process.defines("combiner"):
            for key, values in self._take().items():
                self._gather(self.encode(self._process.combiner(from_json(key), _decoded(values))))
        groups = self._take()
        partitions = [crc32(key) % self._partitions for key in groups]
        self._sorter.add(pa.record_batch([partitions, [*groups], [*groups.values()]], _SCHEMA))

    def _take(self) -> dict[bytes, bytearray]:
        groups, self._groups, self._held = self._groups, defaultdict(bytearray), 0
        return groups


def read_groups(
    map_folders: Sequence[Location], partition: int, scratch: Path
) -> Iterator[tuple[bytes, Iterator[Any]]]:
    """Each key of a partition, still as JSON, with its values."""
    offsets = {folder: from_json(read_bytes(join(folder, _OFFSETS))) for folder in map_folders}
    runs = [
        RunAt(join(folder, _RUNS), starts[str(partition)])
        for folder, starts in offsets.items()
        if str(partition) in starts
    ]
    rows = chain.from_iterable(
        zip(batch["key"].to_pylist(), batch["values"].to_pylist(), strict=True)
        for batch in merge_runs(runs, [("key", "ascending")], scratch)
    )
    for key, group in groupby(rows, itemgetter(0)):
        yield key, chain.from_iterable(_decoded(values) for _, values in group)


def _decoded(values: bytes | bytearray) -> Iterator[Any]:
    watch.advance()
    return iter(from_json(b"[" + values[1:] + b"]"))
