"""The runner itself: from a configuration to a finished run."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from arcomem.common.errors import UsageError, suggest
from arcomem.common.tabulate import tabulate
from arcomem.config import Configuration, ProcessSettings, load_configuration
from arcomem.engines import Engine, create_engine
from arcomem.runner.safety import check_outputs_are_safe
from arcomem.storage.workspace import Workspace

if TYPE_CHECKING:
    from arcomem.runner.record import RunRecord


@dataclass(frozen=True)
class OfflineProcessRunner:
    """Its settings are those of `offline-runner`. Making one validates them, and writes nothing."""

    configuration: Configuration
    workspace: Workspace
    inputs: Sequence[str] = ()
    engine: str | Engine = "local"
    workers: int | None = None
    hbase: str | None = None
    resume: bool = False
    only: Sequence[str] = ()
    limit: int | None = None

    @classmethod
    def from_file(
        cls,
        path: str | Path,
        workspace: str | Path | None = None,
        inputs: Iterable[str | Path] | str | Path = (),
        **settings: Any,
    ) -> Self:
        found = Workspace.find(workspace)
        archives = [inputs] if isinstance(inputs, str | Path) else inputs
        return cls(load_configuration(path, found), found, [*map(str, archives)], **settings)

    def __post_init__(self) -> None:
        ids = [process.id for process in self.configuration.processes]
        for id in self.only:
            if id not in ids:
                raise UsageError(f"no process has the id '{id}'.{suggest(id, ids)}")
        check_outputs_are_safe(self.configuration, self.workspace, self.inputs)

    @property
    def order(self) -> list[ProcessSettings]:
        """The processes that will run, first to last."""
        return [p for p in self.configuration.processes if not self.only or p.id in self.only]

    def plan(self) -> str:
        rows = (
            (number, p.id, p.element, p.class_name, ", ".join(p.dependencies), p.output)
            for number, p in enumerate(self.order, 1)
        )
        return tabulate(["", "process", "type", "class", "after", "output"], rows)

    def run(self) -> "RunRecord":
        """Returns the record of the run, or raises `RunFailed`, which holds it."""
        with ExitStack() as cleanup:
            engine = self.engine
            if isinstance(engine, str):
                engine = cleanup.enter_context(create_engine(engine, self.workers))
            engine.warm("arcomem.mapreduce.tasks")
            from arcomem.runner.execution import execute  # slow, and a dry run doesn't need it

            return execute(self, engine)
