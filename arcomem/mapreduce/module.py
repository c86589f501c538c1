"""A configured module as it travels to a task, and as it runs there."""

import reprlib
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arcomem import storage
from arcomem.archive import UnreadableBody
from arcomem.common.errors import ArcomemError
from arcomem.engines import JvmArgs, watch
from arcomem.engines.base import describe_failure, is_foreseen
from arcomem.mapreduce.report import KEPT_FAILURES, OUTPUT, TRIPLES, Report
from arcomem.mapreduce.sinks import NoOutput, OwnFormat, PartFile, Sink, TableRows
from arcomem.mapreduce.sources import Filter
from arcomem.process import Pair, Process
from arcomem.process.context import Context, Launch
from arcomem.triples import Reader, TripleStore, TripleStoreConnector
from arcomem.triples.store import Answer

UNREADABLE = "unreadable bodies"
_PRODUCT = str(Path(__file__).parent.parent)


class Shipped(NamedTuple):
    """A file option's value, on its way to a task that may be on another machine."""

    location: storage.Location


@dataclass(frozen=True)
class Module:
    id: str
    owner: str
    load: Callable[[], type[Process]]
    config: Mapping[str, Any]
    reader: Reader
    output: Literal["folder", "table", None] = None
    wanted: Filter = None
    dependencies: Mapping[str, storage.Location] = field(default_factory=dict)
    upstream: str = ""  # changes with anything that the dependencies produce
    partitions: int = 0  # of the shuffle; 0 if there is none
    jvm: JvmArgs = field(default_factory=JvmArgs)
    home: Path = field(default_factory=Path.cwd)  # where users' code is imported from
    max_failed_records: int = 0


class Session:
    """One instance of a module, from `setup` to the sealing of its task's folder."""

    def __init__(
        self, module: Module, folder: Path, cleanup: ExitStack, launch: Launch | None = None
    ) -> None:
        self.module, self.folder, self.report = module, folder, Report()
        self._cleanup = cleanup
        reader = _NoticingReader(module.reader, self._notice_reading)
        self._triples = TripleStoreConnector(folder / TRIPLES, reader, module.owner)
        cleanup.callback(self._triples.close)
        config = {key: self._unpacked(value) for key, value in module.config.items()}
        self.context = Context(module.id, config, self._triples, self._dependencies, launch)
        self.process: Any = module.load().within(self.context)
        self.sink: Sink = NoOutput()

    def write_part(self) -> None:
        """Sends pairs to the process's output."""
        if self.module.output:
            part = self.folder / OUTPUT / "part"
            part.parent.mkdir(exist_ok=True)
            if self.module.output == "table":
                self.sink = TableRows(part, self._cleanup)
            elif self.process.defines("write"):
                self.sink = OwnFormat(part, self.process, self._cleanup)
            else:
                self.sink = PartFile(part, self._cleanup)

    def emit(self, pairs: Iterable[Pair] | None) -> None:
        if pairs is not None:
            self._keep(self.sink.encode(_checked(pairs)))

    def attempt(self, call: Callable[..., Iterable[Pair] | None], record: Any, source: Any) -> None:
        """Keeps all that the module makes of one of a source's records, or none of it."""
        name = source.identify(record)
        self._triples.mark(name)
        try:
            with watch.Record(self.module.owner + name):
                pairs = call(*source.arguments(record))
                encoded = [] if pairs is None else self.sink.encode(_checked(pairs))
        except UnreadableBody:
            self._triples.rollback()
            self.process.increment_counter(UNREADABLE)
        except (Exception, SystemExit) as error:
            if is_foreseen(error):  # a full disk or a lost store is no fault of the record's
                raise
            self._triples.rollback()
            self.fail(source.locate(record), describe(error))
        else:
            self._keep(encoded)

    def fail(self, place: str, cause: str) -> None:
        failure = f"Failed on {place}:\n{cause}"
        self.report.failed_records += 1
        if len(self.report.failures) < KEPT_FAILURES:
            self.report.failures.append(failure)
        if self.report.failed_records > self.module.max_failed_records:
            raise ArcomemError(too_many_failures(self.module.max_failed_records, failure))

    def finish(self) -> None:
        self._triples.mark("teardown")
        self.emit(self.process.teardown())
        self.sink.finish()
        self._triples.close()
        self.report.triples = self._triples.count
        self.report.counters = {str(name): int(n) for name, n in self.context.counters.items()}
        self.report.parts = sorted(part.name for part in self.folder.glob(f"{OUTPUT}/*"))
        self.report.store(self.folder)

    def _notice_reading(self) -> None:
        """A task that never reads its dependencies' results stays valid when they grow."""
        self.report.upstream = self.module.upstream

    def _dependencies(self) -> Mapping[str, storage.Location]:
        self._notice_reading()
        return self.module.dependencies

    def _keep(self, encoded: list[Any]) -> None:
        self.sink.add(encoded)
        self.report.pairs += len(encoded)

    def _unpacked(self, value: Any) -> Any:
        if isinstance(value, Shipped):
            return self._cleanup.enter_context(storage.fetched(value.location))
        return value


class _NoticingReader(Reader):
    def __init__(self, reader: Reader, notice: Callable[[], None]) -> None:
        self._reader, self._notice = reader, notice

    def close(self) -> None:
        if not isinstance(self._reader, TripleStore):  # which is the runner's to close
            self._reader.close()

    def _evaluate(self, sparql: str) -> Answer:
        self._notice()
        return self._reader.evaluate(sparql)


def _checked(pairs: Iterable[Pair]) -> Iterable[Pair]:
    """A word of two letters would pass for a pair. The first item is enough to show the mistake."""
    rest = iter(pairs)
    for first in rest:
        if not isinstance(first, (tuple, list)) or len(first) != 2:
            raise TypeError(f"Write `yield key, value`. The module gave {reprlib.repr(first)}.")
        return chain((first,), rest)
    return ()


def has_shuffle(process: type[Process]) -> bool:
    asks_for_one = bool(getattr(process, "reducers", None))
    return asks_for_one or process.defines("reducer") or process.defines("combiner")


def too_many_failures(allowed: int, failure: str) -> str:
    excess = f"More than {allowed} records failed (<maxFailedRecords>). " if allowed else ""
    return excess + failure


def describe(error: BaseException) -> str:
    """A foreseen failure's message; otherwise a traceback that begins in the module's own code."""
    if isinstance(error, watch.FatalRecord):
        return str(error)
    if is_foreseen(error):
        return describe_failure(error)
    frames = error.__traceback__
    while (
        frames and frames.tb_next and frames.tb_frame.f_code.co_filename.startswith(f"{_PRODUCT}/")
    ):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
