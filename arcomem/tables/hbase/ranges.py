"""Cuts a table into ranges of keys, however few regions it has."""

from collections.abc import Iterable
from typing import NamedTuple

from arcomem.archive.limits import MIB

_ROW_COST = 2048  # what a row is worth in bytes, besides its own
_LEAST, _MOST = 32 * 2**10, 64 * MIB
_ENOUGH = 8  # ranges grow, up to the largest size, when there would be more than this


class KeyRange(NamedTuple):
    start: str  # in hexadecimal; a range ends where the next begins
    records: int
    bytes: int


def key_ranges(rows: Iterable[tuple[bytes, int]]) -> list[KeyRange]:
    """`rows` are keys in order, with sizes."""
    ranges: list[KeyRange] = []
    target = _LEAST
    for key, size in rows:
        row = KeyRange(key.hex() if ranges else "", 1, size)
        if len(ranges) == _ENOUGH and target < _MOST and _cost(ranges[-1]) >= target:
            ranges = list(map(_joined, ranges[::2], ranges[1::2]))
            target *= 2
        if ranges and _cost(ranges[-1]) < target:
            ranges[-1] = _joined(ranges[-1], row)
        else:
            ranges.append(row)
    return ranges


def _cost(span: KeyRange) -> int:
    return span.bytes + span.records * _ROW_COST


def _joined(first: KeyRange, second: KeyRange) -> KeyRange:
    return KeyRange(first.start, first.records + second.records, first.bytes + second.bytes)
