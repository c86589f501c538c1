"""A verified job: its classes found, its parameters converted and its stages in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from arcomem.tupleflow.names import name_of
from arcomem.tupleflow.parameters import InputPath, parameters_of
from arcomem.tupleflow.steps import Step
from arcomem.tupleflow.types import Order, format_order, type_name


class Stream(NamedTuple):
    """What flows at some point of a job."""

    type: Any
    order: Order = ()

    def __str__(self) -> str:
        order = f"by '{format_order(self.order)}'" if self.order else "in no order"
        return f"{type_name(self.type)} {order}"


class BoundStep(NamedTuple):
    cls: type[Step]
    values: dict[str, Any]
    line: int | None


class Fork(NamedTuple):
    groups: list["Chain"]


# A chain ends in a processor, a fork, or the id of an output.
Chain = list[BoundStep | Fork | str]


class Partitioning(NamedTuple):
    key: tuple[str, ...] = ()
    parts: int = 1

    def file(self, endpoint: str, part: int) -> str:
        return ".".join([endpoint, *self.key, f"{part}-of-{self.parts}", "run"])


class Feed(NamedTuple):
    """Where an input's tuples come from."""

    producers: list[tuple[str, str]]  # stage and endpoint
    partitioning: Partitioning
    each: bool
    line: int | None


@dataclass
class StagePlan:
    id: str
    inputs: dict[str, Stream]
    outputs: dict[str, Stream]
    start: str | None = None  # the input that the chain starts from, unless a source does
    chain: Chain = field(default_factory=list)
    feeds: dict[str, Feed] = field(default_factory=dict)
    partitionings: dict[str, list[Partitioning]] = field(default_factory=dict)  # by output
    count: int = 1

    @property
    def producers(self) -> set[str]:
        return {stage for feed in self.feeds.values() for stage, _ in feed.producers}

    @property
    def self_contained(self) -> bool:
        classes = [each for step in self.steps() for each in (step.cls, *step.values.values())]
        return all(c.self_contained for c in classes if isinstance(c, type) and issubclass(c, Step))

    def steps(self) -> Iterator[BoundStep]:
        return _steps(self.chain)


@dataclass
class Plan:
    """As text, it is the graph of the stages."""

    stages: dict[str, StagePlan]  # producers before their consumers
    folders: list[Path]  # where users' classes are found
    reads: list[str]  # the locations that steps' parameters name
    writes: list[str]

    def redirect_reads(self, copy_of: Callable[[str], str]) -> None:
        """Has the steps read what the job itself does not write from other locations."""
        copies = {path: copy_of(path) for path in self.reads}
        for step in (step for stage in self.stages.values() for step in stage.steps()):
            for parameter in parameters_of(step.cls):
                if isinstance(parameter, InputPath) and (paths := parameter.listed(step.values)):
                    paths = [copies.get(path, path) for path in paths]
                    step.values[parameter.attribute] = paths if parameter.many else paths[0]

    def __str__(self) -> str:
        return "\n".join(line for stage in self.stages.values() for line in _describe(stage))


def _steps(chain: Chain) -> Iterator[BoundStep]:
    for link in chain:
        if isinstance(link, BoundStep):
            yield link
        elif isinstance(link, Fork):
            for group in link.groups:
                yield from _steps(group)


def _describe(stage: StagePlan) -> Iterator[str]:
    yield f"{stage.id} ({stage.count} instance{'s' * (stage.count != 1)})"
    for id, feed in stage.feeds.items():
        producers = ", ".join(producer for producer, _ in feed.producers)
        how = "each" if feed.each else "combined"
        key = f", hashed on {' '.join(feed.partitioning.key)}" if feed.partitioning.key else ""
        yield f"  input {id} <- {producers}: {stage.inputs[id]} ({how}{key})"
    yield from _describe_chain(stage.chain, "  ")


def _describe_chain(chain: Chain, indent: str) -> Iterator[str]:
    for link in chain:
        if isinstance(link, Fork):
            for group in link.groups:
                yield f"{indent}group"
                yield from _describe_chain(group, indent + "  ")
        else:
            yield indent + (f"output {link}" if isinstance(link, str) else name_of(link.cls))
