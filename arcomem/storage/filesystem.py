"""What a place that holds files must offer."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, NamedTuple

Location = str  # a local path or an hdfs:// URL


class FileInfo(NamedTuple):
    location: Location
    size: int
    modified: int  # nanoseconds since the epoch


class FileSystem(ABC):
    """Reading or moving a missing location raises `FileNotFoundError`."""

    @abstractmethod
    def exists(self, location: Location) -> bool: ...

    @abstractmethod
    def open_read(self, location: Location) -> BinaryIO:
        """A seekable stream."""

    @abstractmethod
    def walk(self, location: Location) -> list[FileInfo]:
        """The file itself, or all the files below a folder, sorted by location."""

    @abstractmethod
    def remove(self, location: Location) -> None:
        """Removes a file or a folder, if it is there."""

    @abstractmethod
    def move(self, source: Location, target: Location) -> None:
        """Puts a file or a folder in the place of `target`, making missing parents."""

    @abstractmethod
    def staged(self, location: Location) -> AbstractContextManager[Path]:
        """An unused local path. What is made there replaces `location` if the block succeeds."""

    @abstractmethod
    def fetched(self, location: Location) -> AbstractContextManager[Path]:
        """The file or folder at a local path, to be read within the block."""
