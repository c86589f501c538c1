"""The parts of a job as written, before any name in it is looked up."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

ClassRef = str | type


@dataclass(kw_only=True)
class Written:
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass
class Setting(Written):
    name: str
    value: ClassRef


@dataclass
class Call(Written):
    """A `<step>`."""

    cls: ClassRef
    settings: list[Setting] = field(default_factory=list)


@dataclass
class Input(Written):
    id: str


@dataclass
class Output(Written):
    id: str


@dataclass(init=False)
class Multi(Written):
    """Sends every item down each of its groups of steps."""

    groups: list[list["Link"]]

    def __init__(self, *groups: Iterable["Link | ClassRef"], line: int | None = None) -> None:
        self.groups = [links_of(group) for group in groups]
        self.line = line


Link = Input | Call | Multi | Output


@dataclass
class Endpoint(Written):
    id: str
    cls: ClassRef
    order: str = ""


class Mention(NamedTuple):
    """An endpoint named in the guidebook's `<dependencies>`, or by a step's `data` attribute."""

    direction: str
    id: str
    line: int | None


@dataclass
class Stage(Written):
    id: str
    steps: list[Link] = field(default_factory=list)
    inputs: list[Endpoint] = field(default_factory=list)
    outputs: list[Endpoint] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list, compare=False)


@dataclass
class End(Written):
    """One end of a connection. Only a consumer has an assignment."""

    stage: str
    endpoint: str
    assignment: str | None = None


@dataclass
class Connection(Written):
    cls: ClassRef
    order: str
    producers: list[End]
    consumers: list[End]
    hash: str | None = None
    hash_count: str | None = None


def step(cls: ClassRef, /, **parameters: Any) -> Call:
    """A step with its parameters. A list repeats a parameter, and None leaves it out."""
    settings = [
        Setting(name, _as_written(value))
        for name, given in parameters.items()
        for value in (given if isinstance(given, list | tuple) else [given])
        if value is not None
    ]
    return Call(cls, settings)


def sort(cls: ClassRef, order: str, **parameters: Any) -> Call:
    """A Sorter step."""
    return step("galago.tupleflow.Sorter", **{"class": cls, "order": order}, **parameters)


def links_of(steps: Iterable[Link | ClassRef]) -> list[Link]:
    return [Call(link) if isinstance(link, str | type) else link for link in steps]


def _as_written(value: object) -> ClassRef:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, type) else str(value)
