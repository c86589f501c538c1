"""Takes a run's steps in dependency order. A failure costs only the steps that depend on it."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from arcomem.mapreduce.module import describe
from arcomem.runner.commit import commit
from arcomem.runner.launch import launch
from arcomem.runner.record import RunRecord
from arcomem.runner.scan import can_share_scan, scan
from arcomem.runner.step import Step
from arcomem.runner.work import Work

log = logging.getLogger("arcomem")


def run_steps(steps: Sequence[Step], record: RunRecord, save: Callable[[], None]) -> None:
    def is_ready(step: Step) -> bool:
        needed = (record[s.settings.id] for s in step.ancestors if s.selected)
        return all(process.succeeded for process in needed)

    waiting = list(steps)
    while waiting:
        first = waiting.pop(0)
        if not is_ready(first):
            record[first.settings.id].state = "skipped"
            continue
        group = [first, *(s for s in waiting if is_ready(s) and can_share_scan(first, s))]
        waiting = [step for step in waiting if step not in group]
        log.info("Running %s", ", ".join(step.settings.id for step in group))
        for step in group:
            record[step.settings.id].state = "running"
        save()
        _run_group(group, record)


def _run_group(steps: Sequence[Step], record: RunRecord) -> None:
    started = time.perf_counter()
    works = [Work(step) for step in steps]
    with _failing(works):
        if steps[0].process.defines("run"):
            launch(works[0])
        else:
            scan(works)
    shared_seconds = time.perf_counter() - started
    for work in works:
        started = time.perf_counter()
        if not work.error:
            with _failing([work]):
                commit(work)
        process = record[work.step.settings.id]
        process.seconds = shared_seconds + time.perf_counter() - started
        process.tasks, process.reused_tasks = len(work.folders), work.reused
        process.totals = work.totals()
        is_reused = 0 < work.reused == process.tasks
        process.state = "failed" if work.error else "reused" if is_reused else "done"


@contextmanager
def _failing(works: Sequence[Work]) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        for work in works:
            work.fail(describe(error))
