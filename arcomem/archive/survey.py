"""Finds the archives among files, going by their bytes, and cuts them into pieces to read apart."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from arcomem import storage
from arcomem.archive.boundaries import boundaries
from arcomem.archive.compression import GZIP_MAGIC, ZSTD_DICTIONARY_MAGIC, ZSTD_MAGIC
from arcomem.archive.cursor import Address, Cursor
from arcomem.archive.damage import Damage
from arcomem.archive.limits import MIB, NESTING_LIMIT, ZIP_INFLATION_LIMIT
from arcomem.archive.syntax import SYNTAXES, Arc, Warc
from arcomem.archive.volume import OpenVolume, Volume
from arcomem.common.errors import UsageError
from arcomem.storage import FileInfo

PIECE_BYTES = 8 * MIB  # of a compressed file; four times as many of a plain one

_ARCHIVE_NAME = re.compile(
    r"(?:^|/)[^./][^/]*\.(?:(?:w?arc|wet|wat)(?:\.gz|\.zst)?(?:\.open)?|wacz)$", re.IGNORECASE
)
_LEAD_IN = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n\t \0]*")
_ZIP_MAGIC = b"PK\3\4"

_Archive = tuple[OpenVolume, str]  # with the name of its syntax


class Piece(NamedTuple):
    """A range of a volume that begins with a record."""

    volume: Volume
    syntax: str
    start: int
    end: int

    @property
    def form(self) -> str:
        wrappers = [self.volume.compression, "zip" if self.volume.name else None]
        return ", ".join([self.syntax, *filter(None, wrappers)])


class Input(NamedTuple):
    info: FileInfo
    expected: bool  # named by the user, or named like an archive: it is a fault if it isn't one


def named_like_archive(name: str) -> bool:
    return bool(_ARCHIVE_NAME.search(name))


def find_inputs(paths: Iterable[str | Path]) -> list[Input]:
    """The files in files, folders and globs, each once, in the order of their full paths."""
    found: dict[str, Input] = {}
    for path in map(str, paths):
        literal = storage.exists(path)
        matches = [path] if literal else glob.glob(path, recursive=True)
        if not matches:
            raise UsageError(f"there is no file or folder {path}.")
        for match in matches:
            for info in storage.walk(match):
                named = literal and info.location == path
                expected = named or named_like_archive(info.location)
                if not storage.is_remote(match):
                    info = info._replace(location=os.path.realpath(info.location))
                if expected or info.location not in found:
                    found[info.location] = Input(info, expected)
    return [found[location] for location in sorted(found)]


def survey(file: Input, piece_bytes: int = PIECE_BYTES) -> tuple[list[Piece], list[Damage]]:
    """No pieces means that the file is no archive, or that nothing of it can be read."""
    if not file.info.size:  # as is that of a pipe, which it would block to open
        return [], []
    unpacking = _Unpacking(file.info.size)
    pieces: list[Piece] = []
    volume = Volume(file.info.location, 0, file.info.size)
    for source, syntax in unpacking.archives(volume, file.expected):
        cuts = boundaries(source, syntax, piece_bytes * (1 if source.codec else 4))
        pieces += (Piece(source.volume, syntax, *span) for span in pairwise(cuts))
    return pieces, unpacking.damage


class _Unpacking:
    """Finds the archives that a file is, or that it holds as a zip file."""

    def __init__(self, size: int) -> None:
        self.damage: list[Damage] = []
        self._room = ZIP_INFLATION_LIMIT * size

    def archives(self, volume: Volume, expected: bool, depth: int = 0) -> Iterator[_Archive]:
        source = OpenVolume(volume)
        magic = source.read(volume.start, 4)
        if magic == _ZIP_MAGIC:
            from arcomem.archive.wacz import members

            if depth == NESTING_LIMIT:
                self._lose(volume, f"zip files are nested more than {NESTING_LIMIT} deep")
                return
            if (inside := members(source)) is not None:
                for member in inside:
                    yield from self._member(volume, member, depth + 1)
                return
            message = "the zip file has no readable directory"
            self.damage.append(Damage("truncated", volume.end, message))
        if archive := _as_archive(volume, magic, expected):
            yield archive

    def _member(self, volume: Volume, member: Volume, depth: int) -> Iterator[_Archive]:
        if (size := member.end - member.start) > self._room:
            limit = f"the limit of {ZIP_INFLATION_LIMIT} times the zip file's size"
            self._lose(volume, f"{member.name} inflates past {limit}; unzip it first")
            return
        self._room -= size
        expected, found = named_like_archive(member.name), None
        for found in self.archives(member, expected, depth):
            yield found
        if expected and not found:
            self._lose(volume, f"{member.name} is unreadable")

    def _lose(self, volume: Volume, message: str) -> None:
        self.damage.append(Damage("lost", volume.start, message))


def _as_archive(volume: Volume, magic: bytes, expected: bool) -> _Archive | None:
    compression = None
    if magic.startswith(GZIP_MAGIC):
        compression = "gzip"
    elif magic in (ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC):
        compression = "zstd"
    attempts = [(compression, _syntax_at_start)]
    if expected:  # its first bytes may be damaged
        attempts += [(other, _syntax_further_on) for other in ("gzip", "zstd", None)]
    for compression, find_syntax in attempts:
        source = OpenVolume(volume._replace(compression=compression))
        cursor = Cursor(source, Address(source.first_frame), volume.end, step=2**16)
        if syntax := find_syntax(cursor):
            return source, syntax
    return None


def _syntax_at_start(cursor: Cursor) -> str | None:
    """A file that merely quotes a record, as a README may, is no archive."""
    while not (opening := cursor.peek(2**12)) and cursor.advance():
        pass
    start = _LEAD_IN.match(opening).end()  # type: ignore[union-attr]
    if Warc.start.match(opening, start):
        return "WARC"
    line = Arc.start.match(opening, start)
    if line and (line[1].startswith(b"filedesc:") or opening.startswith(b"HTTP/", line.end())):
        return "ARC"
    return None


def _syntax_further_on(cursor: Cursor) -> str | None:
    opening = cursor.peek(MIB)
    while len(opening) < MIB and cursor.skip(MIB) < MIB and cursor.advance():
        opening += cursor.peek(MIB)
    found = [(syntax.start.search(opening), name) for name, syntax in SYNTAXES.items()]
    return min(((match.start(), name) for match, name in found if match), default=(0, None))[1]
