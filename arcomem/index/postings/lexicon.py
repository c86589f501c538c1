"""The hash table that leads from a term to its list.

A file opens with the number of buckets, the table that short lists share, and each bucket's
offset. A bucket holds the offset of its first list and then its terms' entries. The lists follow
the last bucket, in the order of their entries.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop, routine
from arcomem.common.jit.instructions import address_of, load8, load32, store8
from arcomem.index.postings.bits import read_varint, write_varint
from arcomem.index.postings.blocks import BLOCK, ROW, table_size
from arcomem.index.postings.pages import mix, verify

TERMS_PER_BUCKET = 5
SHORT_TABLE_AT = 4
BUCKETS_AT = SHORT_TABLE_AT + 2 * ROW
ENTRY_ROOM = 40  # bytes that no entry exceeds, its text aside


def encode_terms(terms: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Terms as kernels take them: their bytes end to end, and where each starts (and the end)."""
    encoded = [term.encode("utf-8", "surrogatepass") for term in terms]
    starts = np.array([0, *accumulate(map(len, encoded))])
    return np.frombuffer(b"".join(encoded), np.uint8), starts


@routine
def bucket_of(term: int, size: int, buckets: int) -> int:
    state = size
    for address in range(term, term + size):
        state = mix(state, load8(address))
    return ((state & 0xFFFFFFFF) * buckets) >> 32


@routine
def write_entry(
    address: int, term: int, size: int, df: int, cf: int, postings: int, positions: int
) -> int:
    """Writes a term's text, its statistics, and the sizes of its list's two parts."""
    address = write_varint(address, size)
    for i in range(size):
        store8(address + i, load8(term + i))
    address = write_varint(write_varint(address + size, df), cf - df)
    return write_varint(write_varint(address, postings), positions)


@inner_loop
def _read_entry(address: int) -> tuple[int, int, int, int, int, int, int]:
    """What `write_entry` was given, and the address of the next entry."""
    size, term = read_varint(address)
    df, address = read_varint(term + size)
    surplus, address = read_varint(address)
    postings, address = read_varint(address)
    positions, address = read_varint(address)
    return term, size, df, df + surplus, postings, positions, address


@routine
def _bucket_start(file: Any, bucket: int) -> int:
    slot = file.address + BUCKETS_AT + 4 * bucket
    verify(file, slot, slot + 4)
    return file.address + load32(slot)


@inner_loop
def _buckets(file: Any) -> int:
    verify(file, file.address, file.address + BUCKETS_AT)
    return load32(file.address)


@routine
def open_list(cursor: Any, file: Any, base: int, wanted: int, wanted_size: int) -> None:
    """Points a cursor at a term's postings, verified, with documents numbered from `base`.

    The term is given by address and size. An unknown one gets an empty list.
    """
    cursor.df = cursor.cf = cursor.blocks = 0
    cursor.base = base
    buckets = _buckets(file)
    bucket = bucket_of(wanted, wanted_size, buckets)
    address, stop = _bucket_start(file, bucket), _bucket_start(file, bucket + 1)
    verify(file, address, stop)
    offset, address = read_varint(address)
    while address < stop:
        term, size, df, cf, postings, positions, address = _read_entry(address)
        same = 0
        while size == wanted_size and same < size and load8(term + same) == load8(wanted + same):
            same += 1
        if same == size == wanted_size:
            start = _bucket_start(file, buckets) + offset
            verify(file, start, start + postings)
            locate(cursor, start, df, cf, file.address + SHORT_TABLE_AT)
            cursor.positions = start + postings
            cursor.end = start + postings + positions
            return
        offset += postings + positions


@inner_loop
def locate(cursor: Any, start: int, df: int, cf: int, short_table: int) -> None:
    """Points a cursor at what `pack_postings` wrote."""
    cursor.df, cursor.cf = df, cf
    cursor.blocks = (df + BLOCK - 1) // BLOCK
    cursor.table = start if df > BLOCK else short_table
    cursor.postings = start + table_size(df)


@flat_kernel
def list_terms(files: np.ndarray, bases: np.ndarray, segment: int, text: np.ndarray) -> int:
    """Copies one file's terms, each followed by 0xFF, which UTF-8 never holds. Returns the size."""
    file = files[segment]
    buckets = _buckets(file)
    end = _bucket_start(file, buckets)
    verify(file, file.address, end)
    written = address_of(text)
    for bucket in range(buckets):
        _, address = read_varint(_bucket_start(file, bucket))
        while address < _bucket_start(file, bucket + 1):
            term, size, _, _, _, _, address = _read_entry(address)
            for i in range(size):
                store8(written + i, load8(term + i))
            store8(written + size, 0xFF)
            written += size + 1
    return written - address_of(text)
