"""Finds a module's class from the name that a configuration gives it."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from arcomem.common.code import load_class
from arcomem.common.errors import UsageError, suggest
from arcomem.process.kinds import Process

_JAVA_PACKAGE = "eu.arcomem.framework.offline.processes."


@cache
def registered() -> dict[str, str]:
    """The dotted class name of each installed module, the bundled ones among them."""
    points = entry_points(group="arcomem.modules")
    return dict(sorted((point.name, f"{point.module}.{point.attr}") for point in points))


def resolve(name: str) -> str:
    """The dotted name for a bare one; any other name as it is."""
    bare = name.removeprefix(_JAVA_PACKAGE)
    if "." in bare:
        return bare
    if bare not in registered():
        advice = suggest(bare, registered()) or f" Name your own with its file, as my_file.{bare}."
        raise UsageError(f"there is no installed module '{bare}'.{advice}")
    return registered()[bare]


def load_process(name: str, folders: Iterable[str | Path] | None = None) -> type[Process]:
    found = load_class(resolve(name), folders)
    if not issubclass(found, Process) or not hasattr(found, "element"):
        raise UsageError(
            f"'{name}' is not a StandardProcess, LocalProcess, HBaseProcess or HDFSProcess."
        )
    return found
