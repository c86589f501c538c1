"""The engine that runs tasks on this machine's cores."""

import os
from collections.abc import Generator

from arcomem.engines.base import Engine, Job, Outcome
from arcomem.engines.pool import WorkerPool


class LocalEngine(Engine):
    shares_scans = True

    def __init__(self, workers: int | None = None) -> None:
        self.slots = workers or _usable_cores()
        self._pool = WorkerPool(self.slots)

    def warm(self, *modules: str) -> None:
        self._pool.warm(modules)

    def run(self, job: Job) -> Generator[Outcome, None, None]:
        failed = False
        for outcome in self._pool.run(job, enumerate(job.tasks)):
            failed |= outcome.error is not None
            yield outcome
        if not failed:
            yield from self._pool.run(job, enumerate(job.then, len(job.tasks)))

    def close(self) -> None:
        self._pool.close()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
