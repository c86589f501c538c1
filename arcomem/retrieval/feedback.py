"""RM3 (Abdul-Jaleel and others, 2004): adds the words of the best documents to a query.

The words are chosen as Anserini chooses them, except that ties within a document are all kept.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from arcomem.index.postings import Collection
from arcomem.retrieval.language import builders as build
from arcomem.retrieval.language.settings import Model
from arcomem.retrieval.language.simple import STOP_WORDS
from arcomem.retrieval.tree import Node, leaf

_COMMON = 0.1  # a word in more than this share of the documents is a stop word, in any language
_LENGTHS = range(2, 21)


def expand(
    query: Node,
    model: Model,
    scorer: Node,
    documents: Iterable[Sequence[str | None]],
    scores: np.ndarray,
    collection: Collection,
) -> Node:
    """`documents` hold the terms of the query's best results, and `scores` are theirs."""
    mass, size = _total_weight(query) or 1, int(model.parameters["fbTerm"])
    most_documents = max(_COMMON * collection.documents, model.parameters["fbDocs"])
    likelihoods: dict[str, float] = defaultdict(float)
    for terms, weight in zip(documents, _document_weights(scores / mass), strict=True):
        counts = Counter(t for t in terms if t and len(t) in _LENGTHS and t not in STOP_WORDS)
        _, frequencies = collection.postings.statistics([*counts])
        telling = compress(counts.items(), (frequencies > 0) & (frequencies <= most_documents))
        commonest = _commonest([*telling], size)
        length = sum(count for _, count in commonest)
        for term, count in commonest:
            likelihoods[term] += weight * count / length
    added = [
        (weight, build.scored(leaf("counts", term), scorer))
        for term, weight in _heaviest(likelihoods.items(), size)
    ]
    if not added:
        return query
    original = model.parameters["fbOrigWeight"]
    return build.weighted_sum([(original / mass, query), *build.normalised(added, 1 - original)])


def _commonest(counts: list[tuple[str, int]], size: int) -> list[tuple[str, int]]:
    """With all that tie for the last place. In a short text most do, and spelling is no guide."""
    least = min((count for _, count in _heaviest(counts, size)), default=0)
    return [(term, count) for term, count in counts if count >= least]


def _heaviest(terms: Iterable[tuple[str, float]], size: int) -> list[tuple[str, float]]:
    return sorted(terms, key=lambda entry: (-entry[1], entry[0]))[:size]


def _document_weights(scores: np.ndarray) -> list[float]:
    """Positive scores, such as BM25's, weigh as they are. Others are log probabilities."""
    if not len(scores) or scores.min() > 0:
        return scores.tolist()
    return np.nan_to_num(np.exp(scores - scores.max()), nan=1).tolist()


def _total_weight(node: Node) -> float:
    """What a sum must be divided by to become a mean, so that long queries don't outweigh."""
    if node.operator == "combine":
        return sum(map(_total_weight, node.children))
    if node.operator in ("scale", "filreq", "filrej"):
        return abs(float(node.parameters.get("weight", 1))) * _total_weight(node.children[-1])
    return 1
