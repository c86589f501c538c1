"""Where records are kept: a range of bytes in a file, or in a member of a zip file."""

import re
import weakref
from typing import IO, NamedTuple

from arcomem import storage
from arcomem.archive.compression import ZSTD_DICTIONARY_MAGIC, ZSTD_MAGIC, Codec, Gzip, Zstd
from arcomem.archive.limits import MIB
from arcomem.storage import Location

_VIEW = 32 * 2**10  # small, as an inflater copies what it is given beyond its frame
_BUFFER = 256 * 2**10
_DICTIONARY_LIMIT = 8 * MIB  # the size that the WARC zstd specification has readers support


class Volume(NamedTuple):
    """Offsets count from the start of the file, or of the last of `members`."""

    file: Location
    start: int
    end: int
    compression: str | None = None  # "gzip" or "zstd"
    members: tuple[tuple[int, int, int], ...] = ()  # deflated (start, end, CRC), outermost first
    name: str = ""  # within a zip file

    def __str__(self) -> str:
        return f"{self.file} ({self.name})" if self.name else self.file


class OpenVolume:
    """Buffered access to a volume's bytes, which ends when nothing refers to it."""

    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self.file: IO[bytes] = storage.open_read(volume.file)
        weakref.finalize(self, self.file.close)
        if volume.members:
            from arcomem.archive.wacz import Deflated

            for member in volume.members:
                self.file = Deflated(self.file, *member)  # type: ignore[assignment]
        self._buffer, self._buffer_start = memoryview(b""), 0
        self.first_frame = volume.start
        self.codec = self._codec()

    def read(self, offset: int, size: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(max(0, min(size, self.volume.end - offset)))

    def view(self, offset: int) -> memoryview:
        """Some of the bytes from `offset` on; none at the end of the volume."""
        at = offset - self._buffer_start
        buffered_to_end = self._buffer_start + len(self._buffer) >= self.volume.end
        if at < 0 or (at + _VIEW > len(self._buffer) and not buffered_to_end):
            self._fill(offset)
            at = 0
        return self._buffer[at : at + _VIEW]

    def up_to(self, pattern: re.Pattern[bytes], offset: int) -> memoryview:
        """From `offset` to the next match after it, or to the end of what is buffered."""
        self.view(offset)
        at = offset - self._buffer_start
        if not (found := pattern.search(self._buffer, at + 1)) and at:
            self._fill(offset)
            return self.up_to(pattern, offset)
        return self._buffer[at : found.start() if found else None]

    def find(self, pattern: re.Pattern[bytes], offset: int, reach: int) -> int | None:
        """The next match of a pattern that looks at no more than `reach` bytes."""
        while True:
            view = self.view(offset)
            is_last = len(view) < _VIEW
            found = pattern.search(view)
            if found and (is_last or found.start() + reach <= len(view)):
                return offset + found.start()
            if is_last:
                return None
            offset += len(view) - reach

    def _fill(self, offset: int) -> None:
        self._buffer, self._buffer_start = memoryview(self.read(offset, _BUFFER)), offset

    def _codec(self) -> Codec | None:
        if self.volume.compression != "zstd":
            return Gzip() if self.volume.compression else None
        head = self.read(self.volume.start, 8)
        size = int.from_bytes(head[4:], "little")
        if not head.startswith(ZSTD_DICTIONARY_MAGIC) or size > _DICTIONARY_LIMIT:
            return Zstd()
        dictionary = self.read(self.volume.start + len(head), size)
        self.first_frame += len(head) + size
        plain = Zstd()
        try:
            if dictionary.startswith(ZSTD_MAGIC):
                dictionary = plain.inflater().decompress(dictionary, _DICTIONARY_LIMIT)
            codec = Zstd(dictionary)
            codec.inflater()  # is the first to parse the dictionary
            return codec
        except (plain.error, ValueError):
            return plain  # the frames that need the dictionary will be reported as corrupt
