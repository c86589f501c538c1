"""Describes modules from their docstrings and declared options."""

import inspect
import textwrap
from collections.abc import Iterator

from arcomem.common.errors import UsageError
from arcomem.process.options import REQUIRED, Option
from arcomem.process.registry import load_process, registered

_WIDTH = 100


def describe_all() -> str:
    """A package that is broken hides none of the other modules."""
    entries = []
    for name in registered():
        try:
            entries.append(describe(name))
        except UsageError as error:
            entries.append(f"{name}\n{_indented(str(error), 2)}")
    return "\n\n".join(entries)


def describe(name: str) -> str:
    process = load_process(name, ["."])
    lines = [f"{name}  <{process.element}>{', needs an <output>' if process.needs_output else ''}"]
    lines += [_indented(text, 2) for text in inspect.cleandoc(process.__doc__ or "").split("\n\n")]
    for key, option in process.options.items():
        lines += [f"    {key} ({', '.join(_facts(option))})", _indented(option.help, 8)]
    return "\n".join(filter(None, lines))


def _facts(option: Option) -> Iterator[str]:
    yield " | ".join(option.choices) or getattr(option.type, "__name__", "value").lower()
    if option.default is REQUIRED:
        yield "required"
    elif option.default not in (None, ""):
        default = str(option.default)
        yield f"default {default.lower() if option.type is bool else default}"


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(textwrap.fill(text, _WIDTH - depth), " " * depth)
