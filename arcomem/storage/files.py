"""The file operations, each sent to the file system that its location names."""

import posixpath
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from arcomem.storage.filesystem import FileInfo, FileSystem, Location
from arcomem.storage.local import LocalFileSystem

Place = Location | Path


def is_remote(place: Place) -> bool:
    return str(place).startswith("hdfs://")


def join(place: Place, *names: str) -> Location:
    return posixpath.join(place, *names)


def exists(place: Place) -> bool:
    return _filesystem(place).exists(str(place))


def open_read(place: Place) -> BinaryIO:
    return _filesystem(place).open_read(str(place))


def read_bytes(place: Place) -> bytes:
    with open_read(place) as file:
        return file.read()


def walk(place: Place) -> list[FileInfo]:
    return _filesystem(place).walk(str(place))


def remove(place: Place) -> None:
    _filesystem(place).remove(str(place))


def move(source: Place, target: Place) -> None:
    """Replaces `target` in one step, within a file system or between two."""
    if is_remote(source) == is_remote(target):
        _filesystem(target).move(str(source), str(target))
        return
    with fetched(source) as copy, staged_file(target) as path:
        LocalFileSystem().move(str(copy), str(path))
    remove(source)


def fetched(place: Place) -> AbstractContextManager[Path]:
    return _filesystem(place).fetched(str(place))


def staged_file(place: Place) -> AbstractContextManager[Path]:
    """A local path to write, which replaces `place` when the block succeeds."""
    return _filesystem(place).staged(str(place))


@contextmanager
def staging(place: Place) -> Iterator[Path]:
    """A local folder to fill, which replaces `place` when the block succeeds."""
    with staged_file(place) as folder:
        folder.mkdir()
        yield folder


def _filesystem(place: Place) -> FileSystem:
    if is_remote(place):
        from arcomem.storage.hdfs import filesystem_for

        return filesystem_for(str(place))
    return LocalFileSystem()
