"""Searching indexes, and measuring how well a search does."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from arcomem.retrieval.searcher import Searcher


def open_index(paths: "str | PathLike[str] | Iterable[str | PathLike[str]]") -> "Searcher":
    """Opens an index, or several to be searched as one."""
    from arcomem.retrieval.searcher import Searcher  # NumPy and numba load only when needed

    return Searcher(paths)
