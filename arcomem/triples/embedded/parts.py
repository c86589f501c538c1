"""Parts: the triples of one task, as compressed N-Triples in a file named by its checksum."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import zstandard

from arcomem.common.errors import DamagedError
from arcomem.storage import Location
from arcomem.storage.manifest import checksum
from arcomem.triples.store import read_chunks

_BLOCK_BYTES = 2**20


def write_part(source: Location, folder: Path) -> Path:
    draft = folder / "draft"
    with zstandard.open(draft, "wb", zstandard.ZstdCompressor(level=1)) as file:
        for chunk in read_chunks([source], _BLOCK_BYTES):
            file.write(chunk)
    return draft.replace(folder / f"{checksum(draft)}.nt.zst")


def is_sound(part: Path) -> bool:
    return part.is_file() and part.name.partition(".")[0] == checksum(part)


def read_blocks(parts: Iterable[Path]) -> Iterator[bytes]:
    """The content of the parts, in runs of whole lines."""
    for part in parts:
        if not is_sound(part):
            raise DamagedError(f"{part} is damaged: its checksum is wrong.")
        with io.BufferedReader(zstandard.open(part, "rb")) as file:
            while block := file.read(_BLOCK_BYTES) + file.readline():
                yield block
