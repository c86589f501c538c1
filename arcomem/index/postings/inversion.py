"""Turns documents of term numbers into lists of postings, by counting sort."""

from typing import NamedTuple

import numpy as np

from arcomem.common.jit import kernel


class Lists(NamedTuple):
    """Unpacked inverted lists, end to end."""

    starts: np.ndarray  # each list's first posting, and the end
    documents: np.ndarray
    counts: np.ndarray
    gaps: np.ndarray  # the positions skipped before each occurrence; empty if none are kept


def invert(tokens: np.ndarray, starts: np.ndarray, order: np.ndarray) -> Lists:
    """The list of each term number in `order`. A token of -1 takes a position and is left out."""
    occurrences = np.empty(len(tokens), np.int64)
    # Pages that are never written cost nothing, and gaps replace the occurrences already read.
    documents, counts = np.empty((2, len(tokens)), np.int32)
    lists = Lists(np.zeros(len(order) + 1, np.int64), documents, counts, occurrences.view(np.int32))
    _invert(tokens, starts, order, np.zeros(len(order) + 1, np.int32), occurrences, lists)
    return lists


@kernel
def _invert(
    tokens: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
    occurrences: np.ndarray,
    lists: Lists,
) -> None:
    for token in tokens:
        places[np.uint64(token + 1)] += 1
    total = 0
    for term in order:
        places[term + 1], total = total, total + places[term + 1]

    for document in range(len(starts) - 1):
        words = tokens[starts[document] : starts[document + 1]]
        for position in range(len(words)):
            if words[position] >= 0:
                slot = np.uint64(words[position] + 1)
                occurrences[np.uint64(places[slot])] = document << 32 | position
                places[slot] += 1

    documents, counts, gaps = lists.documents, lists.counts, lists.gaps
    first = postings = 0
    for number in range(len(order)):
        stop, last, count = places[order[number] + 1], -1, 0
        for i in range(np.uint64(first), np.uint64(stop)):
            occurrence = occurrences[i]
            opens = occurrence >> 32 != last >> 32
            gaps[i] = occurrence if opens else occurrence - last - 1
            count = 1 if opens else count + 1
            postings += opens
            documents[np.uint64(postings - 1)] = occurrence >> 32
            counts[np.uint64(postings - 1)] = count
            last = occurrence
        first = stop
        lists.starts[number + 1] = postings
