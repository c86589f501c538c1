"""Writes CSV in which crawled text can't become a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?([eE][-+]?\d+)?\Z)(\s*[-+=@]|[\t\r])")


def write_csv(stream: IO[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(stream).writerows([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
