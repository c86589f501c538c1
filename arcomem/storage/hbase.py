"""The one way to talk to HBase: a Thrift client that times out, reconnects and resumes scans."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from arcomem.common.errors import ArcomemError, UsageError

if TYPE_CHECKING:
    from happybase import Connection

T = TypeVar("T")
Cells = dict[bytes, bytes]
Row = tuple[bytes, Cells]

DEFAULT_PORT = 9090
CHECK_SECONDS = 5
CALL_SECONDS = 120
# Pauses between attempts. The first is none, as the server drops idle connections; together
# they outlast a restart of the Thrift server.
PAUSES = (0, 0.5, 1, 2, 4, 8, 8, 8, 8, 8, 8)
LASTING_FAULTS = (
    "TableNotFoundException",
    "TableNotEnabledException",
    "NoSuchColumnFamilyException",
    "IllegalArgumentException",
    "AccessDeniedException",
)


class HBaseError(ArcomemError):
    """HBase refused a request or could not be reached."""


@dataclass(frozen=True)
class Address:
    """Where an HBase Thrift server listens."""

    host: str
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read HOST or HOST:PORT, with or without a scheme such as hbase://."""
        with suppress(ValueError):
            parts = urlsplit(text if "://" in text else f"//{text}")
            if parts.hostname:
                return cls(parts.hostname, parts.port or DEFAULT_PORT)
        raise UsageError(f"'{text}' is not an HBase address: expected HOST or HOST:PORT.")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"hbase://{host}:{self.port}"


class HBase:
    """A client that connects on first use. Threads may share it, and it can be pickled."""

    def __init__(self, address: str) -> None:
        self.address = Address.parse(address)
        self._idle: list[Connection] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self.address),)

    def check(self) -> None:
        """Raise within seconds unless the server answers."""
        try:
            connection = self._connect(CHECK_SECONDS)
            try:
                connection.tables()
            finally:
                connection.close()
        except _faults() as fault:
            raise HBaseError(
                f"HBase does not answer at {self.address}: {_describe(fault)}. "
                "Is its Thrift server running there, with the buffered binary transport?"
            ) from fault

    def call(self, action: "Callable[[Connection], T]") -> T:
        """Run an action that is safe to repeat, again on a new connection if one fails."""
        pauses = iter(PAUSES)
        deadline = time.monotonic() + 2 * CALL_SECONDS
        while True:
            try:
                return self._attempt(action)
            except _faults() as fault:
                cause = _describe(fault)
                if _is_lasting(fault):
                    raise HBaseError(f"{self.address} refused a request: {cause}") from fault
                pause = next(pauses, None)
                if pause is None or time.monotonic() > deadline:
                    raise HBaseError(f"HBase at {self.address} went away: {cause}") from fault
                time.sleep(pause)

    def exists(self, table: str) -> bool:
        return table.encode() in self.call(lambda connection: connection.tables())

    def create(self, table: str, families: Sequence[str]) -> None:
        """Create a table that keeps one version of each cell, unless it exists."""
        options = {name: {"max_versions": 1, "block_cache_enabled": True} for name in families}

        def create(connection: "Connection") -> None:
            from Hbase_thrift import AlreadyExists  # a module that importing happybase generates

            with suppress(AlreadyExists):
                connection.create_table(table, options)

        self.call(create)

    def drop(self, table: str) -> None:
        def drop(connection: "Connection") -> None:
            if table.encode() in connection.tables():
                connection.delete_table(table, disable=True)

        self.call(drop)

    def scan(
        self,
        table: str,
        start: bytes = b"",
        stop: bytes | None = None,
        *,
        page: int = 1000,
        **options: Any,
    ) -> Iterator[Row]:
        """The rows from start up to stop; options are happybase's, such as columns and filter.

        Each page is a scan of its own, so no scanner stays open while the caller works: there
        is no lease to expire, and a page that fails is fetched again whole.
        """

        def fetch(connection: "Connection") -> list[Row]:
            rows = connection.table(table).scan(start, stop, batch_size=page, limit=page, **options)
            return list(rows)

        while True:
            rows = self.call(fetch)
            yield from rows
            if len(rows) < page:
                return
            start = rows[-1][0] + b"\0"

    def rows(
        self, table: str, keys: Sequence[bytes], columns: Sequence[bytes] | None = None
    ) -> dict[bytes, Cells]:
        """Those of the rows that exist, by key."""
        return dict(self.call(lambda connection: connection.table(table).rows(keys, columns)))

    def write(
        self,
        table: str,
        puts: Mapping[bytes, Cells],
        deletes: Mapping[bytes, Sequence[bytes] | None] | None = None,
    ) -> None:
        """Send one batch: cells to put, then columns to delete (None for the whole row)."""

        def write(connection: "Connection") -> None:
            with connection.table(table).batch(transaction=True) as batch:
                for key, cells in puts.items():
                    batch.put(key, cells)
                for key, columns in (deletes or {}).items():
                    batch.delete(key, columns)

        self.call(write)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _attempt(self, action: "Callable[[Connection], T]") -> T:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect(CALL_SECONDS)
        try:
            result = action(connection)
        except BaseException:
            # After a time-out, this connection would answer the next call with this one's reply.
            with suppress(*_faults()):
                connection.close()
            raise
        self._idle.append(connection)
        return result

    def _connect(self, seconds: float) -> "Connection":
        from happybase import Connection

        return Connection(self.address.host, self.address.port, timeout=int(seconds * 1000))


def _faults() -> tuple[type[Exception], ...]:
    from thriftpy2.thrift import TException

    return OSError, TException


def _message(fault: Exception) -> str:
    message = getattr(fault, "message", None) or str(fault) or type(fault).__name__
    return message.decode(errors="replace") if isinstance(message, bytes) else message


def _describe(fault: Exception) -> str:
    """The first line alone: the server appends a Java stack trace."""
    return _message(fault).partition("\n")[0]


def _is_lasting(fault: Exception) -> bool:
    refused = type(fault).__name__ == "IllegalArgument"
    return refused or any(name in _message(fault) for name in LASTING_FAULTS)
