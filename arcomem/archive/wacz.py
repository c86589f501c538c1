"""The members of a WACZ, or of any zip file, as volumes."""

import io
import struct
import zipfile
from typing import IO

from isal import igzip_lib

from arcomem.archive.compression import Gzip
from arcomem.archive.limits import MIB
from arcomem.archive.volume import OpenVolume, Volume

_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of two fields that follow it


def members(source: OpenVolume) -> list[Volume] | None:
    """None if the directory at the end of the zip file is unreadable, as after a cut."""
    try:
        with zipfile.ZipFile(io.BufferedReader(_Range(source))) as directory:
            return [_member(source, info) for info in directory.infolist() if info.file_size]
    except (zipfile.BadZipFile, struct.error, NotImplementedError, ValueError, OverflowError):
        return None


def _member(source: OpenVolume, info: zipfile.ZipInfo) -> Volume:
    outer = source.volume
    if info.header_offset < 0:
        raise zipfile.BadZipFile
    header = outer.start + info.header_offset
    fields = _LOCAL_HEADER.unpack(source.read(header, _LOCAL_HEADER.size))
    start = header + _LOCAL_HEADER.size + sum(fields)
    end = min(start + info.compress_size, outer.end)
    name = f"{outer.name}/{info.filename}" if outer.name else info.filename
    if info.compress_type == zipfile.ZIP_STORED:
        return outer._replace(start=start, end=end, name=name)
    nesting = (*outer.members, (start, end, info.CRC))
    return Volume(outer.file, 0, info.file_size, None, nesting, name)


class _Seekable(io.RawIOBase):
    position = size = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position


class _Range(_Seekable):
    """A volume as a file of its own."""

    def __init__(self, source: OpenVolume) -> None:
        self._source = source
        self.size = source.volume.end - source.volume.start

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._source.read(self._source.volume.start + self.position, len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class Deflated(_Seekable):
    """A deflated member, which ends early if it is corrupt.

    Unlike `zipfile`'s, it steps back a little without starting over, and keeps what precedes
    a fault.
    """

    _KEPT = 4 * MIB

    def __init__(self, file: IO[bytes], start: int, end: int, crc: int) -> None:
        self._file, self._start, self._end, self._crc = file, start, end, crc
        self._rewind()

    def read(self, size: int = -1) -> bytes:
        if self.position < self._recent_start:
            self._rewind()
        while self._recent_start + len(self._recent) < self.position + size and self._inflate():
            passed = min(self.position - self._recent_start, len(self._recent)) - self._KEPT
            if passed > 0:
                del self._recent[:passed]
                self._recent_start += passed
        at = self.position - self._recent_start
        data = bytes(self._recent[at : at + size])
        self.position += len(data)
        return data

    def _rewind(self) -> None:
        self._inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP_NO_HDR)  # keeps a CRC
        self._corrupt = False
        self._offset, self._recent, self._recent_start = self._start, bytearray(), 0

    def _inflate(self) -> bool:
        if self._corrupt or self._inflater.eof:
            return False
        data = b""
        if self._inflater.needs_input:
            self._file.seek(self._offset)
            if not (data := self._file.read(max(0, min(2**15, self._end - self._offset)))):
                return False
            self._offset += len(data)
        try:
            inflated = self._inflater.decompress(data, MIB)
            self._corrupt = self._inflater.eof and self._inflater.crc != self._crc
        except Gzip.error:
            self._corrupt = True
        if not self._corrupt:
            self._recent += inflated
        return True
