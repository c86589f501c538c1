"""Reads a node's parameters and children, and refuses those that make no sense."""

from arcomem.common.errors import UsageError
from arcomem.index.scorers import Scorer, number_between
from arcomem.retrieval.evaluation.proximity import UNLIMITED
from arcomem.retrieval.tree import DEFAULT, Node

HEAVIEST = 1e30


def children_of(node: Node, count: int | None = None) -> tuple[Node, ...]:
    """Exactly so many children, or else at least one."""
    given = len(node.children)
    if given != (count or max(given, 1)):
        wanted = f"{count or 'at least 1'} argument{'s' if count and count > 1 else ''}"
        raise UsageError(f"#{node.operator} takes {wanted}, not {given}.")
    return node.children


def width_of(node: Node) -> int:
    width = node.parameters.get("width", UNLIMITED)
    return int(min(number_between(f"#{node.operator}'s width", width, 0, 1e30), UNLIMITED))


def weight_of(node: Node, key: str = "weight", least: float = -HEAVIEST) -> float:
    weight = node.parameters.get(key, 1.0)
    return number_between(f"#{node.operator}'s weight", weight, least, HEAVIEST)


def weights_of(node: Node, least: float = -HEAVIEST) -> list[float]:
    return [weight_of(node, str(child), least) for child in range(len(node.children))]


def scorer_of(feature: Node) -> Scorer:
    own = {key: value for key, value in feature.parameters.items() if key not in (DEFAULT, "field")}
    return Scorer.of(feature.name, own)
