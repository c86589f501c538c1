"""The record of a run, kept in the workspace and brought up to date after each process."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from arcomem.common.errors import ArcomemError
from arcomem.common.tabulate import tabulate
from arcomem.mapreduce.report import Report
from arcomem.storage.manifest import Format, read_manifest, write_manifest

FORMAT = Format("run record", 1)

State = Literal["waiting", "running", "done", "reused", "failed", "skipped", "interrupted"]


@dataclass
class ProcessRecord:
    id: str
    module: str
    dependencies: list[str]
    output: str | None
    state: State = "waiting"
    seconds: float = 0
    tasks: int = 0
    reused_tasks: int = 0
    totals: Report = field(default_factory=Report)

    @property
    def succeeded(self) -> bool:
        return self.state in ("done", "reused")

    def cells(self) -> list[str]:
        if self.state in ("waiting", "running", "skipped", "interrupted"):
            return [self.id, self.state, *[""] * 6]
        totals = self.totals
        counts = [totals.records, totals.failed_records, totals.pairs, totals.triples]
        tasks = f"{self.tasks - self.reused_tasks}/{self.tasks}"
        return [self.id, self.state, f"{self.seconds:.1f} s", tasks, *(f"{n:,}" for n in counts)]


@dataclass
class RunRecord:
    COLUMNS = ("process", "state", "time", "tasks run", "records", "failed", "pairs", "triples")

    id: str
    configuration: str
    engine: str
    started: str
    processes: list[ProcessRecord]
    state: State = "running"
    seconds: float = 0
    report: str = ""  # the path of the same as a web page
    errors: list[str] = field(default_factory=list)  # those that belong to no process
    damaged_archives: dict[str, list[str]] = field(default_factory=dict)
    crawl: dict[str, dict[str, int]] = field(default_factory=dict)  # captures by type, and so on

    def __getitem__(self, id: str) -> ProcessRecord:
        return {process.id: process for process in self.processes}[id]

    def summary(self) -> str:
        """Each process's time, records and counters, and the first of its failed records."""
        sections = [tabulate(self.COLUMNS, (process.cells() for process in self.processes))]
        if counters := self.counter_rows():
            sections.append(tabulate(["process", "counter", "count"], counters))
        for process in self.processes:
            if process.succeeded and process.totals.failures:
                sections.append(f"{process.id}: {process.totals.failures[0]}")
        if outputs := [(p.id, p.output) for p in self.processes if p.succeeded and p.output]:
            sections.append(tabulate(["process", "output"], outputs))
        return "\n\n".join([*sections, f"Report: {self.report}"])

    def counter_rows(self) -> list[tuple[str, str, str]]:
        return [
            (process.id, name, f"{count:,}")
            for process in self.processes
            for name, count in process.totals.counters.items()
        ]

    def all_errors(self) -> list[str]:
        failed = [process for process in self.processes if process.state == "failed"]
        return self.errors + [f"the process '{p.id}' failed. {p.totals.error}" for p in failed]

    def end(self, interrupted: bool) -> None:
        for process in self.processes:
            if process.state in ("waiting", "running"):
                process.state = "interrupted" if process.state == "running" else "skipped"
        self.state = "interrupted" if interrupted else "failed" if self.all_errors() else "done"

    def store(self, folder: Path) -> None:
        write_manifest(folder, FORMAT, **asdict(self))

    @classmethod
    def stored_in(cls, folder: Path) -> "RunRecord":
        def process(totals: dict[str, Any], **others: Any) -> ProcessRecord:
            return ProcessRecord(totals=Report(**totals), **others)

        data = read_manifest(folder, FORMAT)
        data["processes"] = [process(**each) for each in data["processes"]]
        return cls(**data)


class RunFailed(ArcomemError):
    """Some of the run failed. The processes that succeeded have been committed."""

    def __init__(self, record: RunRecord) -> None:
        super().__init__(record)
        self.record = record

    def __str__(self) -> str:
        return "\n\n".join(self.record.all_errors())
