"""The tasks of one process: which of them can be reused, and how the others have ended."""

from collections import Counter
from collections.abc import Sequence

from arcomem import storage
from arcomem.common.fingerprint import fingerprint
from arcomem.mapreduce.module import too_many_failures
from arcomem.mapreduce.report import OUTPUT, Report
from arcomem.runner import outputs
from arcomem.runner.step import Step
from arcomem.storage import Location


class Work:
    """Each task has a folder that is named by a fingerprint of all that it depends on."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.maps: list[Location] = []
        self.reduces: list[Location] = []
        self.reports: dict[Location, Report] = {}
        self.reused = 0
        self.published = False
        self.error: str | None = None
        self._failed_records = 0
        on_engine = not step.process.defines("run")
        self._root = storage.join(step.scratch if on_engine else step.local_scratch, "results")
        if not step.run.resume:
            storage.remove(step.scratch)
            storage.remove(step.local_scratch)

    def plan(self, inputs: Sequence[str], partitions: int = 0) -> None:
        """Names a map task for each input's fingerprint, and a reduce task for each partition."""
        step = self.step
        step.state = fingerprint(step.definition, inputs, partitions, step.upstream)
        seen: Counter[str] = Counter()
        for input in inputs:
            seen[input] += 1  # a file may be named twice
            self.maps.append(self._folder(step.definition, partitions, input, seen[input]))
        self.reduces = [self._folder(step.state, number) for number in range(partitions)]
        if step.run.resume:
            self.published = outputs.is_current(step)
            for folder in self.folders:
                if (report := Report.stored_in(folder)) and self._is_reusable(folder, report):
                    self.accept(folder, report)
                else:
                    storage.remove(folder)  # or a reducer could take it for a new result
            self.reused = len(self.reports)
            self.published &= self.reused == len(self.folders)

    @property
    def folders(self) -> list[Location]:
        return self.maps + self.reduces

    @property
    def last(self) -> list[Location]:
        """The tasks whose pairs are the process's output."""
        return self.reduces or self.maps

    def accept(self, folder: Location, report: Report) -> None:
        self.reports[folder] = report
        self._failed_records += report.failed_records
        allowed = self.step.settings.max_failed_records
        if report.error:
            self.fail(report.error)
        elif self._failed_records > allowed:
            self.fail(too_many_failures(allowed, self.totals().failures[0]))

    def fail(self, error: str) -> None:
        self.error = self.error or error

    def totals(self) -> Report:
        totals = Report.total(self.reports[f] for f in self.folders if f in self.reports)
        totals.pairs = sum(self.reports[f].pairs for f in self.last if f in self.reports)
        totals.error = self.error
        return totals

    def discard_stale_tasks(self) -> None:
        """Keeps only what a later `--resume` could use."""
        root = self._root
        files = storage.walk(root) if self.step.run.resume and storage.exists(root) else []
        names = {file.location[len(root) + 1 :].partition("/")[0] for file in files}
        for folder in {storage.join(root, name) for name in names}.difference(self.folders):
            storage.remove(folder)

    def _folder(self, *identity: object) -> Location:
        return storage.join(self._root, fingerprint(*identity))

    def _is_reusable(self, folder: Location, report: Report) -> bool:
        if report.upstream not in (None, self.step.upstream):
            return False
        if report.failed_records > self.step.settings.max_failed_records:
            return False
        parts = (storage.join(folder, OUTPUT, part) for part in report.parts)
        return self.published or all(map(storage.exists, parts))  # on HDFS, a commit moves them
