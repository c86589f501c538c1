"""Finds the names in a user's own list."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from arcomem import ArcomemError
from arcomem.common.text import open_text
from arcomem.triples.vocabulary import mint
from arcomem_modules.entities.mentions import Entity, Mention
from arcomem_modules.entities.phrases import Phrases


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
    """Each name's type. A line is a name, or a name, a tab and a class of schema.org."""
    if not path.is_file():
        raise ArcomemError(f"{path} is not a file of names.")
    types = {}
    for number, line in enumerate(open_text(path), 1):
        try:
            cells = next(csv.reader([line], delimiter="\t", strict=True))
        except csv.Error:  # quotes that belong to the name, rather than a spreadsheet's
            cells = line.split("\t")
        name, type, *rest = [" ".join(cell.split()) for cell in [*cells, "", ""]]
        if any(rest) or not re.fullmatch(r"[A-Za-z]*" if name else "", type):
            raise ArcomemError(
                f"{path}:{number}: expected a name, and perhaps a tab and a type such as Person."
            )
        if name:
            types[name] = type[:1].upper() + type[1:] or "Thing"
    if not types:
        raise ArcomemError(f"{path} holds no names.")
    return types
