"""Finds the names in a user's own list."""

import csv
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from arcomem import ArcomemError
from arcomem.common.text import open_text
from arcomem.triples.vocabulary import mint
from arcomem_modules.entities.mentions import Entity, Mention
from arcomem_modules.entities.phrases import Phrases

_CLASSES = ["Person", "Organization", "Place", "Event", "Product", "CreativeWork", "Thing"]
_TYPES = {name.lower(): name for name in _CLASSES} | {"organisation": "Organization", "": "Thing"}


class Names:
    def __init__(self, path: Path) -> None:
        types = read_names(path)
        self._entities = {name: named(type, name) for name, type in types.items()}
        self._phrases = Phrases(types)

    def __call__(self, text: str) -> Iterator[Mention]:
        for begin, end, name in self._phrases.find(text):
            yield Mention(begin, end, self._entities[name])


def named(type: str, name: str) -> Entity:
    """An entity that is known by its name alone."""
    return Entity(mint(type.lower(), name), type, name)


def read_names(path: Path) -> dict[str, str]:
    """Each name's type, from a list of names or a table of names and types."""
    if not path.is_file():
        raise ArcomemError(f"{path} is not a file of names.")
    types: dict[str, str] = {}
    for number, (name, written, *rest) in _rows(path):
        if any(rest) or (written and not name):
            raise ArcomemError(
                f"{path}:{number}: expected a name and then at most a type. "
                "In any other table, head those columns 'name' and 'type'."
            )
        if (type := _TYPES.get(written.lower())) is None:
            raise ArcomemError(f"{path}:{number}: '{written}' is none of {', '.join(_CLASSES)}.")
        if name and types.setdefault(name, type) != type:
            raise ArcomemError(f"{path}:{number}: '{name}' has the type {types[name]} already.")
    if not types:
        raise ArcomemError(f"{path} holds no names.")
    return types


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows. If there are headings, the rows below them, with just those two columns."""
    lines = unicodedata.normalize("NFC", open_text(path).read()).split("\n")
    delimiter = next((d for d in "\t,;|" if _divides(d, lines)), "\t")
    rows = [[*_cells(line, delimiter), "", ""] for line in lines]
    for number, row in enumerate(rows, 1):
        headings = [cell.lower() for cell in row]
        if "name" in headings and (number == 1 or "type" in headings):
            columns = headings.index("name"), headings.index("type") if "type" in headings else -1
            below = ([(row + [""] * column)[column] for column in columns] for row in rows[number:])
            return enumerate(below, number + 1)
    return enumerate(rows, 1)


def _divides(delimiter: str, lines: list[str]) -> bool:
    """Names hold commas too: one divides cells only in a file where it sets off a type."""
    rows = (_cells(line.lower(), delimiter) for line in lines if delimiter in line)
    return any(cell in _TYPES or cell == "name" for row in rows for cell in row if cell)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # quotes that belong to the name, rather than a spreadsheet's
        cells = line.split(delimiter)
    return [" ".join(cell.split()) for cell in cells]
