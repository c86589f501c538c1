"""Reads the bodies that a catalogue points to, and checks that they are what it describes."""

from collections.abc import Iterator
from functools import partial

import xxhash

from arcomem import storage
from arcomem.archive.cursor import Address, read_at
from arcomem.archive.entries import Entry, Place
from arcomem.archive.limits import MIB, UnreadableBody
from arcomem.archive.resource import Body, Resource
from arcomem.archive.volume import OpenVolume
from arcomem.common.errors import DamagedError
from arcomem.storage import Location

_READ_WHOLE = 16 * MIB
_OPEN_FILES = 8


def moved(file: str) -> DamagedError:
    return DamagedError(
        f"{file} was ingested, but is no longer there. Put it back, or run `arcomem ingest` on "
        "its new place."
    )


def changed(file: str) -> DamagedError:
    return DamagedError(
        f"{file} has changed since it was ingested. Restore it, or run `arcomem ingest` on it "
        "again."
    )


def no_original() -> Body:
    raise UnreadableBody("the revisit's original is in none of the archives")


def body_in(block: bytes, place: Place) -> Body:
    head, start = _head(block, place)
    return Body(head, lambda: [block[start:]])


class Bodies:
    """`folder` holds the copies of records that couldn't be reached in their archives."""

    def __init__(self, folder: Location) -> None:
        self._folder = folder
        self._open: dict[tuple[str, int], OpenVolume] = {}

    def resource(self, entry: Entry) -> Resource:
        load = partial(self.read, entry.place) if entry.place else no_original
        return Resource(entry.capture(), load, entry.reference.head if entry.reference else "")

    def read(self, place: Place) -> Body:
        if place.length <= _READ_WHOLE:
            return body_in(b"".join(self._block(place)), place)
        head, start = _head(b"".join(self._pieces(place, MIB)), place)

        def payload() -> Iterator[bytes]:
            passed = 0
            for piece in self._block(place):
                yield bytes(piece[max(0, start - passed) :])
                passed += len(piece)

        return Body(head, payload)

    def _block(self, place: Place) -> Iterator[memoryview]:
        checksum = xxhash.xxh3_64()
        for piece in self._pieces(place, place.length):
            checksum.update(piece)
            yield piece
        if checksum.intdigest() != place.checksum:
            if _is_copy(place):
                raise damaged_catalogue(self._location(place))
            raise changed(place.volume.file)

    def _pieces(self, place: Place, size: int) -> Iterator[memoryview]:
        key = place.volume[:2]
        if key not in self._open:
            if len(self._open) == _OPEN_FILES:
                self._open.clear()
            try:
                self._open[key] = OpenVolume(place.volume._replace(file=self._location(place)))
            except FileNotFoundError:
                fault = damaged_catalogue if _is_copy(place) else moved
                raise fault(self._location(place)) from None
        return read_at(self._open[key], Address(place.offset, place.skip), size)

    def _location(self, place: Place) -> Location:
        file = place.volume.file
        return storage.join(self._folder, file) if _is_copy(place) else file


def damaged_catalogue(file: str) -> DamagedError:
    return DamagedError(
        f"{file} is damaged or missing. Remove the table's folder, and ingest its archives again."
    )


def _is_copy(place: Place) -> bool:
    """A copy has a bare name, so that a workspace can be moved."""
    return "/" not in place.volume.file


def _head(block: bytes, place: Place) -> tuple[str, int]:
    if isinstance(place.head, str):
        return place.head, 0
    start, end = place.head
    return block[start:end].decode("latin-1"), end
