"""Submits a batch, relays its outcomes, and leaves nothing behind on the cluster."""

import tempfile
import time
import uuid
from abc import abstractmethod
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

from arcomem import storage
from arcomem.common.code import use_folders
from arcomem.engines.base import Engine, Job, Outcome
from arcomem.engines.cluster.batch import Batch
from arcomem.engines.cluster.launcher import Launcher
from arcomem.storage import Location

DEFAULT_SLOTS = 16  # for a cluster that doesn't tell its size; what doesn't fit waits in its queue
_LONGEST_PAUSE = 5.0


class ClusterEngine(Engine):
    def run(self, job: Job) -> Generator[Outcome, None, None]:
        if not job:
            return
        self.check()
        use_folders(job.folders)  # outcomes may hold users' objects
        batch = Batch(storage.join(self._home(), "jobs", uuid.uuid4().hex))
        try:
            batch.write(job)
            with (
                tempfile.TemporaryDirectory(prefix="arcomem-") as scratch,
                self._launcher(job, batch, Path(scratch)) as launcher,
            ):
                yield from _relay(job, batch, launcher)
        finally:
            storage.remove(batch.folder)

    def _home(self) -> Location:
        """The user's private folder, which every node can reach."""
        home = Path.home() / ".cache" / "arcomem" / "cluster"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return str(home)

    @abstractmethod
    def _launcher(self, job: Job, batch: Batch, scratch: Path) -> Launcher:
        """Prepares the process that has the cluster run the batch's shares."""


def _relay(job: Job, batch: Batch, launcher: Launcher) -> Generator[Outcome, None, None]:
    pending, started = set(range(len(job))), time.monotonic()
    while launcher.process.returncode is None:
        with suppress(TimeoutExpired):
            launcher.process.wait(min(_LONGEST_PAUSE, 0.2 + (time.monotonic() - started) / 100))
        for outcome in batch.outcomes(pending):
            pending.remove(outcome.number)
            if outcome.error is not None and outcome.number < len(job.tasks):
                pending.difference_update(range(len(job.tasks), len(job)))
            yield outcome
    error = f"The job '{job.name}' ended before all its tasks had run.\n{launcher.last_words()}"
    for number in sorted(pending.intersection(range(len(job.tasks))) or pending):
        yield Outcome(number, error=error)
