"""Turns documents of term numbers into lists of postings, by counting sort.

Fresh memory costs more than arithmetic does. So an occurrence is sorted as one 32-bit slot, and is
taken apart into document and position a few lists at a time, just before those are packed.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arcomem.common.jit import flat_kernel

_RUN = 2**17  # occurrences, which stay in the processor's cache until they are packed
_ROW_BITS = 5  # each document begins a row of slots, so that a small table tells a slot's owner


class Lists(NamedTuple):
    """Unpacked inverted lists, end to end."""

    starts: np.ndarray  # each list's first posting, and the end
    documents: np.ndarray
    counts: np.ndarray
    gaps: np.ndarray  # the positions skipped before each occurrence; empty if none are kept


def invert(tokens: np.ndarray, starts: np.ndarray, order: np.ndarray) -> Iterator[Lists]:
    """The lists of the term numbers in `order`, in runs. A token of -1 only takes a position."""
    rows = -(-np.diff(starts) >> _ROW_BITS)
    origins = np.cumsum(rows) - rows << _ROW_BITS
    owners = np.stack([np.arange(len(rows)), origins], 1, dtype=np.int32).repeat(rows, 0)
    slots, places = np.empty(len(tokens), np.int32), np.zeros(len(order) + 1, np.int32)
    _sort(tokens, starts, origins, order, places, slots)

    bounds = np.append(0, places[order + 1])
    cuts = {0, *bounds.searchsorted(range(_RUN, bounds[-1], _RUN)).tolist(), len(order)}
    for first, stop in pairwise(sorted(cuts)):
        run = slots[bounds[first] : bounds[stop]]
        lists = Lists(np.zeros(stop - first + 1, np.int64), *np.empty((3, len(run)), np.int32))
        _take_apart(run, bounds[first : stop + 1] - bounds[first], owners, *lists)
        yield lists


@flat_kernel
def _sort(
    tokens: np.ndarray,
    starts: np.ndarray,
    origins: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
    slots: np.ndarray,
) -> None:
    """Fills `slots` list by list, and leaves the end of term t's list in places[t + 1]."""
    for token in tokens:
        places[token + 1] += 1
    total = 0
    for term in order:
        places[term + 1], total = total, total + places[term + 1]
    for document in range(len(origins)):
        shift = origins[document] - starts[document]
        for at in range(starts[document], starts[document + 1]):
            if tokens[at] >= 0:
                term = tokens[at] + 1
                slots[places[term]] = at + shift
                places[term] += 1


@flat_kernel
def _take_apart(
    slots: np.ndarray,
    bounds: np.ndarray,
    owners: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    gaps: np.ndarray,
) -> None:
    postings = 0
    for number in range(1, len(bounds)):
        following = count = 0  # the slot after the last occurrence
        for i in range(bounds[number - 1], bounds[number]):
            slot = slots[i]
            row = slot >> _ROW_BITS
            opens = int(owners[row, 1] >= following)
            gaps[i] = slot - max(owners[row, 1], following)
            count = (count & opens - 1) + 1
            postings += opens
            documents[postings - 1] = owners[row, 0]
            counts[postings - 1] = count
            following = slot + 1
        starts[number] = postings
