"""Builds and reads search indexes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcomem.index.job import CrawlTable, IndexOptions, build_index, index_job

__all__ = ["CrawlTable", "IndexOptions", "build_index", "index_job"]


def __getattr__(name: str) -> Any:
    """Searching needs none of the code that builds an index."""
    if name not in __all__:
        raise AttributeError(f"module 'arcomem.index' has no attribute '{name}'")
    return getattr(import_module("arcomem.index.job"), name)
