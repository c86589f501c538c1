"""The map task, which may serve several modules in one scan, and the reduce task."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from arcomem import storage
from arcomem.mapreduce.module import Module, Session, describe
from arcomem.mapreduce.report import Report
from arcomem.mapreduce.sources import Source
from arcomem.process.pairs import from_json
from arcomem.storage import Location


@dataclass(frozen=True)
class MapTask:
    """Leaves a folder for each module that succeeds, and returns a report for each."""

    source: Source
    work: Sequence[tuple[Module, Location]]

    def __call__(self) -> list[Report]:
        with ExitStack() as unfinished:
            lanes = [unfinished.enter_context(_Lane(*work)) for work in self.work]
            for lane in lanes:
                lane.start_mapping()
            self._scan(lanes)
            return [lane.finish() for lane in lanes]

    def _scan(self, lanes: list["_Lane"]) -> None:
        for record in self.source.records([lane.module.wanted for lane in lanes]):
            for lane in lanes:
                wanted = lane.module.wanted
                if lane.error or (wanted and not wanted(record)):
                    continue
                session = lane.session
                session.report.records += 1
                try:
                    session.attempt(session.process.mapper, record, self.source)
                except Exception as error:
                    lane.abandon(error)
                    if all(lane.error for lane in lanes):
                        return


@dataclass(frozen=True)
class ReduceTask:
    """Returns no report if a map task has failed."""

    module: Module
    map_folders: Sequence[Location]
    partition: int
    folder: Location

    def __call__(self) -> list[Report]:
        from arcomem.mapreduce.shuffle import read_groups

        if not all(map(storage.exists, self.map_folders)):
            return []
        with _Lane(self.module, self.folder) as lane:
            with lane.guarded():
                session = lane.open()
                session.write_part()
                session.emit(session.process.setup())
                for group in read_groups(self.map_folders, self.partition, session.folder):
                    session.attempt(session.process.reducer, group, _Groups)
            return [lane.finish()]


class _Groups:
    """Speaks for a reducer's records as a source does for a mapper's."""

    @staticmethod
    def arguments(group: tuple[bytes, Any]) -> tuple[Any, Any]:
        return from_json(group[0]), group[1]

    @staticmethod
    def identify(group: tuple[bytes, Any]) -> str:
        return f"key {group[0].decode()}"

    @staticmethod
    def locate(group: tuple[bytes, Any]) -> str:
        return f"the key {group[0].decode()[:200]}"


class _Lane(ExitStack):
    """One module's share of a task, which succeeds or fails alone."""

    def __init__(self, module: Module, folder: Location) -> None:
        super().__init__()
        self.module, self._folder = module, folder
        self.error: str | None = None

    def open(self) -> Session:
        self.session = Session(self.module, self.enter_context(storage.staging(self._folder)), self)
        return self.session

    def start_mapping(self) -> None:
        with self.guarded():
            session, module = self.open(), self.module
            if module.partitions:
                from arcomem.mapreduce.shuffle import Shuffle

                session.sink = Shuffle(
                    session.folder, session.process, module.partitions, module.jvm.memory
                )
            else:
                session.write_part()
            session.emit(session.process.setup())

    def finish(self) -> Report:
        if not self.error:
            with self.guarded():
                self.session.finish()
                self.close()  # publishes the folder
        return Report(error=self.error) if self.error else self.session.report

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self.abandon(error)

    def abandon(self, error: BaseException) -> None:
        self.error = describe(error)
        with suppress(OSError):  # on a full disk, closing the files fails too
            self.__exit__(type(error), error, None)
