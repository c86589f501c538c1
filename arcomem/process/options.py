"""The options that a module declares, and how their values are read from text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arcomem.common.errors import UsageError, suggest

REQUIRED: Any = ...

_EXPECTED = {int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Option:
    """`type` is str, int, float, bool, Path (of a file or folder to read) or any like callable."""

    type: Any = str
    default: Any = REQUIRED
    help: str = ""
    choices: Sequence[str] = ()

    def parse(self, text: str) -> Any:
        if self.choices and text not in self.choices:
            known = ", ".join(self.choices)
            raise UsageError(f"'{text}' is not one of {known}.{suggest(text, self.choices)}")
        if self.type is bool:
            return parse_boolean(text)
        if self.type is Path:
            path = Path(text).expanduser().absolute()
            if not text or not path.exists():
                raise UsageError(f"there is no file or folder '{text}' (looked for {path}).")
            return path
        try:
            return self.type(text)
        except ValueError as error:
            expected = _EXPECTED.get(self.type, f"valid: {error}")
            raise UsageError(f"'{text}' is not {expected}.") from None


def parse_boolean(text: str) -> bool:
    """Reads XML Schema's booleans, in any case."""
    if text.lower() not in ("true", "false", "1", "0"):
        raise UsageError(f"'{text}' is neither true nor false.")
    return text.lower() in ("true", "1")
