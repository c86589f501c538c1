"""Tuple types: named tuples that can be sorted, hashed and sent between stages."""

import re
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_origin, get_type_hints

from arcomem.common.errors import UsageError, suggest

if TYPE_CHECKING:
    import pyarrow as pa

Int32 = Annotated[int, "int32"]
Float32 = Annotated[float, "float32"]
Order = tuple[tuple[str, str], ...]

_ARROW_TYPES: dict[Any, str] = {
    Int32: "int32",
    int: "int64",
    Float32: "float32",
    float: "float64",
    bool: "bool",
    str: "string",
    bytes: "binary",
}
_KEY = re.compile(r"\s*([+-])\s*(\w+)")
_T = TypeVar("_T", bound=type)


def tuple_type(*orders: str) -> Callable[[_T], _T]:
    """Makes a `NamedTuple` a tuple type that may be sorted in `orders`, such as "+word -count"."""
    if not all(isinstance(order, str) for order in orders):
        raise UsageError('write @tuple_type() or @tuple_type("+field"), with the brackets.')

    def declare(cls: Any) -> Any:
        if not getattr(cls, "_fields", None):
            raise UsageError(f"{cls.__name__} must be a typing.NamedTuple with a field or more.")
        _columns(cls)
        cls._orders = tuple(map(parse_order, orders))
        for order in cls._orders:
            check_fields(order, cls._fields)
        return cls

    return declare


def is_tuple_type(cls: object) -> bool:
    return hasattr(cls, "_orders")


def has_batches(cls: object) -> bool:
    """Whether items of the class can travel in batches: Arrow's, or its own `batch_type`."""
    return is_tuple_type(cls) or hasattr(cls, "batch_type")


def class_of(annotation: Any) -> Any:
    """What `issubclass` can test for: `list` for `list[str]`, and a union as it is."""
    return annotation if isinstance(annotation, UnionType) else get_origin(annotation) or annotation


@cache
def schema_of(cls: type) -> "pa.Schema":
    """The Arrow schema of a tuple type's batches."""
    import pyarrow as pa

    return pa.schema(_columns(cls))


def parse_order(text: str) -> Order:
    """Reads "+word -count", with or without its spaces."""
    if _KEY.sub("", text).strip():
        raise UsageError(f"'{text}' is not an order such as '+word' or '+word -count'.")
    return tuple(
        (name, "ascending" if sign == "+" else "descending") for sign, name in _KEY.findall(text)
    )


def format_order(order: Order) -> str:
    return " ".join(("+" if way == "ascending" else "-") + name for name, way in order)


def declared_order(cls: Any, text: str) -> Order:
    """One of the type's declared orders. The empty order is always allowed."""
    if not is_tuple_type(cls):
        raise UsageError(
            f"{type_name(cls)} is not a tuple type, so it can't be sorted or leave its stage."
        )
    order = parse_order(text)
    if order and order not in cls._orders:
        known = ", ".join(f"'{format_order(other)}'" for other in cls._orders) or "none"
        raise UsageError(f"{cls.__name__} does not declare the order '{text}'; it has {known}.")
    return order


def check_fields(order: Order, fields: tuple[str, ...]) -> None:
    names = [name for name, _ in order]
    for name in names:
        if name not in fields:
            raise UsageError(f"there is no field '{name}' to order by.{suggest(name, fields)}")
        if names.count(name) > 1:
            raise UsageError(f"the order '{format_order(order)}' names '{name}' twice.")


def type_name(cls: Any) -> str:
    if isinstance(cls, UnionType):
        return " or ".join(map(type_name, cls.__args__))
    return getattr(cls, "__name__", str(cls))


def _columns(cls: type) -> list[tuple[str, str]]:
    hints = get_type_hints(cls, include_extras=True)
    for name in cls._fields:  # type: ignore[attr-defined]
        if hints.get(name) not in _ARROW_TYPES:
            raise UsageError(
                f"{cls.__name__}.{name} must be int, Int32, float, Float32, bool, str or bytes."
            )
    return [(name, _ARROW_TYPES[hint]) for name, hint in hints.items()]
