"""Offsets at which a volume can be cut between records, found without inflating all of it.

An archived body may itself be an archive, so that the look of a header proves nothing.
"""

from collections.abc import Iterator

from arcomem.archive.compression import Codec
from arcomem.archive.frames import inflated_chunks, next_record_frame
from arcomem.archive.limits import MIB
from arcomem.archive.syntax import SYNTAXES
from arcomem.archive.volume import OpenVolume

# Compressors copy bytes unchanged for at most 128 KiB at a time. So sound frames that run on for
# longer than that are the file's own.
_PROOF = 136 * 2**10
_COSTLY_PROOF = 64 * MIB


def boundaries(source: OpenVolume, syntax: str, spacing: int) -> list[int]:
    """The volume's two ends, and cuts at least `spacing` bytes apart between them."""
    cuts, end = [source.first_frame], source.volume.end
    last = end - spacing // 2
    if source.volume.members or cuts[0] + spacing > last:
        return [*cuts, end]
    if source.codec:
        while (cut := _proven_frame(source, source.codec, cuts[-1] + spacing, last)) is not None:
            cuts.append(cut)
    else:
        for offset in _plain_records(source, syntax):
            if cuts[-1] + spacing <= offset < last:
                cuts.append(offset)
    return [*cuts, end]


def _proven_frame(source: OpenVolume, codec: Codec, offset: int, last: int) -> int | None:
    while (candidate := next_record_frame(source, codec, offset, last)) is not None:
        for chunk in inflated_chunks(source, codec, candidate, source.volume.end):
            if chunk.offset - candidate > _PROOF:
                return candidate
            if chunk.damage or chunk.skip > _COSTLY_PROOF:
                offset = chunk.offset + 1
                break
        else:
            return candidate
    return None


def _plain_records(source: OpenVolume, syntax: str) -> Iterator[int]:
    """Hops from header to header, for as long as their lengths are right."""
    offset = source.volume.start
    while True:
        data = source.read(offset, 2**13)
        at = len(data) - len(data.lstrip())
        header = SYNTAXES[syntax].header(data, at)
        if not header or header.length is None:
            return
        yield offset + at
        offset += at + len(header.raw) + header.length
