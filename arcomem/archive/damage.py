"""A fault in an archive, and what became of the data there."""

from typing import Literal, NamedTuple


class Damage(NamedTuple):
    kind: Literal["repaired", "truncated", "lost", "altered"]
    offset: int
    message: str

    def __str__(self) -> str:
        return f"{self.kind} at offset {self.offset}: {self.message}"
