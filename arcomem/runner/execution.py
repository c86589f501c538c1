"""One run from start to end: lock, connect, check, ingest, run the steps, keep the record."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING

from arcomem import storage
from arcomem.engines import Engine, create_engine
from arcomem.process import StandardProcess
from arcomem.runner import preflight
from arcomem.runner.commit import recall_triples
from arcomem.runner.journal import Journal
from arcomem.runner.record import ProcessRecord, RunFailed, RunRecord
from arcomem.runner.schedule import run_steps
from arcomem.runner.step import Run, Site, Step
from arcomem.storage.lock import locked
from arcomem.storage.table_names import DEFAULT_TABLE
from arcomem.storage.workspace import Workspace
from arcomem.tables import address_of, open_tables
from arcomem.triples import open_store
from arcomem.triples.settings import Embedded, SesameMemory, StoreSettings

if TYPE_CHECKING:
    from arcomem.runner.runner import OfflineProcessRunner

log = logging.getLogger("arcomem")


def execute(runner: "OfflineProcessRunner", engine: Engine) -> RunRecord:
    configuration, workspace = runner.configuration, runner.workspace
    with ExitStack() as cleanup:
        cleanup.enter_context(locked(workspace.lock, f"The workspace {workspace.root}"))
        engine.check()
        hbase = runner.hbase or configuration.hbase
        home = target = _open_site(workspace, hbase, configuration.triple_store, cleanup)
        if runner.limit:
            storage.remove(workspace.trial.root)
            target = _open_site(workspace.trial, None, Embedded(), cleanup)
        journal = Journal(workspace, configuration.path, engine.name)
        run = Run(
            journal.record.id, configuration, engine, home, target, runner.resume, runner.limit
        )
        steps = _steps(run, {process.id for process in runner.order})
        preflight.check_outputs(steps)
        preflight.check_inputs(steps, _ingest_table(steps) if runner.inputs else None)
        journal.record.processes = [_process_record(step) for step in steps]
        with journal:
            if runner.inputs:
                _ingest(runner.inputs, _ingest_table(steps), run, journal.record)
            journal.survey(home.tables, _crawl_tables(steps))
            run_steps(steps, journal.record, journal.save)
        if journal.record.state == "failed" and not any(
            p.succeeded for p in journal.record.processes
        ):
            raise RunFailed(journal.record)  # sesameMemory then keeps its earlier file
    if journal.record.state == "failed":
        raise RunFailed(journal.record)
    return journal.record


def _open_site(
    workspace: Workspace, hbase: str | None, store: StoreSettings, cleanup: ExitStack
) -> Site:
    tables = open_tables(address_of(workspace, hbase))
    site = Site(workspace, tables, cleanup.enter_context(open_store(store, workspace)))
    site.tables.check()
    site.store.check()
    return site


def _steps(run: Run, selected: set[str]) -> list[Step]:
    steps: dict[str, Step] = {}
    for settings in run.configuration.processes:
        dependencies = [steps[id] for id in settings.dependencies]
        steps[settings.id] = Step(run, settings, dependencies, settings.id in selected)
        if settings.id not in selected and isinstance(run.configuration.triple_store, SesameMemory):
            recall_triples(steps[settings.id])
    return [step for step in steps.values() if step.selected]


def _process_record(step: Step) -> ProcessRecord:
    settings = step.settings
    output = step.output_folder or settings.output
    return ProcessRecord(settings.id, settings.class_name, [*settings.dependencies], output)


def _crawl_tables(steps: Sequence[Step]) -> list[str]:
    standard = (step.settings for step in steps if step.settings.element == StandardProcess.element)
    return sorted({settings.table for settings in standard if settings.table})


def _ingest_table(steps: Sequence[Step]) -> str:
    """The table that the standard processes read, if they agree on one."""
    tables = _crawl_tables(steps)
    return tables[0] if len(tables) == 1 else DEFAULT_TABLE


def _ingest(archives: Sequence[str], table: str, run: Run, record: RunRecord) -> None:
    nodes_are_apart = storage.is_remote(run.engine.scratch(run.home.workspace.root))
    only_here = nodes_are_apart and not all(map(storage.is_remote, archives))
    with create_engine("local") if only_here else nullcontext(run.engine) as engine:
        report = run.home.tables.ingest(archives, table, engine)
    log.info("%s", report)
    record.errors += [f"nothing could be read from {account.file}." for account in report.failed]
