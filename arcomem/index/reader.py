"""Opens an index for searching."""

import mmap
import os
import resource
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from arcomem.common.errors import ArcomemError, DamagedError, UsageError, suggest
from arcomem.index import postings
from arcomem.index.analysis import Analyzer
from arcomem.index.layout import DOCUMENTS, INDEX, PARTS, SEGMENTS
from arcomem.index.store.documents import Documents
from arcomem.storage.manifest import read_manifest

_FILES_OF_SEGMENT = 5


class Segment(NamedTuple):
    """The postings of `count` documents, of which the first has the number `base`."""

    folder: Path
    base: int
    count: int  # type: ignore[assignment]
    postings: postings.Segment


class IndexReader:
    """Maps every file at once, so it keeps working after its index has been replaced."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._identity: tuple[int, int] | None = None
        # A replacement in mid-opening could mix two indexes, or pass for damage.
        while True:
            self._identity = _identity(self.path)
            try:
                self._open()
            except (ArcomemError, FileNotFoundError) as error:
                if self.replaced:
                    continue
                if isinstance(error, FileNotFoundError):
                    raise DamagedError(f"{error.filename} is missing.") from None
                raise
            if not self.replaced:
                return

    @property
    def replaced(self) -> bool:
        """Whether the path no longer leads to the index that was opened."""
        return _identity(self.path) != self._identity

    def text(self, number: int) -> str:
        """A document's plain text, which is empty if the index was built without it."""
        return self.documents.text[number]

    def part(self, name: str) -> memoryview:
        """The bytes of a custom part."""
        if name not in self.parts:
            raise UsageError(f"{self.path} has no part '{name}'.{suggest(name, self.parts)}")
        return self._verified_part(name)

    def _open(self) -> None:
        manifest = read_manifest(self.path, INDEX)
        self.analyzer = Analyzer(manifest["stemmer"], manifest["stopwords"])
        self.has_text: bool = manifest["has_text"]
        self.documents = Documents(self.path / DOCUMENTS)
        self.segments: list[Segment] = []
        _make_room_for(len(manifest["segments"]))
        for number, count in enumerate(manifest["segments"]):
            folder, base = self.path / SEGMENTS / str(number), sum(manifest["segments"][:number])
            self.segments.append(Segment(folder, base, count, postings.Segment(folder)))
        self.parts: dict[str, str] = manifest["parts"]  # with their checksums
        self._mapped = {name: _mapped(self.path / PARTS / name) for name in self.parts}
        self._verified_part = cache(self._verify_part)

    def _verify_part(self, name: str) -> memoryview:
        if xxh3_64_hexdigest(self._mapped[name]) != self.parts[name]:
            raise DamagedError(f"{self.path / PARTS / name} is damaged: its checksum is wrong.")
        return self._mapped[name]


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns  # a number is soon used again, but not with the time


def _make_room_for(segments: int) -> None:
    """Each mapped file keeps a descriptor, and a large index has more than the usual limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * (len(os.listdir("/dev/fd")) + _FILES_OF_SEGMENT * segments)
    if wanted > soft >= 0:
        with suppress(ValueError, OSError):  # then opening a file will say so
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard)
            )


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        empty = os.fstat(file.fileno()).st_size == 0
        return memoryview(b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
