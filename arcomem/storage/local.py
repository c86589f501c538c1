"""The local file system, where a file or a folder is replaced by one rename."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from arcomem.storage.filesystem import FileInfo, FileSystem, Location
from arcomem.storage.lock import locked_folder

_AT_CURRENT_FOLDER, _EXCHANGE = -100, 2


class LocalFileSystem(FileSystem):
    def exists(self, location: Location) -> bool:
        return os.path.exists(location)

    def open_read(self, location: Location) -> BinaryIO:
        return open(location, "rb")

    def walk(self, location: Location) -> list[FileInfo]:
        def refuse(error: OSError) -> None:
            raise error

        paths = [location]
        if os.path.isdir(location):
            listing = os.walk(location, onerror=refuse, followlinks=True)
            paths = [os.path.join(folder, name) for folder, _, names in listing for name in names]
        stats = ((path, os.stat(path)) for path in sorted(paths))
        return [FileInfo(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats]

    def remove(self, location: Location) -> None:
        path = Path(location)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def move(self, source: Location, target: Location) -> None:
        with self.staged(target) as path:
            shutil.move(source, path)

    def fetched(self, location: Location) -> AbstractContextManager[Path]:
        os.stat(location)
        return nullcontext(Path(location))

    @contextmanager
    def staged(self, location: Location) -> Iterator[Path]:
        target = Path(location).resolve()
        # A fixed name makes writers of one target take turns, and lets each clear up after a
        # predecessor that was killed.
        with locked_folder(target.with_name(f".{target.name}.staging")) as stage:
            new, old = stage / "new", stage / "old"
            _restore(old, target)
            for leftover in stage.iterdir():
                self.remove(str(leftover))
            try:
                yield new
                self._replace(target, new, old)
            finally:
                _restore(old, target)
                for leftover in stage.iterdir():
                    self.remove(str(leftover))
                stage.rmdir()

    def _replace(self, target: Path, new: Path, old: Path) -> None:
        if not target.exists():
            new.rename(target)
            return
        for file in self.walk(str(new)):  # or a power cut could cost both versions
            with open(file.location, "rb") as written:
                os.fsync(written.fileno())
        if new.is_file() and target.is_file():
            new.replace(target)
        elif not _exchange(new, target):
            target.rename(old)
            new.rename(target)


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """Gives a finished file or folder a second place, at no cost where hard links work."""
    if os.path.isdir(source):
        shutil.copytree(source, target, copy_function=link_or_copy, dirs_exist_ok=True)
        return
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _restore(old: Path, target: Path) -> None:
    """Undoes a replacement that stopped between its two renames."""
    if old.exists() and not target.exists():
        old.rename(target)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two paths in one step, which `os.rename` can't do for folders. False if unsupported."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = libc.renamex_np(bytes(one), bytes(other), _EXCHANGE)
    elif hasattr(libc, "renameat2"):
        here = _AT_CURRENT_FOLDER
        failed = libc.renameat2(here, bytes(one), here, bytes(other), _EXCHANGE)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(other))
    return not failed
