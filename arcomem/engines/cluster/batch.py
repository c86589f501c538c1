"""A job as files in a shared folder, through which tasks reach nodes and outcomes come back."""

import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cloudpickle

from arcomem import storage
from arcomem.common.code import use_folders
from arcomem.engines.base import Job, Outcome, Task
from arcomem.engines.pool import WorkerPool
from arcomem.storage import Location


class Share(NamedTuple):
    """The range of the numbers of the tasks that one container runs, one after another."""

    start: int
    stop: int
    step: int


def shares_of(job: Job, slots: int) -> tuple[list[Share], list[Share]]:
    """The shares of `tasks` and of `then`: as few as fill the slots, as each is slow to start."""

    def deal(start: int, stop: int) -> list[Share]:
        return [Share(first, stop, slots) for first in range(start, stop)[:slots]]

    return deal(0, len(job.tasks)), deal(len(job.tasks), len(job))


@dataclass(frozen=True)
class Batch:
    folder: Location

    def write(self, job: Job) -> None:
        """Tasks are pickled apart, as a node can load them only once it has the users' code."""
        tasks = [cloudpickle.dumps(task) for task in (*job.tasks, *job.then)]
        variables = {key: value for key, value in os.environ.items() if key.startswith("ARCOMEM_")}
        self._store("job", (replace(job, tasks=(), then=()), tasks, len(job.tasks), variables))

    def run_share(self, share: Share, folders: Sequence[str] | None = None) -> None:
        """On a node: runs those of a share's tasks that no earlier attempt has finished."""
        job, tasks, first_of_then, variables = self._load("job")
        if share.start >= first_of_then and storage.exists(self.place("failed")):
            return
        job = job if folders is None else replace(job, folders=folders)
        os.environ.update(variables)
        use_folders(job.folders)
        with closing(WorkerPool(1)) as pool:
            pool.warm(())
            for number in range(*share):
                if not storage.exists(self.place(f"outcomes/{number}")):
                    (outcome,) = pool.run(job, [(number, _loaded(tasks[number]))])
                    if outcome.error is not None and number < first_of_then:
                        self._store("failed", number)
                    self._store(f"outcomes/{number}", outcome)

    def outcomes(self, wanted: set[int]) -> Iterator[Outcome]:
        """Those of the wanted outcomes that have arrived, in the order of their numbers."""
        names = []
        with suppress(FileNotFoundError):  # there is none yet, or one is being renamed
            names = [Path(file.location).name for file in storage.walk(self.place("outcomes"))]
        for number in sorted(wanted.intersection(int(name) for name in names if name.isdigit())):
            yield Outcome(*self._load(f"outcomes/{number}"))

    def place(self, name: str) -> Location:
        return storage.join(self.folder, name)

    def _store(self, name: str, value: object) -> None:
        with storage.staged_file(self.place(name)) as path:
            path.write_bytes(pickle.dumps(value))

    def _load(self, name: str) -> tuple:
        return pickle.loads(storage.read_bytes(self.place(name)))


def _loaded(pickled: bytes) -> Task:
    """The task; or, if this node can't load it, one that fails in the worker for that reason."""
    try:
        return pickle.loads(pickled)
    except Exception:
        return partial(pickle.loads, pickled)


if __name__ == "__main__":
    Batch(sys.argv[1]).run_share(Share(*map(int, sys.argv[2:])))
