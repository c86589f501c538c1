"""The options that a module declares, and how their values are read from text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcomem.common.errors import UsageError, suggest

if TYPE_CHECKING:
    from arcomem.process.kinds import Process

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


def read_option(process: "type[Process]", key: str, text: str) -> Any:
    declared = process.options
    if key in declared:
        try:
            return declared[key].parse(text)
        except UsageError as error:
            raise UsageError(f"option '{key}': {error}") from None
    if declared and not process.takes_other_options:
        advice = suggest(key, declared) or f" It has: {', '.join(declared)}."
        raise UsageError(f"{process.__name__} has no option '{key}'.{advice}")
    return text


def with_defaults(process: "type[Process]", given: Mapping[str, Any]) -> dict[str, Any]:
    config = {key: option.default for key, option in process.options.items()} | dict(given)
    if missing := [f"'{key}'" for key, value in config.items() if value is REQUIRED]:
        raise UsageError(f"{process.__name__} needs a value for {' and '.join(missing)}.")
    return config


def parse_boolean(text: str) -> bool:
    """Reads XML Schema's booleans, in any case."""
    if text.lower() not in ("true", "false", "1", "0"):
        raise UsageError(f"'{text}' is neither true nor false.")
    return text.lower() in ("true", "1")
