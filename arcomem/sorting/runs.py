"""The run file: a sequence of Arrow batches, each with a checksum.

After the signature come frames: a length, an XXH3 checksum and an Arrow IPC message. The first
holds the schema and the last is empty, so that a file cut short is never taken for a whole one.
"""

import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from arcomem import storage
from arcomem.common.errors import DamagedError

SIGNATURE = b"arcomem run 1\n"
# A merge holds a batch of every run, so runs are stored in small ones.
BATCH_BYTES = 128 << 10
_FRAME = struct.Struct("<QQ")


class RunAt(NamedTuple):
    """One of several runs that `append_run` has put in the same file."""

    location: Path | str
    offset: int


Run = Path | str | RunAt


@contextmanager
def run_writer(
    path: Path | str, schema: pa.Schema, append: bool = False
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Begins a local run file, and gives the function that adds a batch to it.

    The file is open only while it is written, as a task may have thousands of these at once.
    """

    def write(batch: pa.RecordBatch) -> None:
        # Even pieces: a sliver would make a merge go through a round for a few rows.
        pieces = min(max(round(batch.nbytes / BATCH_BYTES), 1), len(batch))
        with open(path, "ab") as file:
            for piece in range(pieces):
                start, stop = len(batch) * piece // pieces, len(batch) * (piece + 1) // pieces
                _write_frame(file, batch.slice(start, stop - start).serialize())

    with open(path, "ab" if append else "wb") as file:
        file.write(SIGNATURE)
        _write_frame(file, schema.serialize())
    yield write
    with open(path, "ab") as file:
        _write_frame(file, b"")


def write_run(path: Path | str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with run_writer(path, schema) as write:
        for batch in batches:
            write(batch)


def append_run(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> int:
    """Adds a run to the end of a file, and returns its offset."""
    offset = path.stat().st_size if path.exists() else 0
    with run_writer(path, schema, append=True) as write:
        for batch in batches:
            write(batch)
    return offset


def read_run(run: Run) -> Iterator[pa.RecordBatch]:
    """The batches of a run, each verified as it is read."""
    location, offset = run if isinstance(run, RunAt) else (run, 0)
    with storage.open_read(location) as file:
        messages = _messages(file, offset, str(location))
        schema = pa.ipc.read_schema(next(messages))
        for message in messages:
            yield pa.ipc.read_record_batch(message, schema)


def rows_within(batch: pa.RecordBatch, size: int) -> int:
    """How many of the batch's rows take about `size` bytes."""
    return max(1, len(batch) * size // max(1, batch.nbytes))


def _write_frame(file: IO[bytes], message: pa.Buffer | bytes) -> None:
    file.write(_FRAME.pack(len(message), xxh3_64_intdigest(message)))
    file.write(message)


def _messages(file: IO[bytes], offset: int, name: str) -> Iterator[pa.Buffer]:
    size = file.seek(0, os.SEEK_END)
    file.seek(offset)
    if file.read(len(SIGNATURE)) != SIGNATURE:
        raise DamagedError(f"{name} is not a run file of the version that this release reads.")
    offset += len(SIGNATURE)
    while offset + _FRAME.size <= size:
        length, checksum = _FRAME.unpack(file.read(_FRAME.size))
        end = offset + _FRAME.size + length
        if end > size or xxh3_64_intdigest(message := file.read(length)) != checksum:
            break
        if not message:
            return
        yield pa.py_buffer(message)
        offset = end
    raise DamagedError(f"{name} is damaged or cut short at byte {offset}.")
