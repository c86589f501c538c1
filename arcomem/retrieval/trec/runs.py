"""Reads TREC runs and relevance judgments."""

import math
from collections.abc import Iterator
from pathlib import Path

from arcomem.common.errors import UsageError
from arcomem.common.text import open_text

Run = dict[str, dict[str, float]]
"""Topic, then docno, to score."""
Judgments = dict[str, dict[str, float]]
"""Topic, then docno, to grade of relevance."""

_BEIR_HEADER = ["query-id", "corpus-id", "score"]


def read_run(path: Path) -> Run:
    run: Run = {}
    for place, columns in _rows(path):
        if len(columns) < 6:
            raise UsageError(f"{place}: expected 'topic Q0 docno rank score tag'.")
        topic, _, docno, _, score = columns[:5]
        ranking = run.setdefault(topic, {})
        if docno in ranking:
            raise UsageError(f"{place}: topic {topic} lists {docno} twice.")
        ranking[docno] = _number(score, place)
    return run


def read_judgments(path: Path) -> Judgments:
    """Read TREC's four columns, or BEIR's three."""
    judgments: Judgments = {}
    widths = {3, 4}
    for place, columns in _rows(path):
        if columns == _BEIR_HEADER:
            continue
        if not (widths := widths & {len(columns)}):
            raise UsageError(f"{place}: expected a judgment, as 'topic 0 docno grade'.")
        topic, docno, grade = columns[0], columns[-2], _number(columns[-1], place)
        if judgments.setdefault(topic, {}).setdefault(docno, grade) != grade:
            raise UsageError(f"{place}: {docno} already has another grade for topic {topic}.")
    return judgments


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if (columns := line.split()) and not columns[0].startswith("#"):
                yield f"{path}:{number}", columns


def _number(text: str, place: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise UsageError(f"{place}: '{text}' is not a number.")
    return number
