"""A volume's inflated bytes as a series of chunks, with a break wherever frames are damaged."""

import re
from collections.abc import Iterator

from arcomem.archive.compression import GZIP_MAGIC, STEP, Codec, Gzip, inflate_member
from arcomem.archive.damage import Damage
from arcomem.archive.limits import MIB
from arcomem.archive.syntax import begins_record
from arcomem.archive.volume import OpenVolume

CHUNK = MIB
_MEMBER = re.compile(GZIP_MAGIC)
_NEARBY = 64 * 2**10
_LEAST_FRAME = 24  # after its signature, a frame that holds a record's header has more bytes


class Chunk:
    """Bytes that begin `skip` bytes into the frame at `offset`."""

    __slots__ = ("damage", "data", "next", "offset", "skip")

    def __init__(self, data: bytes, offset: int, skip: int, damage: Damage | None = None) -> None:
        self.data, self.offset, self.skip = data, offset, skip
        self.damage = damage  # a chunk with damage has no data
        self.next: Chunk | None = None


def next_record_frame(source: OpenVolume, codec: Codec, offset: int, end: int) -> int | None:
    """The first frame from `offset` on that appears to begin with a record."""
    # Trying a frame is costly, so a signature with another close behind it is not tried.
    magic = re.escape(codec.magic)
    lone = re.compile(rb"(?s)%b(?!.{0,%d}?%b)" % (magic, _LEAST_FRAME, magic))
    reach = _LEAST_FRAME + 2 * len(codec.magic)
    while (found := source.find(lone, offset, reach)) is not None and found < end:
        try:
            if begins_record(_opening(source, codec, found)):
                return found
        except codec.error:
            pass
        offset = found + 1
    return None


def _opening(source: OpenVolume, codec: Codec, offset: int) -> bytes:
    inflater = codec.inflater()
    for _ in range(5):  # zstd gives nothing until it has a whole block, of up to 128 KiB
        view = source.view(offset)
        if (opening := inflater.decompress(view, 4096)) or inflater.eof:
            return opening
        offset += len(view)
    return b""


def plain_chunks(source: OpenVolume, offset: int, end: int, step: int) -> Iterator[Chunk]:
    while offset < end and (data := source.read(offset, min(step, end - offset))):
        yield Chunk(data, offset, 0)
        offset += len(data)
    if offset < end:
        yield Chunk(b"", offset, 0, Damage("lost", offset, "the rest is missing or corrupt"))


def inflated_chunks(source: OpenVolume, codec: Codec, offset: int, end: int) -> Iterator[Chunk]:
    """A frame's last chunk is held back until its checksum has passed."""
    first, reread = offset, 0
    while offset < end:
        if isinstance(codec, Gzip):
            member = source.up_to(_MEMBER, offset)
            if whole := inflate_member(member, CHUNK):
                yield Chunk(whole, offset, 0)
                offset += len(member)
                continue
        start, skip, held, parts = offset, 0, 0, list[bytes]()
        inflater, cut = codec.inflater(), False
        try:
            while not inflater.eof and not cut:
                if held > CHUNK and len(parts) > 1:
                    data, parts = b"".join(parts[:-1]), parts[-1:]
                    yield Chunk(data, start, skip)
                    skip, held = skip + len(data), held - len(data)
                view = source.view(offset) if inflater.needs_input else b""
                offset += len(view)
                if part := inflater.decompress(view, min(STEP, CHUNK)):
                    parts.append(part)
                    held += len(part)
                cut = not view and not part and not inflater.eof
        except codec.error:
            pass
        if inflater.eof:
            offset -= len(inflater.unused_data)
            yield Chunk(b"".join(parts), start, skip)
            continue
        resume = next_record_frame(source, codec, start + 1, end)
        # A cut frame runs on into those after it. Many of them must not each reread the file.
        if resume is not None and offset - resume > _NEARBY:
            reread += offset - resume
            if reread > 16 * (MIB + start - first):
                resume = next_record_frame(source, codec, offset, end)
        is_frame = source.read(start, len(codec.magic)) == codec.magic
        if cut and is_frame and resume is None and end == source.volume.end:
            yield Chunk(b"".join(parts), start, skip)
            damage = Damage("truncated", start, "the file ends within a compressed member")
        else:
            what = "a corrupt compressed member" if is_frame else "not compressed data"
            doubt = f"; the {skip} bytes that it gave before the fault may be wrong" if skip else ""
            damage = Damage("lost", start, f"{(resume or end) - start} bytes are {what}{doubt}")
        yield Chunk(b"", start, 0, damage)
        offset = resume or end
