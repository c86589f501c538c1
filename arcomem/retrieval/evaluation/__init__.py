"""Evaluates explicit query trees, which `arcomem.retrieval.tree` describes."""

from arcomem.retrieval.evaluation.custom import CountOperator, ExtentOperator, ScoreOperator
from arcomem.retrieval.evaluation.evaluator import Evaluator
from arcomem.retrieval.evaluation.flat import FlatQuery, is_term, window_clause

__all__ = [
    "CountOperator",
    "Evaluator",
    "ExtentOperator",
    "FlatQuery",
    "ScoreOperator",
    "is_term",
    "window_clause",
]
