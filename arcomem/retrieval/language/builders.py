"""The shapes of explicit tree that all the query modes build."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb
from typing import TypeVar

from arcomem.common.errors import UsageError
from arcomem.retrieval.language.settings import Model
from arcomem.retrieval.tree import Node, leaf

MAX_WINDOWS = 25_000
WORD_LISTS = ("positions", "counts", "binned")

Weighted = tuple[float, Node]
Word = TypeVar("Word")


def ordered(slots: Iterable[Node | None], width: float | None = 1) -> Node | None:
    """An ordered window. None stands for a word that the index stops, and widens its gap."""
    runs: list[tuple[int, list[Node]]] = []  # each with the number of stopped words before it
    skipped = 0
    for slot in slots:
        if slot is None:
            skipped += 1
            continue
        if not runs or (skipped and width):
            runs.append((skipped, []))
        runs[-1][1].append(slot)
        skipped = 0
    return _joined(runs, width) if runs else None


def _joined(runs: Sequence[tuple[int, list[Node]]], width: float | None) -> Node:
    """By halves, so that the tree of a long quotation stays shallow."""
    if len(runs) == 1:
        return window("ordered", runs[0][1], width)
    middle = len(runs) // 2
    halves = _joined(runs[:middle], width), _joined(runs[middle:], width)
    return window("ordered", halves, width and width * (runs[middle][0] + 1))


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


def normalised(parts: Sequence[tuple[float, Word]], total: float = 1) -> list[tuple[float, Word]]:
    """The same parts, with weights whose sizes add up to `total`."""
    whole = sum(abs(weight) for weight, _ in parts) or 1
    return [(total * weight / whole, node) for weight, node in parts]


def dependence_model(words: Sequence[Weighted], model: Model, scorer: Node) -> Node:
    return weighted_sum(
        (weight, scored(window("ordered" if in_order else "unordered", group, width), scorer))
        for weight, group, width, in_order in dependence_features(words, model)
    )


def dependence_features(
    words: Sequence[tuple[float, Word]], model: Model
) -> list[tuple[float, Sequence[Word], int, bool]]:
    """The sequential or full dependence model of Metzler and Croft (2005).

    Each feature is a weight, a group of words, its window's width, and whether order matters.
    """
    if len(words) < 2:
        return [(1, [word], 1, True) for _, word in words]
    shares, groups = model.parameters, _word_groups([word for _, word in words], model)
    return [
        *((weight, [word], 1, True) for weight, word in normalised(words, shares["uniw"])),
        *((shares["odw"] / len(groups), group, 1, True) for group in groups),
        *((shares["uww"] / len(groups), group, 4 * len(group), False) for group in groups),
    ]


def _word_groups(words: list[Word], model: Model) -> list[Sequence[Word]]:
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
