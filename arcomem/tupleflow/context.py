"""What the steps of one running instance share."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from arcomem import storage
from arcomem.common.fingerprint import fingerprint


@dataclass
class Context:
    instance: int  # from 0
    instance_count: int
    memory: int  # the bytes that the instance may use
    scratch: Path  # a local folder, removed when the instance ends
    folder: Path  # a local folder for files that later stages read
    location: storage.Location  # where they find `folder`, once the instance has succeeded
    sorters: int = 0  # the steps that share half of the memory, once all are set up
    counters: Counter[str] = field(default_factory=Counter)
    stamps: dict[str, str | None] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    exits: ExitStack = field(default_factory=ExitStack)

    def reads(self, location: storage.Location) -> None:
        if location not in self.stamps:
            self.stamps[location] = stamp(location)


def stamp(location: storage.Location) -> str | None:
    """Changes with the name, size or time of any file at the location. None if it is missing."""
    try:
        return fingerprint(storage.walk(location))
    except (FileNotFoundError, NotADirectoryError):
        return None
