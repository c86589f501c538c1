"""Packs this Python's libraries and the users' code, for nodes that have only an interpreter."""

import os
import site
import sys
import sysconfig
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from arcomem import storage
from arcomem.common.code import own_import_path
from arcomem.common.fingerprint import fingerprint
from arcomem.storage import Location

_NOT_FOR_TASKS = ("pip", "py4j", "pyspark")


def ship_libraries(store: Location) -> list[Location]:
    """An archive for each folder on the import path, other than the standard library's."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    standard = (sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"))
    archives = []
    for entry in dict.fromkeys(own_import_path()):
        if entry in installed and os.path.isdir(entry):
            archives.append(_ship_installed(Path(entry), store))
        elif os.path.isdir(entry) and not entry.startswith(standard):
            archives.append(ship_code(Path(entry), store))
    return archives


def ship_code(folder: Path, store: Location) -> Location:
    """A folder's modules and packages, with the files that they name, but not its crawls."""
    modules = sorted(folder.glob("*.py"))
    source = b"".join(module.read_bytes() for module in modules)

    def is_needed(path: Path) -> bool:
        if path.is_dir():
            return path.name.isidentifier() and any(path.glob("*.py"))
        quoted = (os.fsencode(f"{quote}{path.name}{quote}") for quote in "'\"")
        return path.is_file() and (path in modules or any(name in source for name in quoted))

    members = sorted(filter(is_needed, folder.iterdir()))
    stamps = [_stamp(file, folder) for member in members for file in _sources(member)]
    return _ship(members, fingerprint(sys.version_info[:2], stamps), store)


def _ship_installed(folder: Path, store: Location) -> Location:
    """Installers leave a new `dist-info` for every change, so no deeper look is needed."""
    members = sorted(p for p in folder.iterdir() if p.name.split("-")[0] not in _NOT_FOR_TASKS)
    stamps = [_stamp(path, folder) for path in members if path.suffix]
    names = [path.name for path in members if path.name != "__pycache__"]
    return _ship(members, fingerprint(str(folder.resolve()), names, stamps), store)


def _ship(members: Sequence[Path], name: str, store: Location) -> Location:
    """Compiled files go too, with exact times, so that like nodes need not compile kernels."""
    archive = storage.join(store, f"{name}.tar")
    if not storage.exists(archive):
        with storage.staged_file(archive) as path, tarfile.open(path, "w", dereference=True) as tar:
            for member in members:
                tar.add(member, member.name)
    return archive


def _sources(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.name != "__pycache__":
        for child in sorted(path.iterdir()):
            yield from _sources(child)


def _stamp(path: Path, folder: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path.relative_to(folder)), status.st_size, status.st_mtime_ns
