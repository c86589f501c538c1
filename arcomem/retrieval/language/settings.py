"""Scorers and retrieval models, with their parameters checked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

from arcomem.common.errors import UsageError, suggest
from arcomem.index.scorers import SCORERS, Scorer, number_between
from arcomem.retrieval.language.syntax import Expression, parse_setting
from arcomem.retrieval.tree import DEFAULT, Node

MODES = ("simple", "structured", "explicit")

_DEPENDENCE = {"uniw": 0.8, "odw": 0.15, "uww": 0.05}  # Metzler and Croft (2005), as in Galago
MODELS: dict[str, dict[str, float]] = {
    "sdm": _DEPENDENCE | {"windowLimit": 2},
    "fdm": _DEPENDENCE | {"windowLimit": 3},
    "rm3": {"fbDocs": 10, "fbTerm": 10, "fbOrigWeight": 0.5},  # Indri's and Anserini's defaults
}
"""Each model's parameters, with their defaults."""

_RANGES = {
    "width": (1, 10**9),
    "windowLimit": (2, 10),
    "fbDocs": (1, 1000),
    "fbTerm": (1, 1000),
    "fbOrigWeight": (0, 1),
}
_WEIGHTS = (0, 10**9)


@dataclass(frozen=True)
class Model:
    name: str
    parameters: Mapping[str, float]


def check_keys(expression: Expression, allowed: Collection[str]) -> None:
    for key, value in expression.parameters.items():
        if key not in allowed:
            name, hint = key or value, suggest(key or value, filter(None, allowed))
            raise expression.error(f"{expression.operator} takes no parameter '{name}'.{hint}")


def checked_number(expression: Expression, key: str, text: str) -> float:
    least, most = _RANGES.get(key, _WEIGHTS)
    with expression.blamed():
        value = number_between(key, text, least, most)
    if least and not value.is_integer():  # whatever can't be 0 is a count
        raise expression.error(f"{key} must be a whole number, not '{text}'.")
    return value


def scorer_of(expression: Expression) -> Node:
    """The childless `#feature` that an expression such as `bm25:k=0.9` stands for."""
    name = {"jm": "linear"}.get(expression.operator, expression.operator)
    if name not in SCORERS:
        raise expression.error(f"unknown scorer '{name}'.{_choices(name, SCORERS)}")
    check_keys(expression, [*SCORERS[name], "field"])
    with expression.blamed():
        Scorer.of(
            name, {key: text for key, text in expression.parameters.items() if key != "field"}
        )
    return Node(
        "feature", {DEFAULT: name} | {k: v.lower() for k, v in expression.parameters.items()}
    )


def model_of(expression: Expression) -> Model:
    name = expression.operator
    if name not in MODELS:
        raise expression.error(f"unknown model '{name}'.{_choices(name, MODELS)}")
    check_keys(expression, MODELS[name])
    given = {key: checked_number(expression, key, v) for key, v in expression.parameters.items()}
    return Model(name, MODELS[name] | given)


@lru_cache(maxsize=64)
def parse_scorer(setting: str) -> Node:
    return scorer_of(parse_setting(setting))


@lru_cache(maxsize=64)
def parse_model(setting: str) -> Model:
    return model_of(parse_setting(setting))


def check_mode(mode: str | None) -> None:
    if mode and mode not in MODES:
        raise UsageError(f"Unknown query mode '{mode}'.{_choices(mode, MODES)}")


def _choices(name: str, valid: Collection[str]) -> str:
    return suggest(name, valid) or f" The choices are {', '.join(valid)}."
