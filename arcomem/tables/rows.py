"""Rows of plain tables, and the files that hold them."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from arcomem.archive.limits import MIB
from arcomem.storage import Location, manifest
from arcomem.tables.columns import Row

if TYPE_CHECKING:
    import pyarrow as pa

# HBase's limits hold for embedded tables too, so that a module that works on one works on both.
KEY_LIMIT = 32767
CELL_LIMIT = 9 * MIB

_COLUMN = re.compile(r"\w[\w.-]*:", re.ASCII)
_BATCH_BYTES = MIB
_FILE_BYTES = 16 * MIB
_SORT_MEMORY = 256 * MIB


def encode_row(key: object, columns: object) -> Row:
    """Bytes are stored as they are, strings as UTF-8, and other values as JSON."""
    if not isinstance(key, str) or not 0 < len(key.encode()) <= KEY_LIMIT:
        raise ValueError(f"a row key is a string of 1 to {KEY_LIMIT} bytes, not {key!r:.80}")
    if not isinstance(columns, Mapping):
        raise ValueError(f'a row is a {{"family:qualifier": value}} mapping, not {columns!r:.80}')
    cells = {}
    for name, value in columns.items():
        if not isinstance(name, str) or not _COLUMN.match(name):
            raise ValueError(f"a column is named 'family:qualifier', not {name!r:.80}")
        if not isinstance(value, bytes):
            value = (value if isinstance(value, str) else json.dumps(value)).encode()
        if len(value) > CELL_LIMIT:
            raise ValueError(f"a cell holds up to {CELL_LIMIT} bytes, and {name} has {len(value)}")
        cells[name] = value
    return key, cells


class RowWriter:
    """Writes rows, as `encode_row` gives them, to a local file. A context manager."""

    def __init__(self, path: Path) -> None:
        from arcomem.sorting import run_writer

        self._cleanup = ExitStack()
        self._write = self._cleanup.enter_context(run_writer(path, _schema()))
        self._rows: list[tuple[str, Mapping[str, bytes]]] = []
        self.records = self.bytes = self._flushed_bytes = 0

    def add(self, key: str, columns: Mapping[str, bytes]) -> None:
        if not columns:  # as in HBase, where a row is nothing but its cells
            return
        self._rows.append((key, columns))
        self.records += 1
        self.bytes += len(key) + sum(map(len, chain(columns, columns.values())))
        if self.bytes - self._flushed_bytes >= _BATCH_BYTES:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        keys = [key for key, _ in self._rows]
        names = [list(columns) for _, columns in self._rows]
        values = [list(columns.values()) for _, columns in self._rows]
        self._write(pa.record_batch([keys, names, values], schema=_schema()))
        self._rows, self._flushed_bytes = [], self.bytes


class RowFile(NamedTuple):
    name: str  # its checksum
    records: int
    bytes: int


def read_rows(location: Location) -> Iterator[Row]:
    from arcomem.sorting import read_run

    return _rows(read_run(location))


def merge_rows(locations: Sequence[Location]) -> Iterator[Row]:
    """In the order of keys and of column names, as HBase gives them."""
    from arcomem.sorting import ExternalSorter, read_run

    with tempfile.TemporaryDirectory(prefix="arcomem-rows-") as scratch:
        sorter = ExternalSorter(_schema(), [("key", "ascending")], _SORT_MEMORY, scratch)
        for batch in chain.from_iterable(map(read_run, locations)):
            sorter.add(batch)
        for key, rows in groupby(_rows(sorter.sorted()), key=itemgetter(0)):
            merged = {name: value for _, columns in rows for name, value in columns.items()}
            yield key, dict(sorted(merged.items()))


def write_row_files(rows: Iterator[Row], folder: Path) -> list[RowFile]:
    files = []
    for first in rows:
        with RowWriter(path := folder / "rows") as writer:
            for row in chain([first], rows):
                writer.add(*row)
                if writer.bytes >= _FILE_BYTES:
                    break
        files.append(RowFile(f"{manifest.checksum(path)}.rows", writer.records, writer.bytes))
        path.rename(folder / files[-1].name)
    return files


def _rows(batches: "Iterable[pa.RecordBatch]") -> Iterator[Row]:
    for batch in batches:
        for key, names, values in zip(*batch.to_pydict().values(), strict=True):
            yield key, dict(zip(names, values, strict=True))


def _schema() -> "pa.Schema":
    import pyarrow as pa

    return pa.schema(
        {"key": pa.string(), "names": pa.list_(pa.string()), "values": pa.list_(pa.binary())}
    )
