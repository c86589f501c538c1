"""Runs one instance of a stage, on whichever machine the engine has chosen."""

from pathlib import Path
from typing import Any

from arcomem import storage
from arcomem.storage.manifest import Format, checksum, write_manifest
from arcomem.tupleflow.context import Context, stamp
from arcomem.tupleflow.endpoints import Inlet, Outlet
from arcomem.tupleflow.flow import ForkPipe, Pipe, RunningStep
from arcomem.tupleflow.parameters import (
    INSTANCE,
    InputPath,
    OutputPath,
    SideInput,
    SideOutput,
    parameters_of,
)
from arcomem.tupleflow.plan import BoundStep, Chain, Fork
from arcomem.tupleflow.steps import create
from arcomem.tupleflow.tasks import InstanceTask, Receipt

FORMAT = Format("TupleFlow instance", 1)


def run_instance(task: InstanceTask, scratch: Path) -> Receipt:
    with storage.staging(task.location) as staged:
        files = storage.join(task.location, "files")
        context = Context(
            task.number, task.stage.count, task.memory, scratch, staged / "files", files
        )
        context.folder.mkdir()
        with context.exits:
            _Instance(task, context, staged).run()
        checksums = {path.name: checksum(path) for path in staged.glob("*.run")}
        write_manifest(staged, FORMAT)
    made = {location: stamp(location) for location in [task.location, *context.written]}
    return Receipt(context.stamps | made, checksums, dict(context.counters))


class _Instance:
    def __init__(self, task: InstanceTask, context: Context, folder: Path) -> None:
        self._stage = stage = task.stage
        self._context = context
        self._inlets = {
            id: Inlet(stream, task.files(id), context.scratch)
            for id, stream in stage.inputs.items()
        }
        self._outlets = {
            id: Outlet(id, stream, stage.partitionings[id], folder, context.exits)
            for id, stream in stage.outputs.items()
        }

    def run(self) -> None:
        stage = self._stage
        if stage.start is None:
            self._start(stage.chain).run()
        else:
            pipe = self._pipe(stage.chain, stage.inputs[stage.start].type)
            for batch in self._inlets[stage.start].batches():
                pipe.send_batch(batch)
            pipe.close()
        for outlet in self._outlets.values():
            outlet.pipe.close()

    def _pipe(self, chain: Chain, carried: Any) -> Pipe:
        first = chain[0]
        if isinstance(first, str):
            return self._outlets[first].pipe
        if isinstance(first, Fork):
            return ForkPipe(carried, [self._pipe(group, carried) for group in first.groups])
        return self._start(chain).pipe(carried)

    def _start(self, chain: Chain) -> RunningStep:
        bound, *rest = chain
        assert isinstance(bound, BoundStep)
        step = create(bound.cls, self._values(bound))
        step.context = self._context
        return RunningStep(step, bound.line, self._pipe(rest, step.output_type) if rest else None)

    def _values(self, bound: BoundStep) -> dict[str, Any]:
        """The step's parameters as this instance sees them, with its files declared."""
        context, values = self._context, dict(bound.values)
        for parameter in parameters_of(bound.cls):
            if isinstance(parameter, InputPath):
                for path in parameter.listed(values):
                    context.reads(path)
            elif isinstance(parameter, OutputPath) and (paths := parameter.listed(values)):
                paths = [path.replace(INSTANCE, str(context.instance)) for path in paths]
                context.written.update(paths)
                values[parameter.attribute] = paths if parameter.many else paths[0]
            elif isinstance(parameter, SideInput):
                values[parameter.attribute] = self._inlets[parameter.listed(values)[0]]
            elif isinstance(parameter, SideOutput):
                values[parameter.attribute] = self._outlets[parameter.listed(values)[0]]
        return values
