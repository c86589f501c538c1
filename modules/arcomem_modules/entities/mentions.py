"""What a finder returns."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple


class Entity(NamedTuple):
    iri: str
    type: str  # a class of schema.org
    name: str
    value: date | None = None


class Mention(NamedTuple):
    begin: int  # in characters of the text
    end: int
    entity: Entity


Finder = Callable[[str], Iterable[Mention]]
