"""Counts terms without inverting them."""

from itertools import compress

import numpy as np

from arcomem.common.jit import flat_kernel
from arcomem.index.tokens import Tokens


def count_terms(tokens: Tokens) -> list[object]:
    """The terms that occur, how often each does, and in how many documents, of joined tokens."""
    terms = tokens.vocabulary
    tallies = np.zeros((len(terms), 3), np.int64)
    _tally(tokens.numbers, tokens.starts, tallies)
    used = tallies[:, 0] > 0
    return [list(compress(terms, used.tolist())), tallies[used, 0], tallies[used, 1]]


@flat_kernel
def _tally(numbers: np.ndarray, starts: np.ndarray, tallies: np.ndarray) -> None:
    """A term's row holds its occurrences, its documents, and the end of the last of those."""
    for document in range(1, len(starts)):
        for position in range(starts[document - 1], starts[document]):
            term = numbers[position]
            if term >= 0:
                tallies[term, 0] += 1
                tallies[term, 1] += tallies[term, 2] != document
                tallies[term, 2] = document
