"""Converts between flat queries and the trees that mean the same."""

from arcomem.index.scorers import BINNED, Scorer
from arcomem.retrieval.evaluation.flat import (
    HEAVIEST,
    FlatQuery,
    is_term,
    split_window,
    window_clause,
)
from arcomem.retrieval.evaluation.parameters import scorer_of, weight_of, width_of
from arcomem.retrieval.tree import Node, leaf


def flatten(tree: Node) -> tuple[Scorer, FlatQuery] | None:
    """A tree's one scorer and its clauses, if it is a weighted sum of terms and their windows."""
    scorers: set[Scorer] = set()
    query: dict[str, float] = {}
    pending = [(tree, 1.0)]
    for node, weight in pending:
        match node.operator, node.children:
            case "combine", children:
                pending += [(child, weight) for child in children]
                continue
            case "scale", (child,):
                pending.append((child, weight * weight_of(node)))
                continue
            case "binned", _:
                scorer, clause = BINNED, _term(node)
            case "feature", (child,) if not node.parameters.keys() & {"class", "field"}:
                scorer, clause = scorer_of(node), _clause(child)
            case _:
                return None
        if not clause or not 0 <= weight <= HEAVIEST:  # Pruning needs bounds.
            return None
        scorers.add(scorer)
        query[clause] = query.get(clause, 0.0) + weight
    return (scorers.pop(), query) if len(scorers) == 1 else None


def clause_tree(clause: str) -> Node:
    """The tree of a clause's counts."""
    if is_term(clause):
        return leaf("counts", clause)
    terms, width, ordered = split_window(clause)
    children = tuple(leaf("positions", term) for term in terms)
    return Node("ordered" if ordered else "unordered", {"width": width}, children)


def _clause(node: Node) -> str | None:
    if node.operator in ("positions", "counts"):
        return _term(node)
    is_window = node.operator in ("ordered", "unordered") and len(node.children) > 1
    if is_window and all(child.operator == "positions" and _term(child) for child in node.children):
        terms = [child.name for child in node.children]
        return window_clause(terms, width_of(node), node.operator == "ordered")
    return None


def _term(node: Node) -> str | None:
    return node.name if node.name.isprintable() else None
