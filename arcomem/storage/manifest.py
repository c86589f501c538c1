"""The file that gives a stored folder its format, its version and its checksums."""

import json
import os
from collections.abc import Iterator
from hashlib import file_digest
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage.files import Place, join, read_bytes

MANIFEST = "_manifest.json"  # Hadoop passes over names that begin with an underscore


class Format(NamedTuple):
    name: str
    version: int


def write_manifest(folder: Path, format: Format, /, **data: Any) -> None:
    """Seals a folder. A subfolder with a manifest of its own answers for its own files."""
    files = {
        path.relative_to(folder).as_posix(): [path.stat().st_size, checksum(path)]
        for path in _covered_files(folder)
    }
    content = {"format": format.name, "version": format.version, "data": data, "files": files}
    body = json.dumps(content).encode()
    (folder / MANIFEST).write_bytes(_seal(body) + body[1:])


def reseal(folder: Path) -> None:
    """Extends a folder's manifest to files that were added since."""
    content = _content(folder)
    (folder / MANIFEST).unlink()  # it may be a hard link, which other folders share
    write_manifest(folder, Format(content["format"], content["version"]), **content["data"])


def read_manifest(folder: Place, format: Format, /) -> dict[str, Any]:
    """The data that was stored with the folder."""
    try:
        content = _content(folder)
    except (FileNotFoundError, NotADirectoryError):
        raise ArcomemError(f"there is no {format.name} at {folder}.") from None
    if content["format"] != format.name:
        raise ArcomemError(f"there is no {format.name} at {folder} (found: {content['format']}).")
    if content["version"] > format.version:
        raise ArcomemError(
            f"{folder} has version {content['version']} of the {format.name} format, and this "
            f"arcomem reads up to version {format.version}; upgrade arcomem."
        )
    return content["data"]


def format_of(folder: Place) -> str | None:
    """The name of the folder's format, if it has a manifest."""
    try:
        return _content(folder)["format"]
    except (FileNotFoundError, NotADirectoryError):
        return None


def verify(folder: Path) -> int:
    """Checks every file against its checksum, and returns how many there are."""
    faults: list[str] = []
    checked = 1
    for name, (size, expected) in _content(folder)["files"].items():
        path = folder / name
        if not path.is_file():
            faults.append(f"{path} is missing.")
        elif (found := path.stat().st_size) != size:
            faults.append(f"{path} is damaged: it has {found} bytes instead of {size}.")
        elif checksum(path) != expected:
            faults.append(f"{path} is damaged: its checksum is wrong.")
        else:
            try:
                checked += verify(path.parent) if path.name == MANIFEST else 1
            except DamagedError as error:
                faults.append(str(error))
    if faults:
        raise DamagedError("\n".join(faults))
    return checked


def checksum(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return file_digest(file, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]


def _seal(body: bytes) -> bytes:
    """The manifest's first member, which is the checksum of all the others."""
    return b'{"checksum": "%s", ' % xxhash.xxh3_64_hexdigest(body).encode()


def _content(folder: Place) -> dict[str, Any]:
    location = join(folder, MANIFEST)
    stored, length = read_bytes(location), len(_seal(b""))
    if stored[:length] != _seal(b"{" + stored[length:]):
        raise DamagedError(f"{location} is damaged: its checksum is wrong.")
    return json.loads(stored)


def _covered_files(folder: Path) -> Iterator[Path]:
    for path in (folder / name for name in sorted(os.listdir(folder)) if name != MANIFEST):
        if not path.is_dir():
            yield path
        elif (path / MANIFEST).exists():
            yield path / MANIFEST
        else:
            yield from _covered_files(path)
