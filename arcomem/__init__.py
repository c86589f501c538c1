"""Offline processing for web archives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcomem.archive import Resource
    from arcomem.common.errors import ArcomemError
    from arcomem.process import HBaseProcess, HDFSProcess, LocalProcess, Option, StandardProcess
    from arcomem.retrieval import open_index
    from arcomem.runner import OfflineProcessRunner

__version__ = "0.1.0"

__all__ = [
    "ArcomemError",
    "HBaseProcess",
    "HDFSProcess",
    "LocalProcess",
    "OfflineProcessRunner",
    "Option",
    "Resource",
    "StandardProcess",
    "open_index",
]

_HOMES = {
    "ArcomemError": "common.errors",
    "OfflineProcessRunner": "runner",
    "Resource": "archive",
    "open_index": "retrieval",
}


def __getattr__(name: str) -> Any:
    """Imports a public name on first use, so that a command loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'arcomem' has no attribute '{name}'")
    return getattr(import_module(f"arcomem.{_HOMES.get(name, 'process')}"), name)
