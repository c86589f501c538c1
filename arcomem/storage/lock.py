"""Locks between processes, which the system releases when their holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arcomem.common.errors import ArcomemError


@contextmanager
def locked(path: Path, what: str, wait: bool = False) -> Iterator[None]:
    """Holds the lock file `path`. Unless told to wait, fails if another process has `what`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise ArcomemError(f"{what} is in use by another run; try again later.") from None
        yield


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def locked_folder(folder: Path) -> Iterator[Path]:
    """Makes a folder and waits for the sole use of it. Its holder may remove it."""
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            still_there = False
            with suppress(FileNotFoundError):
                still_there = os.path.samestat(os.fstat(descriptor), folder.stat())
            if still_there:
                yield folder
                return
        finally:
            os.close(descriptor)
