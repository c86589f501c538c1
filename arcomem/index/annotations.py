"""Reads what other files say of documents, by docno or URL: priors, and more text for a field."""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import NamedTuple, TypeVar

import orjson

from arcomem import storage
from arcomem.index.parsers.blocks import FileRange

ANCHOR = "anchor"

_T = TypeVar("_T")
_LAST_CELL = re.compile(r"(.*[^\s,;])[\s,;]+([^\s,;]+)")
_DECIMAL_COMMA = re.compile(r'[\s,;]"?[+-]?\d+,\d+(?:[eE][+-]?\d+)?"?$')
_PAIRS = re.compile(r"part-\d+")


class Annotation(NamedTuple):
    key: str
    name: str
    value: float | str


def read_priors(name: str, location: storage.Location) -> Iterator[Annotation]:
    pairs = _read(location, _prior, "a docno or URL, a tab and a number such as -1.5")
    return (Annotation(key, name, value) for key, value in pairs)


def read_anchors(location: storage.Location) -> Iterator[Annotation]:
    pairs = _read(location, lambda line: _cells(line, 1), "a docno or URL, a tab and text")
    return (Annotation(key, ANCHOR, text) for key, text in pairs)


def read_module_output(location: storage.Location) -> Iterator[Annotation]:
    """Of the pairs whose values are objects: the log of each positive number, and anchor text."""
    for file in storage.walk(location):
        if not _PAIRS.fullmatch(PurePath(file.location).name):
            continue
        for *_, line in FileRange(file.location).lines():
            key, _, members = line.partition("\t")
            if not (key.startswith('"') and members.startswith("{")):
                break  # another kind of output
            key = orjson.loads(key)
            for name, value in orjson.loads(members).items():
                if name == ANCHOR and isinstance(value, str):
                    yield Annotation(key, name, value)
                elif type(value) in (int, float) and value > 0:
                    yield Annotation(key, name, math.log(value))


def _read(
    location: storage.Location, parse: Callable[[str], tuple[str, _T]], expected: str
) -> Iterator[tuple[str, _T]]:
    file = FileRange(location)
    for count, (offset, number, line) in enumerate(file.lines()):
        try:
            if not line.startswith("#") and line.strip(",;"):
                yield parse(line)
        except ValueError:
            is_heading = count == 0 and not re.search(r"\d", line)
            if not is_heading:
                message = f"expected {expected}, not {line[:80]!r}."
                raise file.fault(offset, number, message) from None


def _prior(line: str) -> tuple[str, float]:
    line = line.strip("\t ,;")
    if "\t" not in line and (cells := _LAST_CELL.fullmatch(line)):
        if _DECIMAL_COMMA.search(line):  # the number's first half would pass for part of the key
            raise ValueError(line)
        line = "\t".join(cells.groups())
    key, value = _cells(line)
    if not float(value) < math.inf:
        raise ValueError(value)
    return key, float(value)


def _cells(line: str, most_splits: int = -1) -> tuple[str, str]:
    key, value = (cell.strip().strip('"') for cell in line.split("\t", most_splits))
    return key, value
