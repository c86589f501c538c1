"""Builds and reads search indexes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcomem.index.job import CrawlTable, IndexOptions, build_index, index_job

__all__ = ["CrawlTable", "IndexOptions", "build_index", "index_job"]

# What workers may import while the job is planned.
WARM_MODULES = (
    "arcomem.tupleflow.instance",
    "arcomem.index.steps",
    "arcomem.index.segments",
    "arcomem.index.parsers.planning",
)


def __getattr__(name: str) -> Any:
    """Searching needs none of the code that builds an index."""
    if name not in __all__:
        raise AttributeError(f"module 'arcomem.index' has no attribute '{name}'")
    return getattr(import_module("arcomem.index.job"), name)
