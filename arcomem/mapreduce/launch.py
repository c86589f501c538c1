"""Calls a module's `run()`, which takes the place of its map and reduce tasks."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.engines import Engine, watch
from arcomem.mapreduce.module import Module, Session
from arcomem.mapreduce.report import OUTPUT, Report
from arcomem.process.context import Launch, TableInput

if TYPE_CHECKING:
    from arcomem.tupleflow import Job


def call_run(
    module: Module,
    folder: Path,
    engine: Engine,
    jobs: Path,
    table: TableInput | None = None,
    reachable: Callable[[str], str] = str,
) -> Report:
    """Fills the task's `folder`. The TupleFlow jobs that it launches keep their files in `jobs`."""

    def launch_job(job: "Job") -> None:
        from arcomem.tupleflow import Job, run_job

        if job.name == Job.name:  # built in Python, so its steps are found where the module was
            job = replace(job, folder=module.home)
        result = run_job(job, engine, jobs / str(next(job_numbers)), module.jvm, reachable)
        for name, number in result.counters.items():
            if name.startswith(watch.FAILED):
                session.fail(*name.removeprefix(watch.FAILED).split(": ", 1))
            else:
                session.context.counters[name] += number

    job_numbers = count(1)
    output = folder / OUTPUT
    output.mkdir()
    scratch = engine.scratch(jobs)
    location = storage.join(scratch, OUTPUT) if storage.is_remote(scratch) else str(output)
    with _stdout_to_stderr(), ExitStack() as cleanup:
        session = Session(module, folder, cleanup, Launch(output, location, launch_job, table))
        session.emit(session.process.setup())
        if (pairs := session.process.run()) is not None:
            session.write_part()
            for pair in pairs:
                session.emit([pair])
        if storage.is_remote(location) and storage.exists(location):
            with storage.fetched(location) as copy:
                storage.link_or_copy(copy, output)
            storage.remove(location)
        if not module.output and any(output.iterdir()):
            raise ArcomemError("The module writes files, but its process has no <output> for them.")
        session.report.records = session.context.counters.pop("records", 0)
        session.finish()
    return session.report


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keeps what a module prints, and what its child processes print, out of the results."""
    sys.stdout.flush()
    stdout = os.dup(1)
    try:
        os.dup2(2, 1)
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
