"""Runs a process whose module has a `run()` of its own, as a single task in this process."""

from functools import partial
from pathlib import Path

from arcomem import storage
from arcomem.common.fingerprint import fingerprint
from arcomem.config.ordering import holds
from arcomem.mapreduce.launch import call_run
from arcomem.process import MapReduceProcess
from arcomem.process.context import TableInput
from arcomem.runner.inputs import sources_of
from arcomem.runner.step import Step
from arcomem.runner.work import Work
from arcomem.storage import Location


def launch(work: Work) -> None:
    step, inputs, table = work.step, [], None
    if issubclass(step.process, MapReduceProcess):
        inputs = [source.fingerprint for source in sources_of(step)]
    work.plan([step.run.id if step.process.resumes_itself else fingerprint(inputs)])
    if work.reports:
        return
    if step.settings.table:
        table = TableInput(step.tables.address, step.settings.table, step.wanted, step.run.limit)
    module = step.module(step.settings.config, step.dependency_outputs, step.readable_store)
    jobs, reachable = step.local_scratch / "jobs", partial(_reachable, step)
    with storage.staging(work.maps[0]) as folder:
        report = call_run(module, folder, step.run.engine, jobs, table, reachable)
    work.accept(work.maps[0], report)


def _reachable(step: Step, location: Location) -> Location:
    """As for map tasks, its dependencies' outputs and the files in its options are copied."""
    options = [str(value) for value in step.settings.config.values() if isinstance(value, Path)]
    given = [*step.dependency_outputs.values(), *options]
    is_given = any(holds(place, location) for place in given)
    return step.reachable(location) if is_given else location
