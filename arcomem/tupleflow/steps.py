"""What authors of steps subclass."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from arcomem.tupleflow.context import Context

_T = TypeVar("_T")


class Step:
    """A step declares its types and parameters, and is made anew for each instance of its stage.

    Where it yields, it may yield objects of its `output_type`. If that is a tuple type, it may
    also yield plain tuples and Arrow batches. Another class can have batches too: it names their
    immutable class as `batch_type` (iterable, with `len` and `nbytes`) and has `to_batch(items)`.
    """

    input_type: Any = object
    input_order: str = ""  # what it needs its input to be sorted by
    output_type: Any = None
    output_order: str = ""  # what it promises that its output is sorted by
    # A promise that its result depends only on its input, its parameters and the files it has
    # declared. A stage of such steps is not redone when its producers send the same tuples again.
    self_contained: bool = False
    context: "Context"  # from `setup` on

    def check(self) -> None:
        """Raises `ValueError` if the parameters are wrong. Called before any work."""

    def fingerprint(self) -> object:
        """Whatever else the result depends on, beside code, parameters and declared files."""

    def setup(self) -> None:
        """Called before the first item."""

    def close(self) -> Iterable[Any] | None:
        """Called after the last item, unless the instance failed. It may yield last results."""
        return None

    def increment_counter(self, name: str, amount: int = 1) -> None:
        self.context.counters[name] += amount

    def reads(self, location: str | Path) -> None:
        """Declares a file or folder, before reading it, whose change must redo this instance."""
        self.context.reads(str(location))

    def writes(self, location: str | Path) -> None:
        """Declares a file or folder whose loss or change must redo this instance."""
        self.context.written.add(str(location))

    def enter(self, manager: AbstractContextManager[_T]) -> _T:
        """Enters a context manager, such as an open file, until the instance succeeds or fails."""
        return self.context.exits.enter_context(manager)


class Source(Step):
    """The first step of a stage that starts from no input."""

    def run(self) -> Iterable[Any]:
        raise NotImplementedError


class Receiver(Step):
    """A step with an input. It defines `process` or `process_batch`."""

    def process(self, item: Any) -> Iterable[Any] | None:
        raise NotImplementedError

    def process_batch(self, batch: Any) -> Iterable[Any] | None:
        raise NotImplementedError


class StandardStep(Receiver):
    """A step that yields any number of results for each item."""


class Processor(Receiver):
    """The last step of a chain, which yields nothing."""


def defines(step: Step, method: str) -> bool:
    """Whether the step's class has a version of its own of `run`, `process` or `process_batch`."""
    inherited = (None, Source.run, Receiver.process, Receiver.process_batch)
    return getattr(type(step), method, None) not in inherited


def create(cls: type[Step], values: dict[str, Any]) -> Step:
    step = cls()
    vars(step).update(values)
    return step
