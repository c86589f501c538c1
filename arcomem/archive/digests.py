"""The digests that WARC headers state."""

import base64
import hashlib
import re
from collections.abc import Iterable

_HEX = re.compile(r"[\da-f]{32}|[\da-f]{40}|[\da-f]{64}|[\da-f]{128}")
_ALGORITHMS = ("sha1", "sha256", "sha512", "md5")


def normal_digest(digest: str) -> str:
    """Crawlers differ in case, in padding, and in writing hexadecimal or base 32."""
    if not digest:
        return ""
    algorithm, _, value = digest.lower().rpartition(":")
    algorithm = algorithm.replace("-", "") or "sha1"
    if _HEX.fullmatch(value) and (len(value) > 32 or algorithm == "md5"):
        value = base64.b32encode(bytes.fromhex(value)).decode().lower()
    return f"{algorithm}:{value.rstrip('=')}"


def compute_digest(algorithm: str, pieces: Iterable[bytes | memoryview]) -> str | None:
    """In the normal spelling; None for an unknown algorithm."""
    if algorithm not in _ALGORITHMS:
        return None
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for piece in pieces:
        digest.update(piece)
    return normal_digest(f"{algorithm}:{digest.hexdigest()}")
