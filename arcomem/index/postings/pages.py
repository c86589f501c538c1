"""Files of checksummed pages, each of which is verified when it is first read."""

import mmap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from arcomem.common.errors import DamagedError
from arcomem.common.jit import flat_kernel, inner_loop, routine
from arcomem.common.jit.instructions import address_of, load8, load64, store8
from arcomem.index.postings.bits import OVERREAD

PAGE = 4096
CHECKSUM = 8

# What a kernel knows of a mapped file. `verified` is the address of a flag for each page.
FILE = np.dtype([(name, np.int64) for name in ("address", "pages", "seed", "verified", "damaged")])


class DamagedPage(Exception):
    """Raised by a kernel, which marks the file as `damaged` first."""


def write_pages(path: Path, parts: Iterable[np.ndarray], seed: int) -> None:
    """Writes the parts end to end, padded to whole pages, and then each page's checksum."""
    with path.open("w+b") as file:
        for part in parts:
            file.write(part.data)
        file.write(bytes(OVERREAD + -(file.tell() + OVERREAD) % PAGE))
        file.flush()
        sums = np.empty(file.tell() // PAGE, np.int64)
        _checksums(map_file(path), seed, sums)
        file.write(sums.data)


def map_file(path: Path) -> np.ndarray:
    """A file's bytes, which stay readable even if it is replaced."""
    try:
        with path.open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    except (FileNotFoundError, ValueError):
        raise damaged(path, "it is missing or empty") from None


def damaged(path: Path, reason: str) -> DamagedError:
    return DamagedError(f"{path} is damaged: {reason}. Restore it, or build the index again.")


class PagedFile:
    """A mapped file, and which of its pages have been verified.

    `seed` enters every checksum, and so ties the file to the segment that it was written for.
    """

    def __init__(self, path: Path, seed: int) -> None:
        self.path = path
        self._content = map_file(path)
        pages, rest = divmod(len(self._content), PAGE + CHECKSUM)
        if rest:
            raise damaged(path, "its size is wrong")
        self._verified = np.zeros(pages, np.uint8)
        self.description = (self._content.ctypes.data, pages, seed, self._verified.ctypes.data, 0)


@inner_loop
def verify(file: Any, start: int, stop: int) -> None:
    """Raises unless the bytes between two addresses are as they were written."""
    for page in range((start - file.address) // PAGE, (stop - 1 - file.address) // PAGE + 1):
        if page >= file.pages or not load8(file.verified + page):
            _verify_page(file, page)


@routine
def _verify_page(file: Any, page: int) -> None:
    stored = file.address + file.pages * PAGE + page * CHECKSUM
    if page >= file.pages or _checksum(file.address, page, file.seed) != load64(stored):
        file.damaged = 1
        raise DamagedPage
    store8(file.verified + page, 1)


@flat_kernel
def _checksums(content: np.ndarray, seed: int, sums: np.ndarray) -> None:
    for page in range(len(sums)):
        sums[page] = _checksum(address_of(content), page, seed)


@routine
def _checksum(address: int, page: int, seed: int) -> int:
    state = mix(seed, page + 1)
    for word in range(address + page * PAGE, address + (page + 1) * PAGE, 8):
        state = mix(state, load64(word))
    return state


@inner_loop
def mix(state: int, word: int) -> np.int64:
    """One step of a hash. It can be undone, so a change to any one word changes the result."""
    product = np.uint64(state ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(product ^ (product >> np.uint64(32)))
