"""Undoes HTTP's transfer and content codings, where the body really has them.

Archiving tools often store a decoded body under the original headers, so a header is only a
hint. Each decoder judges by the first piece of the body, and passes on what isn't its kind.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from isal import igzip_lib

from arcomem.archive.compression import GZIP_MAGIC, STEP, ZSTD_MAGIC, Gzip, Inflater, Zstd
from arcomem.archive.limits import MIB, NESTING_LIMIT, UnreadableBody

Pieces = Iterator[bytes]

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([\da-fA-F]{1,15})[ \t]{0,32}(?:;[^\r\n]{0,256})?\r?\n")
_OPENING = 64 * 2**10
_FRAME_COST = 1024  # in bytes of input
_TEXT = re.compile(rb"[^\0-\x08\x0e-\x1a\x1c-\x1f]*")


def is_coded(headers: Mapping[str, str]) -> bool:
    return "content-encoding" in headers or "transfer-encoding" in headers


def decode(pieces: Iterable[bytes], headers: Mapping[str, str]) -> Pieces:
    """A body that stops early gives what it holds; a corrupt one raises `UnreadableBody`."""
    declared = f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}"
    codings = [name for name in re.findall(r"[\w-]+", declared.lower()) if name in _DECODERS]
    if len(codings) > NESTING_LIMIT:
        raise UnreadableBody(f"the body has more than {NESTING_LIMIT} codings")
    stream = iter(pieces)
    codings.sort(key=lambda name: name == "chunked")  # which is always the last to be applied
    for name in reversed(codings):
        stream = _apply(_DECODERS[name], stream)
    return stream


def _apply(decoder: Callable[[bytes, Pieces], Pieces | None], pieces: Pieces) -> Pieces:
    opening = b""
    while len(opening) < _OPENING and (piece := next(pieces, None)) is not None:
        opening += piece
    whole = chain([opening], pieces)
    yield from decoder(opening, whole) or whole


def _chunked(opening: bytes, pieces: Pieces) -> Pieces | None:
    if not (line := _CHUNK_SIZE.match(opening)):
        return None
    end = line.end() + int(line[1], 16)
    if end == line.end():  # the last chunk, which only trailers may follow
        sound = re.fullmatch(rb"(?:[\w-]+:.*\n)*\s*", opening[end:]) is not None
    elif end + 2 > len(opening):  # text that begins with a number is no chunk that was cut
        sound = line[0].endswith(b"\r\n")
    else:
        sound = bool(_CHUNK_SIZE.match(opening, end)) or len(opening) - end < 8
    return _dechunk(pieces) if sound else None


def _dechunk(pieces: Pieces) -> Pieces:
    pending, owed = b"", 0
    for piece in pieces:
        data, at, parts = pending + piece, 0, []
        while True:
            parts.append(data[at : at + owed])
            at, owed = at + len(parts[-1]), owed - len(parts[-1])
            if owed or not (line := _CHUNK_SIZE.match(data, at)):
                break
            at, owed = line.end(), int(line[1], 16)
            if not owed:
                yield b"".join(parts)
                return
        yield b"".join(parts)
        pending = data[at:]
        if len(pending) > 512 or b"\n" in pending[2:]:  # the sizes went wrong: keep the rest
            yield from chain([pending], pieces)
            return


def _inflate(
    pieces: Pieces, new: Callable[[], Inflater], magic: bytes, error: type[Exception]
) -> Pieces:
    """Goes on to a next frame while one begins with `magic`; anything else there is padding."""
    inflater, data = new(), b""
    # Under another coding, input that gives no output could be endless, and meet no other limit.
    credit = MIB
    while True:
        if inflater.eof:
            data = inflater.unused_data
            while len(data) < len(magic) and (piece := next(pieces, None)) is not None:
                data += piece
            if not magic or not data.startswith(magic):
                return
            inflater, credit = new(), credit - _FRAME_COST
        elif inflater.needs_input:
            if not (data := next(filter(None, pieces), b"")):
                return
            credit -= len(data)
        try:
            inflated, data = inflater.decompress(data, STEP), b""
        except error as fault:
            raise UnreadableBody(f"the compressed body is corrupt ({fault})") from None
        if (credit := credit + 2 * len(inflated)) < 0:
            raise UnreadableBody("the compressed body is mostly padding")
        yield inflated


def _sliced(pieces: Pieces) -> Pieces:
    """Small inputs, so that a body of many frames isn't copied once for each."""
    return (piece[at : at + _OPENING] for piece in pieces for at in range(0, len(piece), _OPENING))


def _deflate(opening: bytes, pieces: Pieces) -> Pieces | None:
    """Servers mix up gzip, zlib and raw deflate, and browsers take any of them."""
    if opening.startswith(GZIP_MAGIC):
        wrapper, magic = igzip_lib.DECOMP_GZIP, GZIP_MAGIC
    elif opening[:1] and opening[0] & 0x8F == 8 and int.from_bytes(opening[:2]) % 31 == 0:
        wrapper, magic = igzip_lib.DECOMP_ZLIB, b""
    else:
        wrapper, magic = igzip_lib.DECOMP_DEFLATE, b""
    new = partial(igzip_lib.IgzipDecompressor, wrapper)
    if not magic:
        try:
            trial = new()
            inflated = trial.decompress(opening[:_OPENING], MIB)
        except Gzip.error:
            return None
        if not _plausible(opening, inflated, trial.eof and len(trial.unused_data) <= 4):
            return None
    return _inflate(_sliced(pieces), new, magic, Gzip.error)


def _zstd(opening: bytes, pieces: Pieces) -> Pieces | None:
    if not opening.startswith(ZSTD_MAGIC):
        return None
    codec = Zstd()
    return _inflate(_sliced(pieces), codec.inflater, ZSTD_MAGIC, codec.error)


class _Brotli:
    """Brotli behind the interface of the other inflaters."""

    unused_data = b""

    def __init__(self) -> None:
        import brotli

        self.error, self._decoder = brotli.error, brotli.Decompressor()
        self.eof, self.needs_input = False, True

    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes:
        inflated = self._decoder.process(data, output_buffer_limit=max_length)
        self.eof = self._decoder.is_finished()
        self.needs_input = not inflated and self._decoder.can_accept_more_data()
        return inflated


def _brotli(opening: bytes, pieces: Pieces) -> Pieces | None:
    trial = _Brotli()
    try:
        inflated = trial.decompress(opening[:_OPENING], _OPENING)
    except trial.error:
        return None
    if not _plausible(opening, inflated, trial.eof):
        return None
    return _inflate(_sliced(pieces), _Brotli, b"", trial.error)


def _plausible(opening: bytes, inflated: bytes, ended: bool) -> bool:
    """Codings with no signature decode a little of almost anything, so ask for more than that."""
    return ended or (bool(inflated) and not _TEXT.fullmatch(opening, 0, 1024))


_DECODERS = {
    "chunked": _chunked,
    "gzip": _deflate,
    "x-gzip": _deflate,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
