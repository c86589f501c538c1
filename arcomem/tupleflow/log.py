"""Sends all that a task's process prints, its libraries and children included, to one file."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arcomem import storage

_STDOUT, _STDERR = 1, 2


@contextmanager
def logging_to(location: storage.Location) -> Iterator[None]:
    """A local log is written in place, so that it can be followed and outlives a crash."""
    if not storage.is_remote(location):
        Path(location).parent.mkdir(parents=True, exist_ok=True)
        with open(location, "ab") as file, _redirected(file):
            yield
        return
    with tempfile.NamedTemporaryFile() as held:
        try:
            with _redirected(held):
                yield
        finally:
            if os.path.getsize(held.name):
                with storage.staged_file(location) as path:
                    shutil.copyfile(held.name, path)


@contextmanager
def _redirected(file: IO[bytes]) -> Iterator[None]:
    saved = {number: os.dup(number) for number in (_STDOUT, _STDERR)}
    try:
        _point(dict.fromkeys(saved, file.fileno()))
        yield
    finally:
        _point(saved)
        for descriptor in saved.values():
            os.close(descriptor)


def _point(targets: dict[int, int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for number, target in targets.items():
        os.dup2(target, number)
