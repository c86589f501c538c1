"""Gzip and zstd as archives use them: a series of frames, each of which inflates on its own."""

import struct
from functools import partial
from typing import TYPE_CHECKING, Protocol, cast

import deflate
from isal import igzip_lib

if TYPE_CHECKING:
    from zstandard import ZstdDecompressionObj

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"  # the skippable frame that may open a .warc.zst

# What to ask of an inflater at a time. It allocates that much, and from 128 KiB up malloc maps
# fresh pages for each call, which takes as long as the inflating.
STEP = 120 * 2**10

_TRAILER = struct.Struct("<II")


class Inflater(Protocol):
    """The interface of the standard library's decompressors, but `max_length` is only a goal."""

    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes: ...


class Gzip:
    magic = GZIP_MAGIC
    error = cast(type[Exception], igzip_lib.IsalError)  # its stub calls it an instance

    def inflater(self) -> Inflater:
        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)


def inflate_member(member: memoryview, limit: int) -> bytes | None:
    """Quicker than an inflater, but None unless this is one sound member, within the limit."""
    crc, size = _TRAILER.unpack(member[-8:]) if len(member) > 8 else (0, 0)
    if not 0 < size <= limit:
        return None
    try:
        data = deflate.gzip_decompress(member, size)
    except (deflate.DeflateError, ValueError):
        return None
    # The library overlooks what follows a member, in which case the trailer was another's.
    return bytes(data) if deflate.crc32(data) == crc and len(data) == size else None


class Zstd:
    magic = ZSTD_MAGIC

    def __init__(self, dictionary: bytes = b"") -> None:
        import zstandard

        self.error = zstandard.ZstdError
        known = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
        self._decompressor = partial(zstandard.ZstdDecompressor, known)

    def inflater(self) -> Inflater:
        return _ZstdInflater(self._decompressor().decompressobj())


class _ZstdInflater:
    """The library inflates all that it is given, so it is given little at a time."""

    _SIP = 256  # which yields at most 8 MiB

    def __init__(self, frame: "ZstdDecompressionObj") -> None:
        self._frame, self._pending = frame, memoryview(b"")

    @property
    def eof(self) -> bool:
        return self._frame.eof

    @property
    def needs_input(self) -> bool:
        return not self._pending

    @property
    def unused_data(self) -> bytes:
        return self._frame.unused_data + self._pending

    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes:
        pending, parts = self._pending or memoryview(data), []
        while pending and max_length > 0 and not self._frame.eof:
            parts.append(self._frame.decompress(pending[: self._SIP]))
            pending, max_length = pending[self._SIP :], max_length - len(parts[-1])
        self._pending = pending
        return b"".join(parts)


Codec = Gzip | Zstd
