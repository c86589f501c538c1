"""Verifies one stage: its endpoints, its steps' parameters, and that each step fits the last."""

import re
from pathlib import Path
from typing import Any

from arcomem.common.errors import UsageError, suggest
from arcomem.tupleflow.faults import UNKNOWN, Faults
from arcomem.tupleflow.model import Call, Endpoint, Input, Link, Multi, Output, Stage
from arcomem.tupleflow.names import find_class, name_of
from arcomem.tupleflow.parameters import REQUIRED, SideEndpoint, SideInput, parameters_of
from arcomem.tupleflow.plan import BoundStep, Chain, Fork, StagePlan, Stream
from arcomem.tupleflow.steps import Processor, Source, StandardStep, Step, create, defines
from arcomem.tupleflow.types import class_of, has_batches, parse_order, type_name

MAX_LINKS = 100  # each step calls the next, and the stack is finite
# Ids become file names.
_ID = re.compile(r"\w[\w.-]{0,79}")


class StageCheck:
    def __init__(self, stage: Stage, folder: Path, faults: Faults) -> None:
        self._stage, self._folder, self._faults = stage, folder, faults
        self._plan = StagePlan(stage.id, self._declare(stage.inputs), self._declare(stage.outputs))
        self._declared = {"input": self._plan.inputs, "output": self._plan.outputs}
        self._used: set[tuple[str, str]] = set()
        self._all_steps_known = True
        self._links = 0

    def plan(self) -> StagePlan:
        stage, links = self._stage, self._stage.steps
        self._check_id(stage.id, stage.line)
        for mention in stage.mentions:
            self._endpoint(*mention)
        stream = None
        if links and isinstance(first := links[0], Input):
            self._plan.start, links = first.id, links[1:]
            stream = self._use("input", first.id, first.line)
        self._plan.chain = self._chain(links, stream, stage.line)
        for direction, endpoints in ("input", stage.inputs), ("output", stage.outputs):
            verb = "reads" if direction == "input" else "writes"
            for point in endpoints:
                if point.id and self._all_steps_known and (direction, point.id) not in self._used:
                    self._faults.add(point.line, f"no step {verb} the {direction} '{point.id}'.")
        return self._plan

    def _declare(self, endpoints: list[Endpoint]) -> dict[str, Stream]:
        streams = {}
        for point in endpoints:
            self._check_id(point.id, point.line)
            if point.id in streams:
                self._faults.add(point.line, f"the endpoint '{point.id}' is declared twice.")
            streams[point.id] = self._faults.stream(point.cls, point.order, point.line)
        return streams

    def _check_id(self, id: str, line: int | None) -> None:
        if id and not _ID.fullmatch(id):
            self._faults.add(
                line, f"the id '{id}' must be up to 80 letters, digits, _, - and dots."
            )

    def _chain(self, links: list[Link], stream: Stream | None, line: int | None) -> Chain:
        """Binds the links, given what flows into the first: None at the start of a stage."""
        chain: Chain = []
        self._links += len(links)
        if self._links > MAX_LINKS:
            self._faults.stop(self._stage.line, f"a stage may have {MAX_LINKS} steps at most.")
        if not links:
            self._faults.add(line, f"<{'steps' if stream is None else 'group'}> holds no step.")
        for link in links:
            needs_input = isinstance(link, Output | Multi) or link is not links[0]
            if isinstance(link, Input):
                self._faults.add(link.line, "<input> must be the first step of its stage.")
                stream = self._use("input", link.id, link.line)
                continue
            if stream is None and needs_input:
                self._faults.add(link.line, "nothing flows into this step; is a <multi> missing?")
                stream = UNKNOWN
            if isinstance(link, Call):
                stream = self._call(link, stream, chain)
                continue
            assert stream is not None
            if isinstance(link, Multi):
                groups = link.groups or [[]]
                chain.append(Fork([self._chain(group, stream, link.line) for group in groups]))
            else:
                wanted = self._use("output", link.id, link.line)
                self._fit(stream, wanted, f"the output '{link.id}'", link.line)
                chain.append(link.id)
            stream = None
        if links and stream not in (None, UNKNOWN):
            message = "this step's results go nowhere; end with an <output> or a Processor."
            self._faults.add(links[-1].line, message)
        return chain

    def _call(self, call: Call, stream: Stream | None, chain: Chain) -> Stream | None:
        """Adds the step to the chain, and returns what flows out of it."""
        name = name_of(call.cls).rpartition(".")[2]
        if cls := self._step_class(call):
            with self._faults.caught(call.line, f"{name}: "):
                if (values := self._values(cls, call)) is not None:
                    chain.append(BoundStep(cls, values, call.line))
                    step = create(cls, values)
                    self._check_sides(step, call.line)
                    step.check()
                    self._check_input(step, stream, call.line)
                    return _output_of(step)
        if cls is None or any(isinstance(each, SideEndpoint) for each in parameters_of(cls)):
            self._all_steps_known = False  # it may have been the one to use an endpoint
        return UNKNOWN

    def _step_class(self, call: Call) -> type[Step] | None:
        if call.cls:
            with self._faults.caught(call.line):
                cls = find_class(call.cls)
                if issubclass(cls, Source | StandardStep | Processor):
                    return cls
                raise UsageError(f"{cls.__name__} is not a Source, StandardStep or Processor.")
        return None

    def _values(self, cls: type[Step], call: Call) -> dict[str, Any] | None:
        """The converted parameters, or None if any is wrong."""
        faults, before = self._faults, len(self._faults.problems)
        parameters = parameters_of(cls)
        by_name = {name: parameter for parameter in parameters for name in parameter.names}
        given: dict[str, list[Any]] = {}
        for setting in call.settings:
            if (parameter := by_name.get(setting.name)) is None:
                hint = suggest(setting.name, by_name)
                faults.add(setting.line, f"{cls.__name__} has no parameter '{setting.name}'.{hint}")
                continue
            with faults.caught(setting.line, f"<{setting.name}>: "):
                if parameter.attribute in given and not parameter.many:
                    raise UsageError("it may be given only once.")
                values = given.setdefault(parameter.attribute, [])
                values.append(parameter.convert(setting.value, self._folder))
        for parameter in parameters:
            if parameter.default is REQUIRED and parameter.attribute not in given:
                faults.add(call.line, f"{cls.__name__} needs <{parameter.names[0]}>.")
        if len(faults.problems) > before:
            return None
        return {
            parameter.attribute: values if parameter.many else values[0]
            for parameter in parameters
            if (values := given.get(parameter.attribute, []))
        }

    def _check_sides(self, step: Step, line: int | None) -> None:
        for side in parameters_of(type(step)):
            if isinstance(side, SideEndpoint):
                id, own = getattr(step, side.attribute), Stream(side.type, parse_order(side.order))
                if isinstance(side, SideInput):
                    self._fit(self._use("input", id, line), own, type(step).__name__, line)
                else:
                    self._fit(own, self._use("output", id, line), f"the output '{id}'", line)

    def _check_input(self, step: Step, stream: Stream | None, line: int | None) -> None:
        if isinstance(step, Source):
            if not defines(step, "run"):
                raise UsageError("a Source must define run().")
            if stream not in (None, UNKNOWN):
                raise UsageError("a Source must be the first step of its stage.")
        elif not defines(step, "process") and not defines(step, "process_batch"):
            raise UsageError("it must define process() or process_batch().")
        elif stream is None:
            raise UsageError("a stage must start with an <input> or a Source.")
        else:
            wanted = Stream(step.input_type, parse_order(step.input_order))
            self._fit(stream, wanted, type(step).__name__, line)
            if stream != UNKNOWN and not (has_batches(stream.type) or defines(step, "process")):
                raise UsageError(f"{type_name(stream.type)} has no batches; define process().")

    def _fit(self, stream: Stream, wanted: Stream, receiver: str, line: int | None) -> None:
        if UNKNOWN in (stream, wanted):
            return
        if not issubclass(class_of(stream.type), class_of(wanted.type)):
            given, taken = type_name(stream.type), type_name(wanted.type)
            if given == taken:
                given, taken = name_of(stream.type), name_of(wanted.type)
            self._faults.add(line, f"{receiver} takes {taken}, but is given {given}.")
        elif stream.order[: len(wanted.order)] != wanted.order:
            message = f"{receiver} takes {wanted}, but is given {stream}; put a Sorter before it."
            self._faults.add(line, message)

    def _use(self, direction: str, id: str, line: int | None) -> Stream:
        stream = self._endpoint(direction, id, line)
        if direction == "output" and stream.order and (direction, id) in self._used:
            self._faults.add(line, f"the output '{id}' is ordered, so only one step may write it.")
        self._used.add((direction, id))
        return stream

    def _endpoint(self, direction: str, id: str, line: int | None) -> Stream:
        declared = self._declared[direction]
        if id and id not in declared:
            message = f"stage '{self._stage.id}' declares no {direction} '{id}'."
            self._faults.add(line, message + suggest(id, declared))
        return declared.get(id, UNKNOWN)


def _output_of(step: Step) -> Stream | None:
    if isinstance(step, Processor):
        return None
    if not isinstance(class_of(step.output_type), type):
        raise UsageError("it must declare a class as its output_type.")
    return Stream(step.output_type, parse_order(step.output_order))
