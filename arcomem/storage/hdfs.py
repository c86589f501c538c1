"""HDFS, where a file or a folder is uploaded beside its place and then renamed into it."""

import errno
import io
import os
import posixpath
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from arcomem.common.errors import UsageError
from arcomem.storage.filesystem import FileInfo, FileSystem, Location
from arcomem.storage.hadoop_site import default_filesystem
from arcomem.storage.webhdfs import HdfsError, RemoteFile, WebHdfs

_BUFFER = 2**16
_TRIES = 20
_ABANDONED_SECONDS = 24 * 3600  # no live writer's upload is this old


def filesystem_for(location: Location) -> "HadoopFileSystem":
    authority = _split(location)[0] or _split(default_filesystem())[0]
    if not authority:
        raise UsageError(
            f"{location} names no host, and no Hadoop is set up to supply one: "
            "put `hadoop` on the PATH, or set HADOOP_CONF_DIR."
        )
    return _filesystem_at(authority)


@cache
def _filesystem_at(authority: str) -> "HadoopFileSystem":
    return HadoopFileSystem(WebHdfs(authority))


def _split(location: Location) -> tuple[str, str]:
    """The authority and the path, in which, unlike in a URL's, no character is special."""
    authority, _, path = location.partition("://")[2].partition("/")
    return authority, posixpath.normpath("/" + path.lstrip("/"))


def _path(location: Location) -> str:
    return _split(location)[1]


class HadoopFileSystem(FileSystem):
    def __init__(self, client: WebHdfs) -> None:
        self._client = client

    def exists(self, location: Location) -> bool:
        return self._kind(_path(location)) is not None

    def open_read(self, location: Location) -> BinaryIO:
        status = self._status(_path(location))
        if status["type"] == "DIRECTORY":
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), location)
        file = RemoteFile(self._client, _path(location), status["length"])
        return io.BufferedReader(file, _BUFFER)

    def walk(self, location: Location) -> list[FileInfo]:
        files = []
        for entry in self._list(_path(location)):
            name = entry["pathSuffix"]  # empty when the location is itself a file
            child = posixpath.join(location, name) if name else location
            if entry["type"] == "DIRECTORY":
                with suppress(FileNotFoundError):  # another writer's stage has gone meanwhile
                    files += self.walk(child)
            else:
                files.append(FileInfo(child, entry["length"], entry["modificationTime"] * 10**6))
        return sorted(files)

    def remove(self, location: Location) -> None:
        self._delete(_path(location))

    def move(self, source: Location, target: Location) -> None:
        if filesystem_for(source) is not self:
            raise UsageError(f"{source} and {target} are on different clusters.")
        self._status(_path(source))
        with self._stage(_path(target)) as stage:
            self._client.call("PUT", stage, "MKDIRS")
            self._replace(_path(target), _path(source), stage)

    @contextmanager
    def staged(self, location: Location) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="arcomem-") as folder:
            local = Path(folder, "new")
            yield local
            with self._stage(_path(location)) as stage:
                upload = posixpath.join(stage, uuid.uuid4().hex)
                try:
                    self._upload(local, upload)
                    self._replace(_path(location), upload, stage)
                except BaseException:
                    self._delete(upload)
                    raise

    @contextmanager
    def fetched(self, location: Location) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="arcomem-") as folder:
            local = Path(folder, posixpath.basename(_path(location)))
            if self._kind(_path(location)) == "DIRECTORY":
                local.mkdir(exist_ok=True)
            for file in self.walk(location):
                copy = local / posixpath.relpath(_path(file.location), _path(location))
                copy.parent.mkdir(parents=True, exist_ok=True)
                remote = RemoteFile(self._client, _path(file.location), file.size)
                with remote, copy.open("wb") as written:
                    shutil.copyfileobj(remote, written, 16 * _BUFFER)
            yield local

    def make_private_folder(self, location: Location) -> None:
        self._client.call("PUT", _path(location), "MKDIRS", permission="700")

    def web_url(self, location: Location) -> str:
        """Where any HTTP client can get the file."""
        return self._client.url(_path(location), "OPEN")

    def _upload(self, local: Path, path: str) -> None:
        if not local.is_dir():
            self._client.upload(local, path)
            return
        self._client.call("PUT", path, "MKDIRS")
        for child in local.iterdir():
            self._upload(child, posixpath.join(path, child.name))

    def _replace(self, target: str, new: str, stage: str) -> None:
        """One rename replaces a file. A folder takes two, between which the old one is kept."""
        displaced = []
        for tries_left in reversed(range(_TRIES)):
            kind = self._kind(target)
            if kind == "DIRECTORY" or (kind and self._kind(new) == "DIRECTORY"):
                displaced.append(posixpath.join(stage, f"old-{uuid.uuid4().hex}"))
                with suppress(FileNotFoundError):
                    self._rename(target, displaced[-1])
            try:
                self._rename(new, target)
                break
            except HdfsError:  # another writer may have put its own there
                if not tries_left:
                    raise
        for old in displaced:
            self._delete(old)

    @contextmanager
    def _stage(self, target: str) -> Iterator[str]:
        """A hidden folder beside the target, which all its writers share and the last removes."""
        parent, name = posixpath.split(target)
        stage = posixpath.join(parent, f".{name}.staging")
        try:
            yield stage
        finally:
            if not self._delete_if_empty(stage):
                with suppress(FileNotFoundError, HdfsError):  # a live writer was quicker
                    self._clear_up(stage, target)

    def _clear_up(self, stage: str, target: str) -> None:
        """Undoes what writers that were killed left half done."""
        for entry in self._list(stage):
            leftover = posixpath.join(stage, entry["pathSuffix"])
            if entry["pathSuffix"].startswith("old-") and self._kind(target) is None:
                self._rename(leftover, target)
            elif entry["modificationTime"] / 1000 < time.time() - _ABANDONED_SECONDS:
                self._delete(leftover)
        self._delete_if_empty(stage)

    def _delete_if_empty(self, path: str) -> bool:
        try:
            self._client.call("DELETE", path, "DELETE", recursive="false")
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:
                raise
            return False
        return True

    def _delete(self, path: str) -> None:
        self._client.call("DELETE", path, "DELETE", recursive="true")

    def _rename(self, source: str, target: str) -> None:
        self._client.call("PUT", source, "RENAME", destination=target, renameoptions="OVERWRITE")

    def _list(self, path: str) -> list[dict[str, Any]]:
        return self._client.call("GET", path, "LISTSTATUS")["FileStatuses"]["FileStatus"]

    def _status(self, path: str) -> dict[str, Any]:
        return self._client.call("GET", path, "GETFILESTATUS")["FileStatus"]

    def _kind(self, path: str) -> str | None:
        with suppress(FileNotFoundError, NotADirectoryError):
            return self._status(path)["type"]
        return None
