"""Catalogues as folders of immutable files, each named by its checksum."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from time import gmtime
from typing import IO, NamedTuple

import xxhash
from isal import isal_zlib

from arcomem import storage
from arcomem.archive.account import Account
from arcomem.archive.bodies import Bodies, damaged_catalogue
from arcomem.archive.capture import Capture
from arcomem.archive.compression import Gzip
from arcomem.archive.cursor import Address, read_at
from arcomem.archive.entries import Entry
from arcomem.archive.limits import MIB
from arcomem.archive.reading import Found, scan
from arcomem.archive.resource import Resource
from arcomem.archive.survey import Piece
from arcomem.archive.volume import OpenVolume, Volume
from arcomem.storage import Location

_PART_BYTES = 64 * MIB  # of bodies
_PART_RECORDS = 20_000
_GZIP = 31


class Part(NamedTuple):
    """A run of entries, in a gzipped file of two JSON lines: the ids' hashes, and the entries."""

    name: str
    records: int
    size: int  # of the bodies
    revisits: int
    unresolved: int
    tallies: dict[str, dict[str, int]]
    copies: str | None = None  # the file with its records that can't be reached in the archive

    def keys(self, folder: Location) -> list[int]:
        opening = Gzip().inflater().decompress(self._stored(folder), 22 * self.records + 3)
        return json.loads(opening.partition(b"\n")[0])  # which has 20 digits a key at most

    def entries(self, folder: Location) -> list[Entry]:
        return entries_in(self._stored(folder))

    def resources(
        self, folder: Location, wanted: Callable[[Capture], bool] | None = None
    ) -> Iterator[Resource]:
        """No body is read until it is asked for."""
        return filter(wanted, map(Bodies(folder).resource, self.entries(folder)))

    def _stored(self, folder: Location) -> bytes:
        location = storage.join(folder, self.name)
        try:
            stored = storage.read_bytes(location)
        except FileNotFoundError:
            raise damaged_catalogue(location) from None
        if not self.name.startswith(xxhash.xxh3_64_hexdigest(stored)):
            raise damaged_catalogue(location)
        return stored


def entries_in(stored: bytes) -> list[Entry]:
    line = isal_zlib.decompress(stored, _GZIP).partition(b"\n")[2]
    return list(map(Entry.from_json, json.loads(line)))


def write_part(folder: Location, entries: list[Entry], copies: str | None) -> Part:
    keys = [xxhash.xxh3_64_intdigest(entry.id.encode()) for entry in entries]
    lines = f"{json.dumps(keys)}\n{json.dumps(entries, check_circular=False)}"
    stored = isal_zlib.compress(lines.encode(), 1, _GZIP)
    name = f"{xxhash.xxh3_64_hexdigest(stored)}.entries"
    with storage.staged_file(storage.join(folder, name)) as path:
        path.write_bytes(stored)
    months = Counter(gmtime(entry.timestamp)[:2] for entry in entries)
    tallies = {
        "type": dict(Counter(entry.detected_mimetype for entry in entries)),
        "status": dict(Counter(str(entry.status) for entry in entries)),
        "month": {f"{year:04}-{month:02}": number for (year, month), number in months.items()},
    }
    revisits = [entry for entry in entries if entry.reference]
    unresolved = sum(not entry.place for entry in revisits)
    size = sum(entry.size for entry in entries)
    return Part(name, len(entries), size, len(revisits), unresolved, tallies, copies)


class Cataloguing:
    """Catalogues a piece as it is iterated, so that its bodies can be used in the same pass.

    When the iteration has ended, `parts` and `account` are complete.
    """

    def __init__(self, piece: Piece, folder: Location) -> None:
        self._piece, self._folder = piece, folder
        self.parts: list[Part] = []
        self.account = Account(piece.volume.file)

    def __iter__(self) -> Iterator[Found]:
        with ExitStack() as stack:
            entries: list[Entry] = []
            copies, size = None, 0
            for found in scan(self._piece, self.account):
                yield found
                entry = found.entry
                if entry.place and not found.seekable:
                    copies = copies or _Copies(stack.enter_context(tempfile.TemporaryFile()))
                    entry = copies.add(found)
                entries.append(entry)
                if (size := size + entry.size) >= _PART_BYTES or len(entries) == _PART_RECORDS:
                    self._write(entries, copies)
                    stack.close()
                    entries, copies, size = [], None, 0
            if entries:
                self._write(entries, copies)

    def _write(self, entries: list[Entry], copies: "_Copies | None") -> None:
        name = None
        if copies:
            volume = copies.store(self._folder)
            entries = [_relocated(entry, volume) for entry in entries]
            name = volume.file
        self.parts.append(write_part(self._folder, entries, name))


def catalogue(piece: Piece, folder: Location) -> tuple[list[Part], Account]:
    cataloguing = Cataloguing(piece, folder)
    for _ in cataloguing:
        pass
    return cataloguing.parts, cataloguing.account


_UNNAMED = Volume("", 0, 0)  # a file of copies, until it is complete and has a checksum


class _Copies:
    """Blocks as gzip members of their own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._checksum = file, xxhash.xxh3_64()

    def add(self, found: Found) -> Entry:
        place, offset = found.entry.place, self._file.tell()
        assert place
        pieces: Iterator[bytes | memoryview] = iter([found.block or b""])
        if found.block is None:
            address = Address(place.offset, place.skip)
            pieces = read_at(OpenVolume(place.volume), address, place.length)
        deflater = isal_zlib.compressobj(1, wbits=_GZIP)
        for piece in pieces:
            self._append(deflater.compress(piece))
        self._append(deflater.flush())
        return found.entry._replace(place=place._replace(volume=_UNNAMED, offset=offset, skip=0))

    def store(self, folder: Location) -> Volume:
        volume = Volume(f"{self._checksum.hexdigest()}.copies", 0, self._file.tell(), "gzip")
        self._file.seek(0)
        with (
            storage.staged_file(storage.join(folder, volume.file)) as path,
            path.open("wb") as file,
        ):
            shutil.copyfileobj(self._file, file, MIB)
        return volume

    def _append(self, data: bytes) -> None:
        self._file.write(data)
        self._checksum.update(data)


def _relocated(entry: Entry, volume: Volume) -> Entry:
    if entry.place and entry.place.volume is _UNNAMED:
        return entry._replace(place=entry.place._replace(volume=volume))
    return entry
