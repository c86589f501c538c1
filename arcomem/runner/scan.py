"""Runs the map and reduce tasks of processes that read the same input, as one job."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from arcomem import storage
from arcomem.common.progress import progress
from arcomem.engines import Job, Task, TaskFailed
from arcomem.mapreduce.module import Module, Shipped, has_shuffle
from arcomem.mapreduce.tasks import MapTask, ReduceTask
from arcomem.process import StandardProcess
from arcomem.runner.inputs import sources_of
from arcomem.runner.step import Step
from arcomem.runner.work import Work
from arcomem.storage import Location

Claims = list[tuple[Work, Location]]  # whom each of a task's reports is for


def can_share_scan(one: Step, other: Step) -> bool:
    def needs(step: Step) -> tuple[object, ...]:
        return step.settings.element, step.tables.address, step.settings.table, step.settings.jvm

    if one.process.defines("run") or other.process.defines("run") or one.run.limit:
        return False
    is_standard = one.settings.element == StandardProcess.element
    return one.run.engine.shares_scans and is_standard and needs(one) == needs(other)


def scan(works: Sequence[Work]) -> None:
    first = works[0].step
    sources = sources_of(first)
    for work in works:
        work.plan([source.fingerprint for source in sources], _partitions(work.step))
    modules = {work: _module(work) for work in works if len(work.reports) < len(work.folders)}
    claims: list[Claims] = []
    maps: list[Task] = []
    reduces: list[Task] = []
    for number, source in enumerate(sources):
        if due := [(w, w.maps[number]) for w in modules if w.maps[number] not in w.reports]:
            claims.append(due)
            maps.append(MapTask(source, [(modules[work], folder) for work, folder in due]))
    for work, module in modules.items():
        for partition, folder in enumerate(work.reduces):
            if folder not in work.reports:
                claims.append([(work, folder)])
                reduces.append(ReduceTask(module, work.maps, partition, folder))
    if claims:
        name = ", ".join(work.step.settings.id for work in modules)
        tasks, then = (maps, reduces) if maps else (reduces, [])
        _run(first, Job(name, tasks, then, first.settings.jvm, [first.home]), claims)


def _run(step: Step, job: Job, claims: list[Claims]) -> None:
    works = {work for claim in claims for work, _ in claim}
    with progress(job.name, len(job)) as advance, closing(step.run.engine.run(job)) as outcomes:
        for outcome in outcomes:
            advance()
            if outcome.error is not None:
                raise TaskFailed(outcome.error)
            for (work, folder), report in zip(claims[outcome.number], outcome.value, strict=False):
                work.accept(folder, report)
            if all(work.error for work in works):
                return


def _partitions(step: Step) -> int:
    """How many reduce tasks the process has."""
    if not has_shuffle(step.process):
        return 0
    asked = getattr(step.process, "reducers", None) or step.settings.jvm.reducers
    # Rounded up, so that a run can be resumed with a few workers more or fewer.
    return asked or -(-step.run.engine.slots // 4) * 4


def _module(work: Work) -> Module:
    step = work.step
    reader = step.readable_store.reader(storage.join(step.scratch, "triples"))
    return step.module(
        config={
            key: Shipped(step.reachable(str(value))) if isinstance(value, Path) else value
            for key, value in step.settings.config.items()
        },
        dependencies={id: step.reachable(out) for id, out in step.dependency_outputs.items()},
        reader=reader,
        partitions=len(work.reduces),
    )
