"""Deals annotations to the segments that they concern, so that their files are read only once."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from arcomem import storage
from arcomem.archive.links import resolve
from arcomem.index.annotations import Annotation
from arcomem.index.token_files import Description, intact

_HELD = 2**15  # annotations at a time


def keys_of(description: Description) -> Iterator[set[str]]:
    """For each document, the names that annotations may know it by."""
    for docno, url in zip(description.docnos, description.urls, strict=True):
        normal = url and resolve(url, "")  # which is where links lead
        yield {key for key in (docno, url, normal) if key}


def deal(
    annotations: Iterator[Annotation],
    segments: Iterable[Iterable[Description]],
    files: Sequence[Path],
) -> None:
    """Fills a file for each segment. Going by hashes, it may add a few that match nothing."""
    hashes, owners = _directory(segments)
    kinds = set()
    while held := list(islice(annotations, _HELD)):
        sought = np.array([hash(each.key) for each in held], np.int64)
        firsts, ends = (hashes.searchsorted(sought, side).tolist() for side in ("left", "right"))
        hands = defaultdict(list)
        for (key, name, value), first, end in zip(held, firsts, ends, strict=True):
            # Every segment must have each prior and field, even if none of its documents does.
            is_new = (kind := (name, type(value))) not in kinds
            kinds.add(kind)
            for segment in range(len(files)) if is_new else owners[first:end].tolist():
                hands[segment].append((key, name, value))
        for segment, hand in hands.items():
            with files[segment].open("ab") as file:
                pickle.dump(hand, file)


def read_dealt(location: storage.Location, expected: str) -> Iterator[Annotation]:
    with intact(location, expected) as file:
        while file.peek(1):
            yield from map(Annotation._make, pickle.load(file))


def _directory(segments: Iterable[Iterable[Description]]) -> tuple[np.ndarray, np.ndarray]:
    """The hashes of all keys in order, and for each a segment that has it."""
    parts = [
        np.unique(np.fromiter(map(hash, _all_keys(segment)), np.int64)) for segment in segments
    ]
    owners = np.arange(len(parts), dtype=np.int32).repeat([len(part) for part in parts])
    hashes = np.concatenate(parts)
    order = hashes.argsort()
    return hashes[order], owners[order]


def _all_keys(segment: Iterable[Description]) -> Iterator[str]:
    return (key for description in segment for keys in keys_of(description) for key in keys)
