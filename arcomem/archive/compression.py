"""Gzip and zstd as archives use them: a series of frames, each of which inflates on its own."""

from typing import Protocol

from isal import igzip_lib

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"  # the skippable frame that may open a .warc.zst


class Inflater(Protocol):
    """The interface of the standard library's one-shot decompressors."""

    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes: ...


class Gzip:
    magic = GZIP_MAGIC
    error: type[Exception] = igzip_lib.IsalError

    def inflater(self) -> Inflater:
        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)


class Zstd:
    magic = ZSTD_MAGIC

    def __init__(self, dictionary: bytes = b"") -> None:
        from backports import zstd

        self.error = zstd.ZstdError
        self._decompressor = zstd.ZstdDecompressor
        self._dictionary = zstd.ZstdDict(dictionary) if dictionary else None

    def inflater(self) -> Inflater:
        return self._decompressor(self._dictionary)


Codec = Gzip | Zstd
