"""Writes a segment's files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from arcomem.common.jit import flat_kernel, kernel
from arcomem.common.jit.instructions import address_of
from arcomem.index.postings import blocks
from arcomem.index.postings.arrays import ArraysFile, write_arrays
from arcomem.index.postings.bits import write_varint
from arcomem.index.postings.blocks import BLOCK, pack_positions, pack_postings
from arcomem.index.postings.inversion import Lists, invert
from arcomem.index.postings.lexicon import (
    BUCKETS_AT,
    ENTRY_ROOM,
    TERMS_PER_BUCKET,
    bucket_of,
    write_entry,
)
from arcomem.index.postings.pages import write_pages
from arcomem.index.postings.segment import seed_of

# In a segment, so that slots, and offsets within a list, fit their 32 bits.
MOST_TOKENS, MOST_DOCUMENTS = 2**27, 2**25

_DF, _CF, _POSTINGS, _POSITIONS = range(4)  # a list's statistics, and the bytes of its two parts


def write_postings(
    folder: Path,
    terms: Sequence[str],
    tokens: np.ndarray,
    starts: np.ndarray,
    fields: Mapping[str, Sequence[np.ndarray]],
) -> None:
    """Inverts one segment's documents into `folder`.

    `tokens` holds a number in `terms` for each position, or -1 for a stopped word. `starts` holds
    each document's first token, and then the end. A field is three arrays, of its elements'
    documents, begins and ends, sorted in that order.
    """
    tokens = np.require(tokens, np.int32, ("C", "W"))
    starts = np.require(starts, np.int64, ("C", "W"))
    lengths = np.diff(starts).astype(np.int32)
    if starts[0] != 0 or starts[-1] != len(tokens) or lengths.min(initial=0) < 0:
        raise ValueError("the documents' starts must rise from 0 to the number of tokens")
    if tokens.min(initial=0) < -1 or tokens.max(initial=-1) >= len(terms):
        raise ValueError("a token is not the number of a term")
    if len(tokens) > MOST_TOKENS or len(lengths) > MOST_DOCUMENTS:
        raise ValueError(f"a segment holds {MOST_TOKENS:,} tokens in {MOST_DOCUMENTS:,} documents")

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lexicon = Lexicon(terms)
    lexicon.write(folder / "postings", invert(tokens, starts, lexicon.order), lengths)
    write_arrays(folder / "lengths", {"lengths": lengths})
    write_arrays(folder / "fields", {name: _pack_field(*field) for name, field in fields.items()})
    write_arrays(folder / "priors", {})


def write_prior(folder: Path, name: str, values: np.ndarray) -> None:
    """Adds a value for each of a segment's documents. NaN marks those that have none."""
    path = Path(folder, "priors")
    write_arrays(path, ArraysFile(path).read() | {name: np.asarray(values, np.float64)})


def _pack_field(documents: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.array([np.diff(documents, prepend=0), begins, np.subtract(ends, begins)], np.int32)


class Lexicon:
    """Terms laid out in buckets. Their lists are stored in `order`."""

    def __init__(self, terms: Sequence[str]) -> None:
        _, starts, text = pa.array(terms, pa.large_string()).buffers()
        self._starts = np.frombuffer(starts, np.int64, len(terms) + 1)
        self._text = np.frombuffer(text, np.uint8)
        count = len(terms) // TERMS_PER_BUCKET + 1
        keys = np.empty(len(terms), np.int64)
        _bucket_keys(self._text, self._starts, count, keys)
        keys.sort()
        self.order = keys & 0xFFFFFFFF
        self._buckets = np.searchsorted(keys, np.arange(count + 1) << 32)

    def write(self, path: Path, runs: Iterable[Lists], lengths: np.ndarray) -> None:
        """Writes the file of these terms' lists, which come in one run or several."""
        sizes, done, packed = np.zeros((len(self.order), 4), np.int64), 0, []
        for lists in runs:
            room = blocks.LIST_ROOM * len(lists.starts) + blocks.POSTING_ROOM * lists.starts[-1]
            target = np.empty(room + blocks.POSITION_ROOM * len(lists.gaps), np.uint8)
            packed.append(target[: _pack(*lists, lengths, sizes[done:], target)].copy())
            done += len(lists.starts) - 1
        offsets = np.empty(len(self._buckets), np.uint32)
        entries = np.empty(len(self._text) + ENTRY_ROOM * (len(self.order) + 1), np.uint8)
        _write_entries(self._text, self._starts, self.order, self._buckets, sizes, offsets, entries)
        header = np.array([len(offsets) - 1, *blocks.SHORT_TABLE.flat], np.uint32)
        buckets = offsets + BUCKETS_AT + offsets.nbytes
        write_pages(path, [header, buckets, entries[: offsets[-1]], *packed], seed_of(lengths))


@flat_kernel
def _bucket_keys(text: np.ndarray, starts: np.ndarray, buckets: int, keys: np.ndarray) -> None:
    for term in range(len(keys)):
        size = starts[term + 1] - starts[term]
        keys[term] = bucket_of(address_of(text) + starts[term], size, buckets) << 32 | term


@kernel
def _pack(
    starts: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    gaps: np.ndarray,
    lengths: np.ndarray,
    sizes: np.ndarray,
    target: np.ndarray,
) -> int:
    """Fills a row of `sizes` for each list, and returns how much of `target` they take."""
    frame = np.empty(BLOCK + 1, np.int32)
    address, gap = address_of(target), 0
    for number in range(len(starts) - 1):
        first, stop = starts[number], starts[number + 1]
        if first == stop:
            continue
        own, cf = counts[first:stop], 0
        for i in range(len(own)):
            cf += own[i]
        end = middle = pack_postings(address, documents[first:stop], own, lengths, frame)
        if len(gaps):
            end = pack_positions(address, middle, own, gaps[gap:], frame)
        sizes[number, _DF], sizes[number, _CF] = len(own), cf
        sizes[number, _POSTINGS], sizes[number, _POSITIONS] = middle - address, end - middle
        address, gap = end, gap + cf
    return address - address_of(target)


@flat_kernel
def _write_entries(
    text: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    buckets: np.ndarray,
    sizes: np.ndarray,
    offsets: np.ndarray,
    entries: np.ndarray,
) -> None:
    """Fills `entries`, and `offsets` with each bucket's place in them, and their end."""
    entry, packed = address_of(entries), 0
    for bucket in range(len(buckets) - 1):
        offsets[bucket] = entry - address_of(entries)
        entry = write_varint(entry, packed)
        for number in range(buckets[bucket], buckets[bucket + 1]):
            df, cf = sizes[number, _DF], sizes[number, _CF]
            postings, positions = sizes[number, _POSTINGS], sizes[number, _POSITIONS]
            if df:
                term, end = starts[order[number]], starts[order[number] + 1]
                address = address_of(text) + term
                entry = write_entry(entry, address, end - term, df, cf, postings, positions)
                packed += postings + positions
    offsets[len(offsets) - 1] = entry - address_of(entries)
