"""Binned lists: a ranking function worked out for every posting, and stored as small integers.

A bin stands for what a term adds to a document's score by occurring in it. What a term scores by
being absent is taken to depend on the document's length alone, apart from a constant that changes
no ranking. That holds for all the built-in functions.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arcomem.common.code import load_class
from arcomem.common.errors import ArcomemError, UsageError
from arcomem.index.postings.arrays import write_arrays
from arcomem.index.postings.collection import Collection
from arcomem.index.postings.inversion import Lists
from arcomem.index.postings.segment import Segment
from arcomem.index.postings.weighting import dirichlet_penalties, weigh
from arcomem.index.postings.writer import Lexicon
from arcomem.index.scorers import DIRICHLET, Scorer

MOST_BINS = 511


class Postings(NamedTuple):
    """What a ranking function is given: arrays with an element for each posting, and totals."""

    count: np.ndarray  # type: ignore[assignment]
    length: np.ndarray
    cf: np.ndarray
    df: np.ndarray
    tokens: int
    documents: int


def write_binned(folders: Sequence[Path], ranking: str = "bm25") -> None:
    """Adds binned lists to all the segments of an index.

    `ranking` is a scorer, such as `dirichlet:mu=1000`, or the dotted name of a class with a method
    `score(postings)`, whose parameters become its constructor's keyword arguments.
    """
    collection = Collection([Segment(folder) for folder in folders])
    function = ranking_function(ranking)
    # Every segment must be scored to find the step. They are scored again, so as to hold just one.
    greatest = max((gains.max(initial=0) for *_, gains in _gains(collection, function)), default=0)
    # With a power of two, equal sums of bins are exactly equal scores.
    step = 2.0 ** math.ceil(math.log2(greatest / MOST_BINS)) if greatest > 0 else 1.0
    penalties = function.penalties(collection)
    for number, (lexicon, starts, documents, gains) in enumerate(_gains(collection, function)):
        segment = collection.segments[number]
        bins = np.rint(gains / step).clip(1).astype(np.int32)
        lists = Lists(starts, documents.astype(np.int32), bins, np.empty(0, np.int32))
        lexicon.write(segment.folder / "binned", [lists], segment.lengths)
        own = penalties[collection.bases[number] : collection.bases[number + 1]]
        write_arrays(segment.folder / "binning", {"step": np.array([step]), "penalties": own})


class _BuiltIn:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def gains(self, starts: np.ndarray, per_term: Postings) -> np.ndarray:
        return weigh(self._scorer, starts, *per_term)[1]

    def penalties(self, collection: Collection) -> np.ndarray:
        if self._scorer.kind == DIRICHLET:
            return dirichlet_penalties(self._scorer.first, collection.lengths)
        return np.zeros(collection.documents)


class _Custom:
    def __init__(self, name: str, parameters: dict[str, str]) -> None:
        self._name = name
        try:
            self._score = load_class(name)(**parameters).score
        except (TypeError, ValueError, AttributeError) as error:
            raise UsageError(f"'{name}' can't be used as a ranking function: {error}") from error

    def gains(self, starts: np.ndarray, per_term: Postings) -> np.ndarray:
        sizes = np.diff(starts)
        postings = per_term._replace(cf=per_term.cf.repeat(sizes), df=per_term.df.repeat(sizes))
        absent = postings._replace(count=np.zeros_like(postings.count))
        return self._scores(postings) - self._scores(absent)

    def penalties(self, collection: Collection) -> np.ndarray:
        none, one = np.zeros(collection.documents), np.ones(collection.documents)
        totals = collection.tokens, collection.documents
        scores = self._scores(Postings(none, collection.lengths.clip(1), one, one, *totals))
        return scores - scores.max(initial=-np.inf)

    def _scores(self, postings: Postings) -> np.ndarray:
        try:
            with np.errstate(all="ignore"):
                scores = np.broadcast_to(self._score(postings), postings.count.shape).astype(float)
        except Exception as error:
            raise ArcomemError(f"{self._name} failed: {type(error).__name__}: {error}") from error
        if not (abs(scores) < 1e100).all():
            raise ArcomemError(f"{self._name} must give finite scores, for a count of 0 too.")
        return scores


def ranking_function(ranking: str) -> _BuiltIn | _Custom:
    """The function that a name such as `bm25:k=0.9` stands for. Raises if there is none."""
    name, *settings = ranking.split(":")
    parameters = {key: value for key, _, value in (text.partition("=") for text in settings)}
    return _Custom(name, parameters) if "." in name else _BuiltIn(Scorer.of(name, parameters))


def _gains(collection: Collection, function: _BuiltIn | _Custom) -> Iterator[tuple[Any, ...]]:
    """Each segment's lexicon, its lists' starts and documents, and every posting's gain."""
    for number, segment in enumerate(collection.segments):
        terms = collection.postings.vocabulary(number)
        lexicon = Lexicon(terms)
        terms = [terms[term] for term in lexicon.order.tolist()]
        starts, documents, counts = Collection([segment]).postings.counts(terms)
        cf, df = collection.postings.statistics(terms)
        totals = collection.tokens, collection.documents
        postings = Postings(counts, segment.lengths[documents], cf.astype(float), df, *totals)
        yield lexicon, starts, documents, function.gains(starts, postings)
