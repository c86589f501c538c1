"""Converts between flat queries and the trees that mean the same."""

from arcomem.index.scorers import BINNED, Scorer
from arcomem.retrieval.evaluation.flat import FlatQuery, Window
from arcomem.retrieval.evaluation.parameters import scorer_of, weight_of, width_of
from arcomem.retrieval.tree import Node, leaf


def flatten(tree: Node) -> tuple[Scorer, FlatQuery] | None:
    """A tree's one scorer and its clauses, if it is a weighted sum of terms and their windows."""
    scorers: set[Scorer] = set()
    query: dict[str | Window, float] = {}
    pending = [(tree, 1.0)]
    for node, weight in pending:
        clause: str | Window | None
        match node.operator, node.children:
            case "combine", children:
                pending += [(child, weight) for child in children]
                continue
            case "scale", (child,):
                pending.append((child, weight * weight_of(node)))
                continue
            case "binned", _:
                scorer, clause = BINNED, node.name
            case "feature", (child,) if not node.parameters.keys() & {"class", "field"}:
                scorer, clause = scorer_of(node), _clause(child)
            case _:
                return None
        if clause is None:
            return None
        scorers.add(scorer)
        query[clause] = query.get(clause, 0.0) + weight
    return (scorers.pop(), query) if len(scorers) == 1 else None


def _clause(node: Node) -> str | Window | None:
    if node.operator in ("positions", "counts"):
        return node.name
    is_window = node.operator in ("ordered", "unordered") and node.children
    if is_window and all(child.operator == "positions" for child in node.children):
        terms = tuple(child.name for child in node.children)
        return Window(terms, width_of(node), node.operator == "ordered")
    return None


def clause_tree(clause: str | Window) -> Node:
    """The tree of a clause's counts."""
    if isinstance(clause, str):
        return leaf("counts", clause)
    width = {} if clause.width is None else {"width": clause.width}
    terms = tuple(leaf("positions", term) for term in clause.terms)
    return Node("ordered" if clause.ordered else "unordered", width, terms)
