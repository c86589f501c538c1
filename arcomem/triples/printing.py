"""Prints a query's answer for a person or for the next program in a pipe."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import cast

import pyoxigraph as ox

from arcomem.common.errors import UsageError
from arcomem.common.spreadsheet import write_csv
from arcomem.common.tabulate import tabulate
from arcomem.triples.results import as_rows, is_graph, media_types, plain, write_answer
from arcomem.triples.store import Answer, Reader


def print_answer(answer: Answer, format: str) -> None:
    if format in ("table", "csv"):
        _print_rows(as_rows(answer), format)
        return
    media_type = next((kind for kind in media_types(answer) if kind.endswith(format)), None)
    if media_type is None:
        raise UsageError("Only CONSTRUCT and DESCRIBE give triples, which Turtle needs.")
    write_answer(answer, media_type, sys.stdout.buffer)
    if format == "json":
        sys.stdout.buffer.write(b"\n")


def print_owners(answer: Answer, reader: Reader, format: str) -> None:
    """Prints a row for each triple of the answer and each owner that wrote it."""
    if not is_graph(answer) or format == "turtle":
        raise UsageError(
            "--trace takes a CONSTRUCT or DESCRIBE query, and gives a table, CSV or JSON."
        )
    rows = [["subject", "predicate", "object", "owner"]]
    for triple, owners in reader.owners(cast(Iterator[ox.Triple], answer)).items():
        rows += ([*map(plain, triple), owner] for owner in owners or [""])
    _print_rows(iter(rows), format)


def _print_rows(rows: Iterator[Sequence[str]], format: str) -> None:
    if format == "csv":
        write_csv(sys.stdout, rows)
        return
    header = next(rows)
    if format == "json":
        print(json.dumps([dict(zip(header, row, strict=True)) for row in rows]))
    else:
        print(tabulate(header, rows))
