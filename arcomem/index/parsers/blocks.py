"""Reads a file of many records in blocks of whole ones, however it is compressed or encoded."""

import codecs
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any

from w3lib.encoding import html_to_unicode, read_bom

from arcomem import storage
from arcomem.common.errors import ArcomemError

BLOCK_BYTES = 2**20
RECORD_LIMIT = 32 * 2**20

_DECOMPRESSORS = {b"\x1f\x8b\x08": "isal.igzip", b"BZh": "bz2", b"\xfd7z": "lzma"}


@dataclass(frozen=True)
class FileRange:
    """A whole file, or a range of one that is stored as it is read."""

    location: storage.Location
    start: int = 0
    end: int | None = None

    def read(self, size: int) -> bytes:
        """The first bytes of the file."""
        with self._open() as stream:
            return stream.read(size)

    def blocks(self, terminator: bytes) -> Iterator[tuple[int, bytes]]:
        """Each block with its offset. All but the last end with the terminator."""
        offset, rest = self.start, b""
        for chunk in self._chunks():
            data = rest + chunk
            cut = data.rfind(terminator) + len(terminator)
            if cut >= len(terminator):
                yield offset, data[:cut]
                offset, rest = offset + cut, data[cut:]
            elif len(rest := data) > RECORD_LIMIT:
                limit = RECORD_LIMIT >> 20
                raise self.fault(offset, 0, f"a record is larger than the limit of {limit} MiB.")
        if rest:
            yield offset, rest

    def lines(self) -> Iterator[tuple[int, int, str]]:
        """The lines that aren't blank, each after its place as `fault` takes it."""
        for offset, block in self.blocks(b"\n"):
            for number, line in enumerate(io.StringIO(decode(block), newline=None)):
                if (line := line.strip(" \n\ufeff")) and not line.isspace():
                    yield offset, number, line

    def fault(self, offset: int, lines: int, message: str) -> ArcomemError:
        """An error that is some lines into a block. Only now are the earlier ones counted."""
        before = sum(chunk.count(b"\n") for chunk in FileRange(self.location, 0, offset)._chunks())
        return ArcomemError(f"{self.location}:{before + lines + 1}: {message}")

    def _chunks(self) -> Iterator[bytes]:
        left = float("inf") if self.end is None else self.end - self.start
        with self._open() as stream:
            if self.start:
                stream.seek(self.start)
            while left > 0 and (chunk := stream.read(int(min(left, BLOCK_BYTES)))):
                yield chunk if len(chunk) <= left else chunk[: int(left)]
                left -= len(chunk)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as files:
            stream: Any = files.enter_context(storage.open_read(self.location))
            if module := _DECOMPRESSORS.get(_peek(stream)[:3]):
                files.enter_context(self._naming_damage())
                stream = files.enter_context(import_module(module).open(stream))
            encoding = read_bom(_peek(stream))[0]
            if encoding not in (None, "utf-8"):  # records are found by their ASCII bytes
                stream = codecs.EncodedFile(stream, "utf-8", encoding, "replace")
            yield stream

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each decompressor has errors of its own
            raise ArcomemError(f"{self.location} can't be decompressed: {error}") from None


def decode(data: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, data)[1]


def as_utf8(data: bytes, content_type: str | None = None) -> bytes:
    return data if data.isascii() else decode(data, content_type).encode()


def _peek(stream: IO[bytes]) -> bytes:
    opening = stream.read(4)
    stream.seek(0)
    return opening
