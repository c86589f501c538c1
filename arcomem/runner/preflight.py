"""What must be there, and what must not, before a run starts any work."""

import os
from collections.abc import Sequence
from pathlib import Path

from arcomem import storage
from arcomem.common.errors import ArcomemError, UsageError
from arcomem.config.ordering import holds
from arcomem.process import HDFSProcess
from arcomem.runner import outputs
from arcomem.runner.inputs import find_files, input_locations
from arcomem.runner.step import Step
from arcomem.tables import Tables


def check_outputs(steps: Sequence[Step]) -> None:
    if obstacles := [*filter(None, map(outputs.obstacle, steps))]:
        raise ArcomemError("\n".join(obstacles))
    for step in steps:
        if output := step.output_folder:
            _check_writable(output)
            if storage.exists(output):
                _check_holds_no_archive(output, step.run.home.tables)


def check_inputs(steps: Sequence[Step], ingested_table: str | None) -> None:
    """Every table and file must be there, unless this run is to write it."""
    written = [step.output_folder for step in steps if step.output_folder]
    for step in steps:
        table = step.settings.table
        is_coming = table == ingested_table or step.table_writer in steps
        if table and not is_coming and not step.tables.exists(table):
            raise ArcomemError(
                f"'{step.settings.id}' reads the table {table}, which is not in "
                f"{step.tables.address}. Give archives with --input, or run `arcomem ingest`."
            )
        if step.settings.element == HDFSProcess.element:
            for location in input_locations(step):
                if not any(holds(folder, location) for folder in written):
                    find_files(location)


def _check_writable(output: str) -> None:
    if not storage.is_remote(output):
        parent = next(folder for folder in Path(output).parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
            raise ArcomemError(f"{parent} is not a writable folder, so {output} can't be made.")


def _check_holds_no_archive(output: str, tables: Tables) -> None:
    for table in tables.names():
        for account in tables.accounts(table):
            if holds(output, account.file):
                raise UsageError(f"the output {output} would replace the archive {account.file}.")
