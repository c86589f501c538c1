"""A file with one string for each document.

It holds zstd blocks of NUL-terminated strings, then a table with a row for each block (the count of
strings and of bytes up to its end, and its checksum), then the table's size and checksum. Numbers
are little-endian and of 64 bits, and checksums are XXH3.
"""

import mmap
import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from arcomem.common.errors import DamagedError
from arcomem.markup.texts import Texts

BLOCK_BYTES = 2**16  # a block ends with the string that takes it past this

_ROW, _FOOTER = struct.Struct("<3Q"), struct.Struct("<2Q")
_CACHED_BLOCKS = 256
_HELD_STRINGS = 1024
# Level 1 with a table that fits the processor's first cache: a quarter quicker, and 7% larger.
_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(
    1, source_size=2 * BLOCK_BYTES, min_match=7, hash_log=12
)


class ColumnWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._compress = zstandard.ZstdCompressor(compression_params=_COMPRESSION).compress
        self._table = bytearray()
        self._held: list[str] = []
        self.count = 0

    def add(self, texts: Texts) -> None:
        self._release()
        offsets, first = texts.offsets, 0
        while first < len(texts):
            last = min(int(offsets.searchsorted(offsets[first] + BLOCK_BYTES)), len(texts))
            self._write(
                self._compress(texts.data[offsets[first] : offsets[last]].data), last - first
            )
            first = last

    def add_strings(self, strings: Sequence[str]) -> None:
        """Short strings, which are held until they are enough for a block."""
        self._held += strings
        if len(self._held) >= _HELD_STRINGS:
            self._release()

    def extend(self, column: "Column") -> None:
        """Adds another column's blocks with their checksums, without unpacking them."""
        rows = column.table + np.array([self.count, self._file.tell(), 0], "<u8")
        column.copy_blocks(self._file)
        self._table += rows.tobytes()
        self.count += len(column)

    def finish(self) -> None:
        self._release()
        self._file.write(
            self._table + _FOOTER.pack(len(self._table), xxh3_64_intdigest(self._table))
        )

    def _release(self) -> None:
        held, self._held = self._held, []
        if held:
            self.add(Texts.of_strings(held))

    def _write(self, block: bytes, count: int) -> None:
        self._file.write(block)
        self.count += count
        self._table += _ROW.pack(self.count, self._file.tell(), xxh3_64_intdigest(block))


class Column:
    """Mapped when opened, and verified as it is read. Threads may share it."""

    def __init__(self, path: Path, cached_blocks: int = _CACHED_BLOCKS) -> None:
        self._path = path
        with path.open("rb") as file:
            if file.seek(0, 2) < _FOOTER.size:
                raise DamagedError(f"{path} is damaged: it is cut short.")
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._strings = lru_cache(cached_blocks)(self._unpack)

    def __len__(self) -> int:
        return self.ends[-1] if self.ends else 0

    def __getitem__(self, number: int) -> str:
        block = bisect_right(self.ends, number)
        if number < 0 or block == len(self.ends):
            raise IndexError(f"there is no document number {number}")
        return self._strings(block)[number - self.ends[block]].decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        for block in range(len(self.ends)):
            yield from self._inflate(block).decode(errors="replace").split("\0")[:-1]

    @cached_property
    def values(self) -> np.ndarray:
        """All the strings, as an array of objects."""
        return np.fromiter(self, object, len(self))

    @cached_property
    def ends(self) -> list[int]:
        """The number of strings up to the end of each block."""
        return self.table[:, 0].tolist()

    def terminated(self) -> str:
        """All the strings as one, each with a NUL after it."""
        return b"".join(map(self._inflate, range(len(self.ends)))).decode(errors="replace")

    def is_blank(self) -> bool:
        return not any(self._inflate(block).strip(b"\0") for block in range(len(self.ends)))

    def copy_blocks(self, file: BinaryIO) -> None:
        file.write(memoryview(self._data)[: -self.table.nbytes - _FOOTER.size])
        self._data.madvise(mmap.MADV_DONTNEED)  # or joining many would hold them all in memory

    def _packed(self, block: int) -> bytes:
        begin = int(self.table[block - 1, 1]) if block else 0
        _, end, checksum = self.table[block].tolist()
        return self._verified(self._data[begin:end], checksum)

    @cached_property
    def table(self) -> np.ndarray:
        size, checksum = _FOOTER.unpack(self._data[-_FOOTER.size :])
        table = self._data[-min(size + _FOOTER.size, len(self._data)) : -_FOOTER.size]
        return np.frombuffer(self._verified(table, checksum), "<u8").reshape(-1, 3)

    def _unpack(self, block: int) -> list[bytes]:
        return self._inflate(block).split(b"\0")[:-1]

    def _inflate(self, block: int) -> bytes:
        return zstandard.decompress(self._packed(block))

    def _verified(self, data: bytes, checksum: int) -> bytes:
        if xxh3_64_intdigest(data) != checksum:
            raise DamagedError(f"{self._path} is damaged: a block's checksum is wrong.")
        return data
