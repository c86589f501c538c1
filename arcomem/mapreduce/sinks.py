"""Where a task's pairs go: to a part file, to a table's rows, or to the module's own writer."""

import pickle
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from arcomem.common.errors import ArcomemError
from arcomem.process import MapReduceProcess, Pair
from arcomem.process.pairs import to_json

_SPOOL_BYTES = 32 * 2**20


class Sink(ABC):
    """Takes a record's pairs in two steps, so that a record which fails leaves none."""

    @abstractmethod
    def encode(self, pairs: Iterable[Pair]) -> list[Any]:
        """Copies the pairs, which the module may go on to change."""

    @abstractmethod
    def add(self, encoded: list[Any]) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Called once, unless the task fails."""


class NoOutput(Sink):
    def encode(self, pairs: Iterable[Pair]) -> list[Any]:
        return list(pairs)

    def add(self, encoded: list[Any]) -> None:
        if encoded:
            raise ArcomemError("The module yields pairs, but its process has no <output> for them.")


class PartFile(Sink):
    def __init__(self, part: Path, cleanup: ExitStack) -> None:
        self._file = cleanup.enter_context(part.open("wb", buffering=2**18))

    def encode(self, pairs: Iterable[Pair]) -> list[bytes]:
        return [b"%b\t%b\n" % (to_json(key), to_json(value)) for key, value in pairs]

    def add(self, encoded: list[bytes]) -> None:
        self._file.writelines(encoded)

    def finish(self) -> None:
        self._file.close()


class OwnFormat(Sink):
    """Holds the pairs, on disk if they are many, until the module's `write` takes them."""

    def __init__(self, part: Path, process: MapReduceProcess, cleanup: ExitStack) -> None:
        self._part, self._process = part, process
        spool = tempfile.SpooledTemporaryFile(_SPOOL_BYTES, dir=str(part.parent))  # noqa: SIM115
        self._spool = cleanup.enter_context(spool)

    def encode(self, pairs: Iterable[Pair]) -> list[bytes]:
        return [pickle.dumps((key, value), pickle.HIGHEST_PROTOCOL) for key, value in pairs]

    def add(self, encoded: list[bytes]) -> None:
        self._spool.writelines(encoded)

    def finish(self) -> None:
        self._process.write(self._pairs(), self._part)

    def _pairs(self) -> Iterator[Pair]:
        end = self._spool.tell()
        self._spool.seek(0)
        while self._spool.tell() < end:
            yield pickle.load(self._spool)


class TableRows(Sink):
    def __init__(self, part: Path, cleanup: ExitStack) -> None:
        from arcomem.tables import RowWriter

        self._closing = cleanup.enter_context(ExitStack())
        self._rows = self._closing.enter_context(RowWriter(part))

    def encode(self, pairs: Iterable[Pair]) -> list[Any]:
        from arcomem.tables import encode_row

        return [encode_row(key, columns) for key, columns in pairs]

    def add(self, encoded: list[tuple[str, Mapping[str, bytes]]]) -> None:
        for row in encoded:
            self._rows.add(*row)

    def finish(self) -> None:
        self._closing.close()
