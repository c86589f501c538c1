"""Generations: whole, unchanging states of the store, of which the newest is the current one."""

import fcntl
import os
import shutil
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from arcomem.common.errors import DamagedError
from arcomem.storage.manifest import MANIFEST, Format, read_manifest, verify
from arcomem.triples.embedded.index import open_index

FORMAT = Format("triple store", 1)


class Generation:
    """A generation in use. No writer removes its folder while this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = folder / "index"
        descriptor = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)

    @cached_property
    def owners(self) -> dict[str, list[str]]:
        """The names of each owner's parts."""
        return self._manifest()["owners"]

    @cached_property
    def graph(self) -> ox.Store:
        self._manifest()
        return open_index(self.index)

    def parts(self, *owners: str) -> list[Path]:
        """The parts of these owners, or of all."""
        names = {name for owner in owners or self.owners for name in self.owners[owner]}
        return [self.folder / "parts" / name for name in sorted(names)]

    def verify(self) -> int:
        self._manifest()
        return verify(self.folder)

    def _manifest(self) -> dict[str, Any]:
        """Raises unless the generation is in a format that this version reads."""
        if not (self.folder / MANIFEST).exists():
            raise DamagedError(f"{self.folder / MANIFEST} is missing.")
        return read_manifest(self.folder, FORMAT)


def current(store: Path, known: Generation | None) -> Generation | None:
    """The newest generation, which is `known` again if nothing was written since."""
    while folders := _folders(store):
        if known and known.folder == folders[-1]:
            return known
        # Between the listing and the lock, a writer may have replaced it and removed it.
        with suppress(FileNotFoundError):
            known = Generation(folders[-1])
    return None


def next_folder(store: Path) -> Path:
    number = max((int(folder.name) for folder in _folders(store)), default=0)
    return store / f"{number + 1:08d}"


def remove_unused(store: Path) -> None:
    for folder in _folders(store)[:-1]:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
        finally:
            os.close(descriptor)


def flush_to_disk(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _folders(store: Path) -> list[Path]:
    try:
        return [store / name for name in sorted(os.listdir(store)) if name.isdecimal()]
    except FileNotFoundError:
        return []
