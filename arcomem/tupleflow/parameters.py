"""How a step declares what a job may set: values, files, classes and side endpoints."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from arcomem import storage
from arcomem.common.errors import UsageError
from arcomem.tupleflow.names import find_class

REQUIRED: Any = object()
INSTANCE = "{instance}"
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Parameter:
    """A child element of `<step>`, which the step reads as an attribute.

    `kind` converts the element's text. With `many`, the element may be repeated or absent, and
    the value is a list. The element has the attribute's name, with "-" for "_", or one of `names`.
    """

    def __init__(
        self,
        kind: Callable[[str], Any] = str,
        default: Any = REQUIRED,
        *,
        many: bool = False,
        names: Sequence[str] = (),
    ) -> None:
        self.kind = kind
        self.default = () if many and default is REQUIRED else default
        self.many = many
        self.names = tuple(names)

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute
        self.names = self.names or (attribute.replace("_", "-"), attribute)

    def __get__(self, step: object, owner: type | None = None) -> Any:
        """Reached only when the job gave no value."""
        if step is None:
            return self
        if self.default is REQUIRED:
            raise AttributeError(f"'{self.attribute}' is not set until setup() is called")
        return self.default

    def convert(self, text: Any, folder: Path) -> Any:
        """The value of one element of a job that is kept in `folder`."""
        if self.kind is not bool:
            return self.kind(text)
        if text.lower() not in _TRUTHS:
            raise UsageError(f"'{text}' is neither true nor false.")
        return _TRUTHS[text.lower()]

    def listed(self, values: Mapping[str, Any]) -> list[Any]:
        """This parameter among a step's values, as a list, whether it has many, one or none."""
        value = values.get(self.attribute, self.default)
        return list(value) if self.many else [] if value is None else [value]


class _PathParameter(Parameter):
    def __init__(
        self, default: Any = REQUIRED, *, many: bool = False, names: Sequence[str] = ()
    ) -> None:
        super().__init__(str, default, many=many, names=names)

    def convert(self, text: str, folder: Path) -> storage.Location:
        if not text:
            raise UsageError("the path is empty.")
        if storage.is_remote(text):
            return text
        return os.path.abspath(folder / os.path.expanduser(text))


class InputPath(_PathParameter):
    """A file or folder that the step reads. It must exist, and a change to it redoes the step."""


class OutputPath(_PathParameter):
    """A file or folder that the step writes. `{instance}` in it stands for the instance number."""


class ClassName(Parameter):
    """A stock name or a dotted one, which the step gets as the class."""

    def __init__(self, default: Any = REQUIRED, *, names: Sequence[str] = ()) -> None:
        super().__init__(str, default, names=names)

    def convert(self, text: str | type, folder: Path) -> type:
        return find_class(text)


class SideEndpoint(Parameter):
    """An endpoint of the stage. Its id is the attribute's name, unless the job gives another."""

    def __init__(self, type: type, order: str = "") -> None:
        super().__init__()
        self.type, self.order = type, order

    def __set_name__(self, owner: type, attribute: str) -> None:
        super().__set_name__(owner, attribute)
        self.default = attribute


class SideInput(SideEndpoint):
    """Another input of the stage, to iterate over as tuples or by `.batches()`."""


class SideOutput(SideEndpoint):
    """Another output of the stage, whose `.write(item)` takes a tuple or a batch."""


def parameters_of(cls: type) -> list[Parameter]:
    members = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
    return [member for member in members.values() if isinstance(member, Parameter)]
