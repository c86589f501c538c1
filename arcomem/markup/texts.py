"""Many strings in one array, which is the form that the kernels read and the store compresses."""

from collections.abc import Iterator, Sequence

import numpy as np

PADDING = 64  # bytes, so that a kernel can read a whole vector from anywhere in a text


class Texts:
    """UTF-8 texts, each followed by a NUL, and the last by more of them."""

    def __init__(self, data: np.ndarray, offsets: np.ndarray) -> None:
        data.flags.writeable = False  # writable or not, each would be a type to compile for
        self.data = data
        self.offsets = offsets  # where each text begins, and where another would

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> "Texts":
        offsets = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, out=offsets[1:])
        return cls(np.frombuffer(b"\0".join([*texts, bytes(PADDING)]), np.uint8), offsets)

    @classmethod
    def of_strings(cls, strings: Sequence[str]) -> "Texts":
        """A NUL within a string becomes a space."""
        joined = "\0".join([*strings, ""])
        if joined.count("\0") > len(strings):
            return cls.of_strings([string.replace("\0", " ") for string in strings])
        return cls.of_terminated(joined)

    @classmethod
    def of_terminated(cls, joined: str) -> "Texts":
        """From strings that each end with a NUL."""
        data = np.frombuffer(joined.encode(errors="replace") + bytes(PADDING), np.uint8)
        return cls(data, np.append(0, np.flatnonzero(data[:-PADDING] == 0) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[str]:
        return map(self.between, self.offsets[:-1].tolist(), (self.offsets[1:] - 1).tolist())

    def between(self, begin: int, end: int) -> str:
        return str(self.data[begin:end].data, "utf-8", "replace")
