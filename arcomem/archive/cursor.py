"""A position in a volume's inflated bytes, which can look ahead and go back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arcomem.archive.frames import CHUNK, Chunk, inflated_chunks, plain_chunks
from arcomem.archive.limits import HEADER_LIMIT, MIB
from arcomem.archive.syntax import begins_record
from arcomem.archive.volume import OpenVolume

_HELD = 16 * MIB  # going back further than this means reading again


class Address(NamedTuple):
    """A byte of a volume: `skip` bytes on from `offset`, inflating the frame there if any."""

    offset: int
    skip: int = 0

    def after(self, size: int) -> "Address":
        return Address(self.offset, self.skip + size)


class Cursor:
    """Chunks are linked as they are reached, and are freed once they are behind the mark."""

    chunk: Chunk
    at: int
    _mark: tuple[Chunk, int] | None

    def __init__(self, source: OpenVolume, address: Address, end: int, step: int = CHUNK) -> None:
        """Reads no frame that begins at `end` or later. Plain bytes come `step` at a time."""
        self._source, self._end, self._step = source, end, step
        self.framed = source.codec is not None
        self._seek(address)

    def address(self) -> Address:
        if self.framed:
            return Address(self.chunk.offset, self.chunk.skip + self.at)
        return Address(self.chunk.offset + self.at)

    def mark(self) -> None:
        self._mark, self._since_mark = (self.chunk, self.at), 0

    def since_mark(self, size: int) -> bytes | None:
        """The first `size` bytes after the mark, unless it lies too far back."""
        if not self._mark:
            return None
        chunk, at = self._mark
        if at + size <= len(chunk.data):
            return chunk.data[at : at + size]
        return self._join(chunk, at, size)

    def rewind(self, mark: Address) -> None:
        if self._mark:
            self.chunk, self.at = self._mark
        else:
            self._seek(mark)
        self.mark()

    def following(self, chunk: Chunk) -> Chunk | None:
        if chunk.next is None:
            chunk.next = next(self._chunks, None)
        return chunk.next

    def advance(self) -> bool:
        """Moves to the start of the next chunk, whatever it holds."""
        if (chunk := self.following(self.chunk)) is None:
            return False
        self.chunk, self.at = chunk, 0
        self._since_mark += len(chunk.data) + 200  # counting the chunk itself
        if self._since_mark > _HELD:
            self._mark = None
        return True

    def take(self, size: int) -> Iterator[memoryview]:
        """The next `size` bytes, or as many as can belong to one record."""
        while True:
            part = memoryview(self.chunk.data)[self.at : self.at + size]
            self.at += len(part)
            size -= len(part)
            yield part
            if not size or not self._flow():
                return

    def skip(self, size: int) -> int:
        if self.at + size <= len(self.chunk.data):
            self.at += size
            return size
        return sum(map(len, self.take(size)))

    def peek(self, size: int) -> bytes:
        return self._join(self.chunk, self.at, size)

    def skip_to(self, pattern: re.Pattern[bytes]) -> int:
        """Moves to the next match, or as far as `take` would; returns the distance."""
        distance = 0
        while True:
            data = self.chunk.data
            if not (found := pattern.search(data, self.at)):  # it may lie across two chunks
                onward = self._join(self.chunk, len(data), min(HEADER_LIMIT, 256 + len(data)))
                found = pattern.search(data + onward, self.at)
            if found and found.start() < len(data):
                return distance + self.skip(found.start() - self.at)
            distance += self.skip(len(data) - self.at)
            if not self._flow():
                return distance

    def _seek(self, address: Address) -> None:
        offset, skip = address
        if codec := self._source.codec:
            self._chunks = inflated_chunks(self._source, codec, offset, self._end)
        else:
            self._chunks, skip = plain_chunks(self._source, offset + skip, self._end, self._step), 0
        self.chunk, self.at, self._since_mark = Chunk(b"", offset, 0), 0, 0
        self._mark = None
        self.advance()
        self.skip(skip)

    def _continuation(self, chunk: Chunk) -> Chunk | None:
        """No record runs on across damage, or into a frame that begins with a header."""
        onward = self.following(chunk)
        if onward is None or onward.damage or chunk.damage:
            return None
        if self.framed and not onward.skip and begins_record(onward.data):
            return None
        return onward

    def _flow(self) -> bool:
        return self._continuation(self.chunk) is not None and self.advance()

    def _join(self, chunk: Chunk, at: int, size: int) -> bytes:
        parts = [memoryview(chunk.data)[at : at + size]]
        while (size := size - len(parts[-1])) and (onward := self._continuation(chunk)):
            chunk = onward
            parts.append(memoryview(chunk.data)[:size])
        return b"".join(parts)


def read_at(source: OpenVolume, address: Address, size: int) -> Iterator[memoryview]:
    return Cursor(source, address, source.volume.end, step=min(size, CHUNK)).take(size)
