"""Runs a process whose module has a `run()` of its own, as a single task in this process."""

from arcomem import storage
from arcomem.common.fingerprint import fingerprint
from arcomem.mapreduce.launch import call_run
from arcomem.process import MapReduceProcess
from arcomem.process.context import TableInput
from arcomem.runner.inputs import sources_of
from arcomem.runner.work import Work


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
    with storage.staging(work.maps[0]) as folder:
        report = call_run(module, folder, step.run.engine, step.local_scratch / "jobs", table)
    work.accept(work.maps[0], report)
