"""Writes the source of a tuple type from the arguments of Galago's TemplateTypeBuilder."""

import keyword
from collections.abc import Sequence
from pathlib import Path

from arcomem import storage
from arcomem.common.errors import UsageError, suggest
from arcomem.tupleflow.types import check_fields, format_order, parse_order

_ANNOTATIONS = {
    "int": "Int32",
    "long": "int",
    "float": "Float32",
    "double": "float",
    "boolean": "bool",
    "String": "str",
    "bytes": "bytes",
}


def write_type(file: str, name: str, package: str, arguments: Sequence[str]) -> tuple[Path, str]:
    """The file that was written, and the name by which a job finds the type."""
    source, path = _source(name, package, arguments), Path(file)
    if path.suffix not in (".py", ".java"):
        raise UsageError(f"{file} must end in .py.")
    path = path.with_suffix(".py")
    if path.exists() and not path.read_bytes().startswith(source.splitlines()[0].encode()):
        raise UsageError(f"{path} already holds something other than {package}.{name}.")
    with storage.staged_file(path) as staged:
        staged.write_text(source, "utf-8")
    module = ".".join(path.with_suffix("").parts)
    in_package = f".{module}".endswith((f".{package}", f".{package}.{name}"))
    return path, f"{package if in_package else path.stem}.{name}"


def _source(name: str, package: str, arguments: Sequence[str]) -> str:
    """A module that defines the type, given arguments such as `String:word` and `order:+word`."""
    for part in name, *package.split("."):
        _check_name(part)
    fields, orders = {}, []
    for argument in arguments:
        kind, _, rest = argument.partition(":")
        if kind == "order":
            orders.append(parse_order(rest))
        elif kind not in _ANNOTATIONS:
            hint = suggest(kind, [*_ANNOTATIONS, "order"])
            kinds = ", ".join(_ANNOTATIONS)
            raise UsageError(f"'{argument}' is not TYPE:field, with a type among {kinds}.{hint}")
        elif rest in fields:
            raise UsageError(f"the field '{rest}' is given twice.")
        else:
            _check_name(rest)
            fields[rest] = _ANNOTATIONS[kind]
    if not fields:
        raise UsageError("a type needs a field, such as String:word.")
    for order in orders:
        check_fields(order, tuple(fields))
    imports = sorted({"Float32", "Int32"}.intersection(fields.values()) | {"tuple_type"})
    quoted = ", ".join(f'"{format_order(order)}"' for order in orders)
    lines = [
        f'"""The tuple type {package}.{name}."""\n',
        "from typing import NamedTuple\n",
        f"from arcomem.tupleflow import {', '.join(imports)}\n\n",
        f"@tuple_type({quoted})",
        f"class {name}(NamedTuple):",
        *(f"    {field}: {annotation}" for field, annotation in fields.items()),
    ]
    return "\n".join(lines) + "\n"


def _check_name(name: str) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise UsageError(f"'{name}' can't be a name in a Python tuple type.")
