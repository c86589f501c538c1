"""Effectiveness measures, as trec_eval defines them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.retrieval.trec.runs import Judgments, Run

DEFAULT_MEASURES = ("MAP", "P@5", "P@10", "P@30", "recall@1000", "MRR", "nDCG@10", "nDCG")

_RELEVANT = 1  # the least grade that counts as relevant
Grades = Sequence[float]
# Takes the grades of the documents ranked above a cut-off, all the topic's grades, and the cut-off.
Measure = Callable[[Grades, Grades, int | None], float]


def _relevant_ranks(grades: Grades) -> list[int]:
    return [rank for rank, grade in enumerate(grades, 1) if grade >= _RELEVANT]


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _average_precision(ranked: Grades, judged: Grades, depth: int | None) -> float:
    precisions = (found / rank for found, rank in enumerate(_relevant_ranks(ranked), 1))
    return _ratio(sum(precisions), len(_relevant_ranks(judged)))


def _precision(ranked: Grades, judged: Grades, depth: int | None) -> float:
    return _ratio(len(_relevant_ranks(ranked)), depth or len(ranked))


def _recall(ranked: Grades, judged: Grades, depth: int | None) -> float:
    return _ratio(len(_relevant_ranks(ranked)), len(_relevant_ranks(judged)))


def _reciprocal_rank(ranked: Grades, judged: Grades, depth: int | None) -> float:
    return _ratio(1, min(_relevant_ranks(ranked), default=0))


def _ndcg(ranked: Grades, judged: Grades, depth: int | None) -> float:
    def gain(grades: Grades) -> float:
        return sum(max(grade, 0) / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))

    return _ratio(gain(ranked), gain(sorted(judged, reverse=True)[:depth]))


_MEASURES: dict[str, Measure] = {
    "map": _average_precision,
    "p": _precision,
    "recall": _recall,
    "mrr": _reciprocal_rank,
    "ndcg": _ndcg,
}


def _parse_measure(name: str) -> tuple[Measure, int | None]:
    parts = re.fullmatch(r"([a-z]+)(?:@([1-9]\d{0,8}))?", name.lower())
    if not parts or parts[1] not in _MEASURES:
        raise UsageError(
            f"Unknown measure '{name}'. The measures are MAP, P, recall, MRR and nDCG, "
            "each with an optional cut-off, as in P@10."
        )
    return _MEASURES[parts[1]], int(parts[2]) if parts[2] else None


def evaluate(
    run: Run,
    judgments: Judgments,
    measures: Iterable[str] = DEFAULT_MEASURES,
    complete: bool = False,
) -> dict[str, dict[str, float]]:
    """Each measure's value for each judged topic in the run, or with `complete` for every one."""
    parsed = {name: _parse_measure(name) for name in measures}
    _require_overlap(run, judgments)
    values: dict[str, dict[str, float]] = {name: {} for name in parsed}
    for topic, grades in judgments.items():
        if topic not in run and not complete:
            continue
        # trec_eval ignores the rank column, and breaks ties by docno, descending.
        ranking = sorted(((score, docno) for docno, score in run.get(topic, {}).items()))[::-1]
        ranked, judged = [grades.get(docno, 0) for _, docno in ranking], list(grades.values())
        for name, (measure, depth) in parsed.items():
            values[name][topic] = measure(ranked[:depth], judged, depth)
    return values


def means(values: dict[str, dict[str, float]]) -> dict[str, float]:
    return {name: fmean(by_topic.values()) for name, by_topic in values.items()}


def _require_overlap(run: Run, judgments: Judgments) -> None:
    """Ids that are spelt differently in the two files would otherwise pass for a score of 0."""

    def docnos(table: Run) -> set[str]:
        return {docno for row in table.values() for docno in row}

    for what, ours, theirs in (
        ("topic", set(run), set(judgments)),
        ("document", docnos(run), docnos(judgments)),
    ):
        if ours.isdisjoint(theirs):
            raise ArcomemError(
                f"The run and the judgments share no {what} id: "
                f"the run has {_examples(ours)}, and the judgments have {_examples(theirs)}."
            )


def _examples(ids: set[str]) -> str:
    return ", ".join(sorted(ids)[:3]) + (" and more" if len(ids) > 3 else "") or "none"
