"""One process of one run: what it is, where its files go, and what its results depend on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from arcomem import storage
from arcomem.common.code import code_fingerprint, load_class
from arcomem.common.fingerprint import fingerprint
from arcomem.config import Configuration, ProcessSettings
from arcomem.engines import Engine
from arcomem.mapreduce.module import Module
from arcomem.process import Process
from arcomem.storage import Location
from arcomem.storage.workspace import Workspace
from arcomem.tables import MimetypeFilter, Tables
from arcomem.triples import Reader, TripleStore


@dataclass(frozen=True)
class Site:
    """Where results are committed: the user's own places, or a trial's scratch."""

    workspace: Workspace
    tables: Tables
    store: TripleStore


@dataclass(frozen=True)
class Run:
    """What all the steps of a run share."""

    id: str
    configuration: Configuration
    engine: Engine
    home: Site
    target: Site
    resume: bool
    limit: int | None


@dataclass(eq=False)
class Step:
    run: Run
    settings: ProcessSettings
    dependencies: Sequence["Step"]
    selected: bool = True
    state: str = ""  # a fingerprint of its results, once it has run

    @cached_property
    def process(self) -> type[Process]:
        return load_class(self.settings.class_name, [self.home])

    @property
    def home(self) -> Path:
        """Where users' code is imported from."""
        return self.run.configuration.path.parent

    @cached_property
    def name(self) -> str:
        """Tells this process from those of every other configuration."""
        return fingerprint(str(self.run.configuration.path), self.settings.id)

    @property
    def owner(self) -> str:
        return f"urn:arcomem:process:{self.name}"

    @property
    def site(self) -> Site:
        return self.run.target if self.selected else self.run.home

    @property
    def output_folder(self) -> Location | None:
        if self.settings.output_folder and self.site is not self.run.home:
            return str(self.site.workspace.root / "output" / self.settings.id.replace("/", "_"))
        return self.settings.output_folder

    @property
    def local_scratch(self) -> Path:
        return self.site.workspace.tasks / self.name

    @cached_property
    def scratch(self) -> Location:
        return self.run.engine.scratch(self.local_scratch)

    @cached_property
    def ancestors(self) -> set["Step"]:
        return set(self.dependencies).union(*(step.ancestors for step in self.dependencies))

    @property
    def table_writer(self) -> "Step | None":
        table = self.settings.table
        return next((s for s in self.ancestors if table and s.settings.output_table == table), None)

    @property
    def tables(self) -> Tables:
        """Where the table that it reads is."""
        return (self.table_writer.site if self.table_writer else self.run.home).tables

    @property
    def wanted(self) -> MimetypeFilter | None:
        regex = self.settings.mimetype_regex
        return MimetypeFilter(regex, self.settings.use_mime) if regex else None

    @cached_property
    def definition(self) -> str:
        """Changes with the code or options of the process or of any that it depends on."""
        settings = self.settings
        return fingerprint(
            code_fingerprint(self.process),
            {key: _signature(value) for key, value in settings.config.items()},
            [settings.mimetype_regex, settings.use_mime],
            [bool(settings.output), bool(settings.output_table)],
            [step.definition for step in self.dependencies],
        )

    @property
    def upstream(self) -> str:
        """Changes with anything that its dependencies produce."""
        states = [step.state or self.run.id for step in self.dependencies]
        return fingerprint(self.run.configuration.triple_store, states)

    @property
    def dependency_outputs(self) -> dict[str, Location]:
        outputs = {step.settings.id: step.output_folder for step in self.dependencies}
        return {id: output for id, output in outputs.items() if output}

    @property
    def readable_store(self) -> TripleStore:
        """The store that its dependencies wrote to."""
        selected = any(step.selected for step in self.dependencies)
        return (self.run.target if selected else self.run.home).store

    def module(
        self,
        config: Mapping[str, Any],
        dependencies: Mapping[str, Location],
        reader: Reader,
        partitions: int = 0,
    ) -> Module:
        """The arguments are those that depend on where the module is to run."""
        settings = self.settings
        return Module(
            id=settings.id,
            owner=self.owner,
            load=partial(load_class, settings.class_name),
            config=config,
            reader=reader,
            output="table" if settings.output_table else "folder" if settings.output else None,
            wanted=self.wanted,
            dependencies=dependencies,
            upstream=self.upstream,
            partitions=partitions,
            jvm=settings.jvm,
            home=self.home,
            max_failed_records=settings.max_failed_records,
        )

    def reachable(self, location: Location) -> Location:
        """The file or folder itself if tasks can read it, and otherwise a copy that they can."""
        if storage.is_remote(location) or not storage.is_remote(self.scratch):
            return location
        version = fingerprint(storage.walk(location))
        copy = storage.join(self.scratch, "copies", version, os.path.basename(location))
        if not storage.exists(copy):
            with storage.staged_file(copy) as path:
                storage.link_or_copy(location, path)
        return copy


def _signature(value: object) -> object:
    if isinstance(value, Path):
        return storage.walk(value)
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value)
