"""MinHash signatures (Broder, 1997), and the search for similar ones by banding."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

SIZE = 128  # values in a signature; a similarity's standard error is at most 0.045
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")  # Chinese and Japanese go by the character
_NEIGHBOURS = 16  # the most signatures that one is compared with in a bucket
_BATCH = 2**14


def signature(text: str, shingle: int) -> bytes | None:
    """None for a text that is shorter than one shingle."""
    words = _WORD.findall(text.casefold())
    if len(words) < shingle:
        return None
    minhash = RMinHash(SIZE, 0)
    minhash.update(list(map(" ".join, zip(*(words[n:] for n in range(shingle)), strict=False))))
    return np.array(minhash.digest(), "<u4").tobytes()


def nearest_earlier(signatures: bytes, threshold: float) -> Iterator[tuple[int, int, float]]:
    """Each signature's number, its most similar predecessor's, and their similarity."""
    matrix = np.frombuffer(signatures, "<u4").reshape(-1, SIZE)
    count = len(matrix)
    best = np.zeros(count, np.int64)  # ordered by equal values, and then by earliness
    for later, earlier in _candidates(matrix, _band_width(threshold)):
        equal = (matrix[later] == matrix[earlier]).sum(axis=1)
        best[later] = np.maximum(best[later], equal * count + (count - 1 - earlier))
    for number in np.flatnonzero(best >= np.ceil(threshold * SIZE) * count).tolist():
        values, earliness = divmod(int(best[number]), count)
        yield number, count - 1 - earliness, values / SIZE


def _band_width(threshold: float) -> int:
    """The widest band with which a pair at the threshold meets 98 times in 100."""
    widths = range(1, SIZE + 1)
    return max((w for w in widths if (1 - threshold**w) ** (SIZE // w) <= 0.02), default=1)


def _candidates(matrix: NDArray, width: int) -> Iterator[tuple[NDArray, NDArray]]:
    """Pairs that agree on a whole band. There are few, even if a template fills one bucket."""
    mixers = np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64)
    for start in range(0, SIZE - width + 1, width):
        buckets = matrix[:, start : start + width] @ mixers
        order = np.argsort(buckets, kind="stable")
        buckets = buckets[order]
        for distance in range(1, _NEIGHBOURS + 1):
            places = np.flatnonzero(buckets[distance:] == buckets[:-distance])
            for first in range(0, len(places), _BATCH):
                batch = places[first : first + _BATCH]
                yield order[batch + distance], order[batch]
