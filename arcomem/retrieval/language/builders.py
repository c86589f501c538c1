"""The shapes of explicit tree that all the query modes build."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb

from arcomem.common.errors import UsageError
from arcomem.retrieval.language.settings import Model
from arcomem.retrieval.tree import Node, leaf

MAX_WINDOWS = 25_000
WORD_LISTS = ("positions", "counts", "binned")

Weighted = tuple[float, Node]


def ordered(slots: Iterable[Node | None], width: float | None = 1) -> Node | None:
    """An ordered window. None stands for a word that the index stops, and widens its gap."""
    members: list[Node] = []
    skipped = 0
    for slot in slots:
        if slot is None:
            skipped += 1
            continue
        if skipped and members and width:
            pair = (window("ordered", members, width), slot)
            members = [window("ordered", pair, width * (skipped + 1))]
        else:
            members.append(slot)
        skipped = 0
    return window("ordered", members, width) if members else None


def phrase(terms: Iterable[str | None]) -> Node | None:
    return ordered(None if term is None else leaf("positions", term) for term in terms)


def window(operator: str, members: Sequence[Node], width: float | None) -> Node:
    if len(members) == 1:
        return members[0]
    return Node(operator, {"width": int(width)} if width else {}, tuple(members))


def inside(node: Node, field: str) -> Node:
    return Node("inside", {}, (node, leaf("extents", field)))


def counted(node: Node) -> Node:
    """Spares reading a word's positions where its counts will do."""
    return leaf("counts", node.name) if node.operator == "positions" else node


def scored(node: Node, scorer: Node) -> Node:
    needs_positions = "field" in scorer.parameters
    return Node("feature", scorer.parameters, (node if needs_positions else counted(node),))


def weighted_sum(parts: Iterable[Weighted]) -> Node:
    scaled = (node if w == 1 else Node("scale", {"weight": w}, (node,)) for w, node in parts)
    return Node("combine", {}, tuple(scaled))


def normalised(parts: Sequence[Weighted], total: float = 1) -> list[Weighted]:
    """The same parts, with weights whose sizes add up to `total`."""
    whole = sum(abs(weight) for weight, _ in parts) or 1
    return [(total * weight / whole, node) for weight, node in parts]


def dependence_model(words: Sequence[Weighted], model: Model, scorer: Node) -> Node:
    """The sequential or full dependence model of Metzler and Croft (2005)."""
    if len(words) < 2:
        return weighted_sum((1, scored(node, scorer)) for _, node in words)
    groups = _word_groups([node for _, node in words], model)
    features = {
        "uniw": words,
        "odw": [(1, window("ordered", group, 1)) for group in groups],
        "uww": [(1, window("unordered", group, 4 * len(group))) for group in groups],
    }
    return weighted_sum(
        (weight, scored(node, scorer))
        for share, parts in features.items()
        for weight, node in normalised(parts, model.parameters[share])
    )


def _word_groups(words: list[Node], model: Model) -> list[Sequence[Node]]:
    sizes, n = range(2, int(model.parameters["windowLimit"]) + 1), len(words)
    full = model.name == "fdm"
    if sum(comb(n, size) if full else n for size in sizes) > MAX_WINDOWS:
        raise UsageError(
            f"With {n:,} words, {model.name} would pass the limit of {MAX_WINDOWS:,} word groups. "
            "Shorten the query, or lower windowLimit."
        )
    if full:
        return [group for size in sizes for group in combinations(words, size)]
    return [words[start : start + size] for size in sizes for start in range(n - size + 1)]
