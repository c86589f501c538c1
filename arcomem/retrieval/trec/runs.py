"""Reads TREC runs and relevance judgments."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from arcomem.common.errors import UsageError
from arcomem.common.text import open_text
from arcomem.retrieval.trec.tables import ID_KEYS, named_columns, table_rows

Run = dict[str, dict[str, float]]
"""Topic, then docno, to score."""
Judgments = dict[str, dict[str, float]]
"""Topic, then docno, to grade of relevance."""

_DOCNO_KEYS = ("docno", "docid", "doc_id", "corpus_id", "document")
_GRADE_KEYS = ("grade", "relevance", "rel", "label", "score")


def read_run(path: Path) -> Run:
    run: Run = {}
    for line, columns in _spaced_rows(open_text(path)):
        if len(columns) < 6:
            raise UsageError(f"{path}:{line}: expected 'topic Q0 docno rank score tag'.")
        topic, _, docno, _, score = columns[:5]
        ranking = run.setdefault(topic, {})
        if docno in ranking:
            raise UsageError(f"{path}:{line}: topic {topic} lists {docno} twice.")
        ranking[docno] = _number(score, path, line)
    return run


def read_judgments(path: Path) -> Judgments:
    """Reads TREC's four columns, or three, or a table whose header names them."""
    text = open_text(path).read()
    rows = table_rows(text)
    _, header = next(rows, (0, []))
    if places := named_columns(header, ID_KEYS, _DOCNO_KEYS, _GRADE_KEYS):
        widths = set(range(max(places) + 1, len(header) + 1))
    else:
        rows, places, widths = _spaced_rows(text.split("\n")), [0, -2, -1], {3, 4}
    judgments: Judgments = {}
    for line, columns in rows:
        if not (widths := widths & {len(columns)}):
            raise UsageError(f"{path}:{line}: expected a judgment, as 'topic 0 docno grade'.")
        topic, docno, written = (columns[place] for place in places)
        grade = _number(written, path, line)
        if judgments.setdefault(topic, {}).setdefault(docno, grade) != grade:
            raise UsageError(f"{path}:{line}: {docno} already has another grade for topic {topic}.")
    return judgments


def _spaced_rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    for number, columns in enumerate(map(str.split, lines), 1):
        if columns and not columns[0].startswith("#"):
            yield number, columns


def _number(text: str, path: Path, line: int) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise UsageError(f"{path}:{line}: '{text}' is not a number.")
    return number
