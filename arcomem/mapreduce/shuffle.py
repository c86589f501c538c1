"""Carries pairs from map tasks to reduce tasks, in sorted files.

A row of such a file is a key, as canonical JSON, and a run of its values. Values stay in input
order, so a reducer sees the same on every engine and with any number of workers.
"""

import marshal
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter, length_hint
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
_BYTES_PER_KEY, _BYTES_PER_VALUE = 200, 24  # what Python spends on them, beside their text
# JSON would give these back unchanged, so they are spared it. Any other value is held as its JSON.
_SCALARS = frozenset([str, int, float, bool, type(None)])
_MARSHAL_VERSION = 4


class Shuffle(Sink):
    def __init__(
        self, folder: Path, process: MapReduceProcess, partitions: int, memory: int
    ) -> None:
        self._folder, self._process, self._partitions = folder, process, partitions
        self._groups: defaultdict[str | bytes, list[Any]] = defaultdict(list)
        self._held, self._budget = 0, memory // 8
        order = [("partition", "ascending"), ("key", "ascending")]
        self._sorter = ExternalSorter(_SCHEMA, order, memory // 4, folder)

    def encode(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [
            (
                key if type(key) is str else _frozen(key),
                value if type(value) in _SCALARS else _frozen(value),
            )
            for key, value in pairs
        ]

    def add(self, encoded: list[Pair]) -> None:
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

    def _gather(self, encoded: list[Pair]) -> None:
        groups = self._groups
        for key, value in encoded:
            groups[key].append(value)
        text = sum(map(length_hint, chain.from_iterable(encoded)))
        self._held += text + _BYTES_PER_VALUE * len(encoded)

    def _flush(self) -> None:
        if self._process.defines("combiner"):
            groups = self._take()
            for key, values in zip(_thawed(groups), groups.values(), strict=True):
                self._gather(self.encode(self._process.combiner(key, _thawed(values))))
        groups = self._take()
        keys = [key if type(key) is bytes else _kept(to_json(key)) for key in groups]
        partitions = [crc32(key) % self._partitions for key in keys]
        runs = [marshal.dumps(values, _MARSHAL_VERSION) for values in groups.values()]
        self._sorter.add(pa.record_batch([partitions, keys, runs], _SCHEMA))

    def _take(self) -> dict[str | bytes, list[Any]]:
        groups, self._groups, self._held = self._groups, defaultdict(list), 0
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
        yield key, chain.from_iterable(map(_values, group))


def _values(row: tuple[bytes, bytes]) -> Iterator[Any]:
    watch.advance()
    return _thawed(marshal.loads(row[1]))


def _frozen(value: Any) -> str | bytes:
    """A copy that can't change: the value's JSON, or plain text if that is what its JSON is."""
    encoded = to_json(value)
    return from_json(encoded) if encoded.startswith(b'"') else _kept(encoded)


def _thawed(values: Collection[Any]) -> Iterator[Any]:
    if bytes not in map(type, values):
        return iter(values)
    return (from_json(value) if type(value) is bytes else value for value in values)


def _kept(encoded: bytes) -> bytes:
    """orjson's results each hold on to a buffer of 4 kB, however short they are."""
    return bytes(bytearray(encoded))
