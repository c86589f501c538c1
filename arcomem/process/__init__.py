"""What module authors subclass."""

from arcomem.process.kinds import (
    HBaseProcess,
    HDFSProcess,
    LocalProcess,
    MapReduceProcess,
    Pair,
    Process,
    StandardProcess,
)
from arcomem.process.options import Option

__all__ = [
    "HBaseProcess",
    "HDFSProcess",
    "LocalProcess",
    "MapReduceProcess",
    "Option",
    "Pair",
    "Process",
    "StandardProcess",
]
