"""Galago's rules for matching extents: ordered and unordered windows, and containment.

Positions may carry their document in their upper 32 bits. No window is wide enough to span two
documents, so one pass then serves a whole collection.
"""

from typing import NamedTuple

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop

UNLIMITED = 2**30  # a width beyond any document's length


class Operands(NamedTuple):
    """The extents of a window's children, end to end, none of them empty."""

    begins: np.ndarray
    ends: np.ndarray
    stretch: int  # added to each end, so that words can give their begins as their ends
    starts: np.ndarray  # each child's first extent, and then the end
    heads: np.ndarray  # room for each child's current extent


@inner_loop
def match_ordered(operands: Operands, width: int, matches: np.ndarray | None) -> int:
    """Counts the matches. The columns of `matches`, if given, get their members."""
    begins, ends, stretch, starts, heads = operands
    for child in range(len(heads)):
        heads[child] = starts[child]
    found = 0
    for first in range(starts[0], starts[1]):
        heads[0], end = first, ends[first] + stretch
        for child in range(1, len(heads)):
            head, stop = heads[child], starts[child + 1]
            while head > starts[child] and begins[head - 1] >= end:  # Ends need not ascend.
                head -= 1
            while head < stop and begins[head] < end:
                head += 1
            heads[child] = head
            if head == stop or begins[head] - end >= width:
                break
            end = ends[head] + stretch
        else:
            found = _record(heads, matches, found)
    return found


@inner_loop
def match_unordered(operands: Operands, width: int, matches: np.ndarray | None) -> int:
    """As `match_ordered`, for children in any order within a span."""
    begins, ends, stretch, starts, heads = operands
    for child in range(len(heads)):
        heads[child] = starts[child]
    found = 0
    while True:
        low = latest = begins[heads[0]]
        high = ends[heads[0]]
        for child in range(1, len(heads)):
            head = heads[child]
            low, latest = min(low, begins[head]), max(latest, begins[head])
            high = max(high, ends[head])
        if high + stretch - low <= width:
            found = _record(heads, matches, found)
        for child in range(len(heads)):
            head, stop = heads[child], starts[child + 1]
            head += begins[head] == low
            while head < stop and begins[head] < latest - width:  # too early to match
                head += 1
            if head == stop:
                return found
            heads[child] = head


@inner_loop
def _record(heads: np.ndarray, matches: np.ndarray | None, found: int) -> int:
    if matches is not None:
        for child in range(len(heads)):
            matches[child, found] = heads[child]
    return found + 1


@flat_kernel
def match_window(operands: Operands, width: int, ordered: bool, matches: np.ndarray) -> int:
    if ordered:
        return match_ordered(operands, width, matches)
    return match_unordered(operands, width, matches)


@flat_kernel
def match_inside(
    begins: np.ndarray,
    ends: np.ndarray,
    outer_begins: np.ndarray,
    outer_ends: np.ndarray,
    held: np.ndarray,
) -> int:
    """Lists the extents within an outer one. Of outers that overlap, only the first is tried."""
    inner = outer = found = 0
    while inner < len(begins) and outer < len(outer_begins):
        if outer_begins[outer] <= begins[inner] and ends[inner] <= outer_ends[outer]:
            held[found] = inner
            found += 1
            inner += 1
        elif outer_ends[outer] <= begins[inner]:
            outer += 1
        else:
            inner += 1
    return found
