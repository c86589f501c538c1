"""Runs a job on an engine, redoing only the instances that have failed or changed."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from arcomem import engines
from arcomem.common.errors import ArcomemError
from arcomem.common.progress import progress
from arcomem.storage.lock import locked
from arcomem.tupleflow.job import Job
from arcomem.tupleflow.ledger import LOCK, Ledger
from arcomem.tupleflow.tasks import InstanceTask, Key, Receipt, tasks_of
from arcomem.tupleflow.verification import verify

_ERRORS_SHOWN = 3

Tasks = list[InstanceTask]


class JobFailed(ArcomemError):
    pass


@dataclass(frozen=True)
class JobResult:
    counters: dict[str, int]  # over all instances, reused ones too
    ran: dict[str, int]  # the number of instances, for each stage that had any
    reused: dict[str, int]


def run_job(
    job: Job,
    engine: engines.Engine,
    folder: str | Path,
    jvm: engines.JvmArgs | None = None,
    reachable: Callable[[str], str] = str,
) -> JobResult:
    """Verifies the job and runs it, keeping its records and its tuples in `folder`.

    What steps print goes to `folder/stderr`, and to this process's stderr as each instance ends.
    `reachable` gives, for each of the job's inputs, the location at which tasks can read it.
    """
    engine.warm("arcomem.tupleflow.instance")  # or a worker would wait for its first instance
    plan, folder, jvm = verify(job), Path(folder).resolve(), jvm or engines.JvmArgs()
    with locked(folder / LOCK, f"the folder {folder}"):
        plan.redirect_reads(reachable)
        scratch = engine.scratch(folder)
        tasks = list(tasks_of(plan, scratch, jvm.memory))
        with progress(Path(job.name).name, len(tasks)) as advance:
            run = _Run(tasks, Ledger(folder, scratch), advance)
            while round := run.next_round():
                first, second = round
                name = ", ".join(dict.fromkeys(task.stage.id for task in first + second))
                work = engines.Job(name, first, second, jvm, plan.folders)
                with closing(engine.run(work)) as outcomes:
                    run.record(first + second, outcomes)
        return run.result()


class _Run:
    """The state of each instance: waiting, failed, or done and with a receipt."""

    def __init__(self, tasks: Tasks, ledger: Ledger, advance: Callable[[], None]) -> None:
        self._ledger, self._advance = ledger, advance
        self._keys = [task.key for task in tasks]
        self._waiting = {task.key: task for task in tasks}
        self._receipts: dict[Key, Receipt] = {}
        self._errors: dict[Key, str] = {}
        self._reused: set[Key] = set()
        ledger.begin(self._waiting.keys())

    def next_round(self) -> tuple[Tasks, Tasks] | None:
        """The instances to run now, and those that they will make ready.

        Both go in one job of the engine, as starting a job on a cluster takes many seconds.
        """
        first = {}
        for key, task in list(self._waiting.items()):  # producers come first
            if task.producers <= self._receipts.keys() and not self._reuse(task):
                first[key] = task
        done = self._receipts.keys() | first.keys()
        second = [
            task
            for key, task in self._waiting.items()
            if key not in first and task.producers <= done and not self._may_yet_be_reused(task)
        ]
        for task in [*first.values(), *second]:
            self._ledger.start(task)
        return (list(first.values()), second) if first else None

    def record(self, tasks: Tasks, outcomes: Iterable[engines.Outcome]) -> None:
        # A cluster may report a consumer before its producers, whose receipts its mark needs.
        unmarked: list[InstanceTask] = []
        for number, receipt, error in outcomes:
            task = self._waiting.pop(tasks[number].key)
            sys.stderr.write(self._ledger.collect_log(task.key))
            self._advance()
            if error is not None:
                self._errors[task.key] = f"{self._ledger.fail(task.key, error)}: {error}"
                continue
            self._receipts[task.key] = receipt
            unmarked = [each for each in [*unmarked, task] if not self._mark(each)]
        if tasks[0].key in self._waiting:
            raise JobFailed(f"the engine ended without running instance {tasks[0].key}.")

    def result(self) -> JobResult:
        if self._errors:
            for key in self._waiting:
                self._ledger.forget(key)
            shown = [self._errors[key] for key in self._keys if key in self._errors][:_ERRORS_SHOWN]
            summary = f"{len(self._errors)} failed and {len(self._waiting)} could not start"
            raise JobFailed("\n".join([*shown, f"Of the job's instances, {summary}."]))
        counters: Counter[str] = Counter()
        for key in self._keys:
            counters.update(self._receipts[key].counters)
        return JobResult(
            dict(counters),
            dict(Counter(key.stage for key in self._keys if key not in self._reused)),
            dict(Counter(key.stage for key in self._keys if key in self._reused)),
        )

    def _reuse(self, task: InstanceTask) -> bool:
        if receipt := self._ledger.receipt(task.key, task.fingerprint(self._receipts)):
            self._receipts[task.key] = receipt
            self._reused.add(task.key)
            del self._waiting[task.key]
            self._advance()
        return receipt is not None

    def _may_yet_be_reused(self, task: InstanceTask) -> bool:
        return task.stage.self_contained and self._ledger.is_complete(task.key)

    def _mark(self, task: InstanceTask) -> bool:
        if possible := task.producers <= self._receipts.keys():
            identity = task.fingerprint(self._receipts)
            self._ledger.complete(task.key, identity, self._receipts[task.key])
        return possible
