"""Turns a plan into the tasks that an engine runs: one for each instance of each stage."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arcomem import storage
from arcomem.common.code import code_fingerprint
from arcomem.common.errors import ArcomemError
from arcomem.common.fingerprint import fingerprint
from arcomem.engines.base import describe_failure
from arcomem.tupleflow.log import logging_to
from arcomem.tupleflow.parameters import parameters_of
from arcomem.tupleflow.plan import Chain, Feed, Fork, Plan, StagePlan
from arcomem.tupleflow.steps import create


class Key(NamedTuple):
    stage: str
    number: int

    def __str__(self) -> str:
        return f"{self.stage}/{self.number}"

    def tuples(self, scratch: storage.Location) -> storage.Location:
        return storage.join(scratch, "tuples", str(self))

    def log(self, scratch: storage.Location) -> storage.Location:
        return storage.join(scratch, "stderr", f"{self.stage}.{self.number}")


class Receipt(NamedTuple):
    """What a finished instance reports."""

    stamps: dict[storage.Location, str | None]  # of all that it read from outside, and wrote
    checksums: dict[str, str]  # of its files of tuples
    counters: dict[str, int]


@dataclass(frozen=True)
class InstanceTask:
    stage: StagePlan
    number: int
    inputs: dict[str, list[tuple[Key, str]]]  # by input, the instances and the files it reads
    work: str  # the fingerprint of the stage's code and parameters
    scratch: storage.Location
    memory: int

    @property
    def key(self) -> Key:
        return Key(self.stage.id, self.number)

    @property
    def location(self) -> storage.Location:
        return self.key.tuples(self.scratch)

    @cached_property
    def producers(self) -> set[Key]:
        return {key for files in self.inputs.values() for key, _ in files}

    def files(self, input: str) -> list[storage.Location]:
        return [storage.join(key.tuples(self.scratch), file) for key, file in self.inputs[input]]

    def fingerprint(self, receipts: Mapping[Key, Receipt]) -> str:
        """Changes with the instance's work and with its input, given its producers' receipts.

        A tuple may name a file that a step opens unannounced, so any new run of a producer counts
        as new input, unless the steps have promised otherwise.
        """
        if self.stage.self_contained:
            inputs: object = {
                id: [receipts[key].checksums[file] for key, file in files]
                for id, files in self.inputs.items()
            }
        else:
            runs = [receipts[key].stamps for key in sorted(self.producers)]
            inputs = [self.stage.count, self.inputs, runs]
        return fingerprint(self.work, self.scratch, inputs)

    def __call__(self) -> Receipt:
        """Runs the instance, with whatever it prints going to its log."""
        from arcomem.tupleflow.flow import StepError
        from arcomem.tupleflow.instance import run_instance

        # Spills belong on the disk that the user chose, where the task can reach it.
        spills = None if storage.is_remote(self.scratch) else Path(self.scratch, "spills")
        if spills:
            spills.mkdir(parents=True, exist_ok=True)
        with (
            logging_to(self.key.log(self.scratch)),
            tempfile.TemporaryDirectory(prefix="tupleflow-", dir=spills) as scratch,
        ):
            try:
                return run_instance(self, Path(scratch))
            except (StepError, OSError) as error:
                raise ArcomemError(_describe(error)) from None


def tasks_of(plan: Plan, scratch: storage.Location, memory: int) -> Iterator[InstanceTask]:
    """Every instance, after those that it reads from."""
    for stage in plan.stages.values():
        work = fingerprint(
            stage.start,
            _identity(stage.chain),
            [(id, _identity_of(s.type), s.order) for id, s in stage.outputs.items()],
            stage.partitionings,
        )
        for number in range(stage.count):
            inputs = {id: _sources(feed, number, plan) for id, feed in stage.feeds.items()}
            yield InstanceTask(stage, number, inputs, work, scratch, memory)


def _sources(feed: Feed, number: int, plan: Plan) -> list[tuple[Key, str]]:
    """The producers' instances and files that one instance of the consumer reads."""
    scheme = feed.partitioning
    parts = [number] if feed.each and scheme.key else range(scheme.parts)
    files = [
        (Key(stage, instance), scheme.file(endpoint, part))
        for stage, endpoint in feed.producers
        for instance in range(plan.stages[stage].count)
        for part in parts
    ]
    return [files[number]] if feed.each and not scheme.key else files


def _identity(chain: Chain) -> list[object]:
    """All that decides what a chain does: its shape, its code and its parameters."""
    parts: list[object] = []
    for link in chain:
        if isinstance(link, str):
            parts.append(link)
        elif isinstance(link, Fork):
            parts.append([_identity(group) for group in link.groups])
        else:
            values = [
                [_identity_of(value) for value in parameter.listed(link.values)]
                for parameter in parameters_of(link.cls)
            ]
            parts.append([_identity_of(link.cls), values, create(*link[:2]).fingerprint()])
    return parts


def _identity_of(value: object) -> object:
    return code_fingerprint(value) if isinstance(value, type) else value


def _describe(error: BaseException) -> str:
    """The steps that failed, and the cause with its traceback from the step's own code on."""
    from arcomem.tupleflow.flow import StepError

    if isinstance(error, StepError) and error.__cause__:
        return f"{error}: {_describe(error.__cause__)}"
    if isinstance(error, OSError) and error.strerror:
        return str(error)
    frame = error.__traceback__
    return describe_failure(error.with_traceback(frame and frame.tb_next))
