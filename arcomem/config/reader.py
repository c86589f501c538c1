"""Reads values from a configuration's elements, and collects the problems that it meets."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arcomem.common.errors import ArcomemError, ConfigurationError, Problem, UsageError
from arcomem.common.xml import Element, text_of
from arcomem.storage import Location, is_remote
from arcomem.storage.workspace import Workspace


class Reader:
    def __init__(self, path: Path, workspace: Workspace) -> None:
        self.problems: list[Problem] = []
        self.folder = path.resolve().parent
        self._source = str(path)
        self._places = {"${config}": self.folder, "${workspace}": workspace.root}

    def report(self, where: Element | int | None, message: str) -> None:
        line = where if where is None or isinstance(where, int) else where.sourceline
        self.problems.append(Problem(self._source, line, message))  # type: ignore[arg-type]

    @contextmanager
    def blaming(self, element: Element) -> Iterator[None]:
        """Turns an error raised in the block into a problem at the element's line."""
        try:
            yield
        except ConfigurationError as error:  # in a file that the element names
            self.problems += error.problems
        except ArcomemError as error:
            self.report(element, f"<{element.tag}>: {error}")

    def text(self, element: Element) -> str:
        text = text_of(element)
        for placeholder, folder in self._places.items():
            text = text.replace(placeholder, str(folder))
        return text

    def value(
        self, parent: Element, path: str, parse: Callable[[str], Any] = str, default: Any = None
    ) -> Any:
        """The parsed text of a descendant, or the default if that is absent or wrong."""
        element = parent.find(path)
        if element is not None and text_of(element):
            with self.blaming(element):
                return parse(self.text(element))
        return default


def parse_count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise UsageError(f"'{text}' is not a whole number from 0 up.")
    return int(text)


def parse_location(text: str) -> Location:
    if is_remote(text):
        return text.rstrip("/")
    if "${" in text:
        raise UsageError(f"'{text}' has a placeholder other than ${{config}} and ${{workspace}}.")
    if "://" in text.removeprefix("file://"):
        raise UsageError(f"'{text}' is neither a local path nor an hdfs:// URL.")
    return os.path.realpath(os.path.expanduser(text.removeprefix("file://")))
