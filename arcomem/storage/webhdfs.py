"""The WebHDFS protocol, which reaches HDFS without starting a JVM."""

import errno
import getpass
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import requests
import urllib3

from arcomem.common.errors import ArcomemError
from arcomem.storage.hadoop_site import namenode_urls

_CONNECT_SECONDS, _FIRST_REPLY_SECONDS, _REPLY_SECONDS = 4, 10, 300
_LONGEST_SKIP = 2**20  # bytes that cost less to read than a new request does
_ERRNO = {
    "FileNotFoundException": errno.ENOENT,
    "AccessControlException": errno.EACCES,
    "ParentNotDirectoryException": errno.ENOTDIR,
    "PathIsNotEmptyDirectoryException": errno.ENOTEMPTY,
    "DSQuotaExceededException": errno.EDQUOT,
    "NSQuotaExceededException": errno.EDQUOT,
}


class HdfsError(ArcomemError):
    """HDFS could not be reached, or refused a request for a reason that has no `OSError`."""


def hadoop_user() -> str:
    return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()


def cluster_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # a proxy is for the web, not for the cluster
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    return session


class WebHdfs:
    def __init__(self, authority: str) -> None:
        self.root = f"hdfs://{authority}"
        self._namenodes = namenode_urls(authority)  # the one that answered last comes first
        self._reply_seconds = _FIRST_REPLY_SECONDS
        self._session = cluster_session()

    def url(self, path: str, operation: str, **parameters: object) -> str:
        query = urlencode({"op": operation, "user.name": hadoop_user(), **parameters})
        return f"{self._namenodes[0]}/webhdfs/v1{quote(path)}?{query}"

    def call(self, method: str, path: str, operation: str, **parameters: object) -> Any:
        """Asks the active name node, and returns its JSON reply."""
        causes = []
        for namenode in list(self._namenodes):
            self._namenodes.sort(key=namenode.__ne__)
            try:
                reply = self._send(method, self.url(path, operation, **parameters), path)
            except (requests.RequestException, _Standby) as fault:
                causes.append(f"{namenode} ({_cause(fault)})")
            else:
                self._reply_seconds = _REPLY_SECONDS
                return reply.json() if reply.content else None
        raise HdfsError(f"HDFS does not answer for {self.root}: tried {', '.join(causes)}.")

    def upload(self, file: Path, path: str) -> None:
        datanode = self.call("PUT", path, "CREATE", noredirect="true")["Location"]
        with file.open("rb") as content, self.transfer(path):
            self._send("PUT", datanode, path, data=content if file.stat().st_size else b"")

    def download(self, path: str, offset: int) -> urllib3.BaseHTTPResponse:
        datanode = self.call("GET", path, "OPEN", offset=offset, noredirect="true")["Location"]
        return self._send("GET", datanode, path, stream=True).raw

    @contextmanager
    def transfer(self, path: str) -> Iterator[None]:
        try:
            yield
        except (requests.RequestException, urllib3.exceptions.HTTPError) as fault:
            raise HdfsError(f"{self.root}{path}: a data node failed ({_cause(fault)}).") from fault

    def _send(self, method: str, url: str, path: str, **options: Any) -> requests.Response:
        timeout = (_CONNECT_SECONDS, self._reply_seconds)
        reply = self._session.request(method, url, timeout=timeout, **options)
        if reply.ok:
            return reply
        if "json" not in reply.headers.get("Content-Type", ""):
            reply.raise_for_status()
        refusal = reply.json()["RemoteException"]
        if refusal["exception"] == "StandbyException":
            raise _Standby("on standby")
        if code := _ERRNO.get(refusal["exception"]):
            raise OSError(code, os.strerror(code), self.root + path)
        message = refusal["message"].partition("\n")[0]
        raise HdfsError(f"{self.root}{path}: {message}")


class RemoteFile(io.RawIOBase):
    """A file on HDFS, streamed by one request for as long as it is read forwards."""

    def __init__(self, client: WebHdfs, path: str, size: int) -> None:
        self._client, self._path, self._size = client, path, size
        self._position = self._streamed = 0
        self._stream: urllib3.BaseHTTPResponse | None = None
        self.name = client.root + path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readall(self) -> bytes:
        return self._read(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._drop_stream()
        super().close()

    def _read(self, limit: int) -> bytes:
        count = min(limit, self._size - self._position)
        if count <= 0:
            return b""
        try:
            return self._read_exactly(count)
        except HdfsError:  # a data node drops a reader that pauses for long
            self._drop_stream()
            return self._read_exactly(count)

    def _read_exactly(self, count: int) -> bytes:
        gap = self._position - self._streamed
        with self._client.transfer(self._path):
            if self._stream is None or not 0 <= gap <= _LONGEST_SKIP:
                self._drop_stream()
                self._stream, gap = self._client.download(self._path, self._position), 0
            data = self._stream.read(gap + count)[gap:]
        if len(data) < count:
            raise HdfsError(f"{self.name} ended before its {self._size} bytes.")
        self._position = self._streamed = self._position + count
        return data

    def _drop_stream(self) -> None:
        if self._stream is not None:
            self._stream.close()
            self._stream = None


class _Standby(Exception):
    pass


def _cause(fault: BaseException) -> str:
    """The innermost of the exceptions that the HTTP libraries wrap in one another."""
    while fault.__context__ is not None:
        fault = fault.__context__
    return getattr(fault, "strerror", None) or str(fault)
