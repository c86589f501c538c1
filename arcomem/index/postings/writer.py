"""Writes a segment's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from arcomem.common.jit import kernel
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
    encode_terms,
    write_entry,
)
from arcomem.index.postings.memory import address_of
from arcomem.index.postings.pages import write_pages
from arcomem.index.postings.segment import seed_of

MOST_TOKENS = 2**29  # in a segment, so that offsets within a list fit their 32 bits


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
    tokens, starts = np.require(tokens, np.int32, "CW"), np.require(starts, np.int64, "CW")
    lengths = np.diff(starts).astype(np.int32)
    if starts[0] != 0 or starts[-1] != len(tokens) or lengths.min(initial=0) < 0:
        raise ValueError("the documents' starts must rise from 0 to the number of tokens")
    if tokens.min(initial=0) < -1 or tokens.max(initial=-1) >= len(terms):
        raise ValueError("a token is not the number of a term")
    if len(tokens) > MOST_TOKENS:
        raise ValueError(f"a segment holds at most {MOST_TOKENS:,} tokens")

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
        self._text, self._starts = encode_terms(terms)
        count = len(terms) // TERMS_PER_BUCKET + 1
        keys = np.sort(_bucket_keys(self._text, self._starts, count))
        self.order = keys & 0xFFFFFFFF
        self._buckets = np.searchsorted(keys, np.arange(count + 1) << 32)

    def write(self, path: Path, lists: Lists, lengths: np.ndarray) -> None:
        """Writes the file of these terms' lists."""
        offsets = np.empty(len(self._buckets), np.uint32)
        entries = np.empty(len(self._text) + ENTRY_ROOM * (len(self.order) + 1), np.uint8)
        room = blocks.LIST_ROOM * len(lists.starts) + blocks.POSTING_ROOM * lists.starts[-1]
        packed = np.empty(room + blocks.POSITION_ROOM * len(lists.gaps), np.uint8)
        terms = (self._text, self._starts, self.order, self._buckets)
        entries_size, packed_size = _pack(*terms, lists, lengths, offsets, entries, packed)
        header = np.array([len(offsets) - 1, *blocks.SHORT_TABLE.flat], np.uint32)
        offsets += BUCKETS_AT + offsets.nbytes
        parts = [header, offsets, entries[:entries_size], packed[:packed_size]]
        write_pages(path, parts, seed_of(lengths))


@kernel
def _bucket_keys(text: np.ndarray, starts: np.ndarray, buckets: int) -> np.ndarray:
    keys = np.empty(len(starts) - 1, np.int64)
    for term in range(len(keys)):
        size = starts[term + 1] - starts[term]
        keys[term] = bucket_of(address_of(text) + starts[term], size, buckets) << 32 | term
    return keys


@kernel
def _pack(
    text: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    buckets: np.ndarray,
    lists: Lists,
    lengths: np.ndarray,
    offsets: np.ndarray,
    entries: np.ndarray,
    packed: np.ndarray,
) -> tuple[int, int]:
    """Fills `offsets`, `entries` and `packed`, and returns the sizes of the last two."""
    frame = np.empty(BLOCK + 1, np.int32)
    entry, address, gap = address_of(entries), address_of(packed), 0
    for bucket in range(len(buckets) - 1):
        offsets[bucket] = entry - address_of(entries)
        entry = write_varint(entry, address - address_of(packed))
        for number in range(buckets[bucket], buckets[bucket + 1]):
            first, stop = lists.starts[number], lists.starts[number + 1]
            if first == stop:
                continue
            counts, cf = lists.counts[first:stop], 0
            for i in range(len(counts)):
                cf += counts[i]
            end = middle = pack_postings(
                address, lists.documents[first:stop], counts, lengths, frame
            )
            if len(lists.gaps):
                end = pack_positions(address, middle, counts, lists.gaps[gap:], frame)
            term = starts[order[number]]
            size = starts[order[number] + 1] - term
            term += address_of(text)
            entry = write_entry(entry, term, size, len(counts), cf, middle - address, end - middle)
            address, gap = end, gap + cf
    offsets[-1] = entry - address_of(entries)
    return entry - address_of(entries), address - address_of(packed)
