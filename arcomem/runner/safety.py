"""Refuses an output whose replacement would take something else with it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from arcomem.common.errors import ConfigurationError, Problem
from arcomem.config import Configuration, ProcessSettings
from arcomem.config.ordering import holds
from arcomem.storage import is_remote
from arcomem.storage.table_names import DEFAULT_TABLE
from arcomem.storage.workspace import Workspace
from arcomem.triples.settings import H2RDF, SesameMemory


def check_outputs_are_safe(
    configuration: Configuration, workspace: Workspace, archives: Sequence[str]
) -> None:
    problems = []
    for process in configuration.processes:
        if victim := next(_victims(process, configuration, workspace, archives), None):
            message = f"the output of '{process.id}', {process.output}, would replace {victim}."
            problems.append(Problem(str(configuration.path), process.line, message))
    if problems:
        raise ConfigurationError(problems)


def _victims(
    process: ProcessSettings,
    configuration: Configuration,
    workspace: Workspace,
    archives: Sequence[str],
) -> Iterator[str]:
    store = configuration.triple_store
    if table := process.output_table:
        crawls = [p.table for p in configuration.processes if p.element == "standardProcess"]
        if table in (DEFAULT_TABLE, *crawls):
            yield "the crawl"
        if table == process.table:
            yield "its own input"
        if isinstance(store, H2RDF) and table == store.table:
            yield "the triple store"
    elif output := process.output_folder:
        if any(holds(output, str(part)) or holds(str(part), output) for part in workspace.parts):
            yield "the workspace, or a part of it"
        precious = {
            str(configuration.path): "the configuration",
            str(Path.cwd()): "the working folder",
            str(Path.home()): "the home folder",
        }
        if isinstance(store, SesameMemory) and store.filename:
            precious[store.filename] = "the triple store's file"
        for each in configuration.processes:
            files = [str(value) for value in each.config.values() if isinstance(value, Path)]
            precious |= {file: f"the input {file}" for file in [*files, *each.code_files]}
        precious |= {place: f"the input {place}" for place in [*process.inputs, *archives]}
        for place, what in precious.items():
            if holds(output, place if is_remote(place) else os.path.realpath(place)):
                yield what
