"""Lays out rows as aligned text for a terminal."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?[\d.,]+(%|x| ?[a-zA-Zµ]{1,2})?|-?")


def printable(value: object) -> str:
    """One line of text, in which a crawled page can't send escape codes to the terminal."""
    return _CONTROL.sub(" ", str(value))


def tabulate(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers are aligned to the right, and all others to the left."""
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        cells = ["" if value is None else printable(value) for value in (title, *values)]
        align = str.rjust if all(map(_NUMBER.fullmatch, cells[1:])) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
