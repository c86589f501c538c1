"""Explicit queries evaluated a document at a time, from their definitions alone."""

import math
from functools import cache
from typing import NamedTuple

from arcomem.retrieval.tree import COUNT_OPERATORS, EXTENT_OPERATORS


class Text(NamedTuple):
    words: list[str]
    fields: dict[str, list[tuple[int, int]]]
    prior: float | None


def log(value):
    return math.log(value) if value > 0 else -math.inf


def ordered(children, width):
    for begin, end, weight in children[0]:
        for child in children[1:]:
            following = next((extent for extent in child if extent[0] >= end), None)
            if following is None or following[0] - end >= width:
                break
            end, weight = following[1], weight * following[2]
        else:
            yield begin, end, weight


def unordered(children, width):
    while all(children):
        begins, ends, weights = zip(*(child[0] for child in children), strict=True)
        if max(ends) - min(begins) <= width:
            yield min(begins), max(ends), math.prod(weights)
        children = [child[1:] if child[0][0] == min(begins) else child for child in children]


def inside(inners, outers):
    while inners and outers:
        if outers[0][0] <= inners[0][0] and inners[0][1] <= outers[0][1]:
            yield inners.pop(0)
        else:
            (outers if outers[0][1] <= inners[0][0] else inners).pop(0)


def weights(node):
    return [node.parameters.get(str(child), 1) for child in range(len(node.children))]


def extents(node, text):
    """(begin, end, what it counts for)"""
    children = [extents(child, text) for child in node.children]
    match node.operator:
        case "positions" | "counts":
            return [(at, at + 1, 1) for at, word in enumerate(text.words) if word == node.name]
        case "extents":
            return [(*span, 1) for span in text.fields.get(node.name, [])]
        case "synonym":
            pairs = zip(children, weights(node), strict=True)
            joined = [(b, e, own * weight) for child, weight in pairs for b, e, own in child]
            return sorted(joined, key=lambda extent: extent[0])
        case "inside":
            return list(inside(*children))
    window = ordered if node.operator == "ordered" else unordered
    width = node.parameters.get("width", math.inf)
    return list(window(children, width)) if len(children) > 1 else children[0]


def count(node, text):
    if node.operator == "band":
        return all(count(child, text) for child in node.children)
    if node.operator == "synonym":
        pairs = zip(node.children, weights(node), strict=True)
        return sum(weight * count(child, text) for child, weight in pairs)
    return sum(weight for *_, weight in extents(node, text))


def feature(name, parameters, counts, lengths):
    total, df = max(sum(lengths), 1), sum(map(bool, counts))
    background = parameters.get("collectionProbability") or (sum(counts) or 0.5) / total
    mu, share = parameters.get("mu", 1500), parameters.get("lambda", 0.5)
    k, b = parameters.get("k", 1.2), parameters.get("b", 0.75)

    @cache
    def score(tf, n):
        if name == "dirichlet":
            return log((tf + mu * background) / (n + mu))
        if name == "linear":
            return log(share * (tf / n if n else 0) + (1 - share) * background)
        norm = k * (1 - b + b * n * len(lengths) / total)
        return tf and log(len(lengths) / (df + 0.5)) * tf * (k + 1) / (tf + norm)

    return {n for n, tf in enumerate(counts) if tf}, list(map(score, counts, lengths))


def evaluate(node, texts):
    """The candidates, or None if the node has no say in them, and every document's score."""
    lengths = [len(text.words) for text in texts]
    if node.operator in EXTENT_OPERATORS | COUNT_OPERATORS:
        return feature("dirichlet", {}, [count(node, text) for text in texts], lengths)
    if node.operator == "feature":
        (child,) = node.children
        if field := node.parameters.get("field"):
            spans = [text.fields.get(field, []) for text in texts]
            lengths = [sum(end - begin for begin, end in own) for own in spans]
            held = (inside(extents(child, t), [*t.fields.get(field, [])]) for t in texts)
            counts = [sum(weight for *_, weight in own) for own in held]
        else:
            counts = [count(child, text) for text in texts]
        return feature(node.name, node.parameters, counts, lengths)
    if node.operator == "scores":
        return None, [log(1e-10) if text.prior is None else text.prior for text in texts]

    sets, scores = zip(*(evaluate(child, texts) for child in node.children), strict=True)
    if node.operator in ("filreq", "filrej"):
        occurs, own = (set(range(len(texts))) if s is None else s for s in sets)
        return own & occurs if node.operator == "filreq" else own - occurs, scores[1]
    proposals = [each for each in sets if each is not None and node.operator != "not"]
    candidates = set().union(*proposals) if proposals else None
    return candidates, [joined(node, row) for row in zip(*scores, strict=True)]


def joined(node, scores):
    probabilities = [math.exp(min(score, 0)) for score in scores]
    match node.operator:
        case "combine":
            return sum(scores)
        case "scale":
            return node.parameters["weight"] * scores[0]
        case "max":
            return max(scores)
        case "not":
            return math.log1p(-probabilities[0]) if probabilities[0] < 1 else -math.inf
        case "or":
            misses = (math.log1p(-p) if p < 1 else -math.inf for p in probabilities)
            return log(-math.expm1(sum(misses)))
    most, shares = max(scores), weights(node)
    total = sum(w * math.exp(s - most) for w, s in zip(shares, scores, strict=True))
    return most + log(total / sum(shares))


def scores_of(node, texts):
    """Each candidate's score."""
    candidates, scores = evaluate(node, texts)
    return {n: scores[n] for n in (range(len(texts)) if candidates is None else candidates)}
