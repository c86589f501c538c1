"""The pipes that carry items from step to step inside an instance.

Items are gathered into batches, or taken out of them, wherever the next step wants the other form.
"""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import groupby, islice
from typing import Any

import pyarrow as pa

from arcomem.common.errors import ArcomemError
from arcomem.sorting.runs import BATCH_BYTES, rows_within
from arcomem.tupleflow.batches import conform, items_of, to_batch
from arcomem.tupleflow.steps import Receiver, Source, Step, defines
from arcomem.tupleflow.types import class_of, has_batches, is_tuple_type, type_name

_FIRST_BATCH_ROWS, _MOST_BATCH_ROWS = 8, 8192
_FORK_ROWS = 64
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200


class StepError(Exception):
    """Says which step failed, and on what. Its cause is the step's own exception."""


class Pipe(ABC):
    """Where a step's results go. A pipe consumes what it is sent before it returns."""

    def __init__(self, carried: Any) -> None:
        self.carried = carried

    @abstractmethod
    def send_items(self, items: Iterable[Any]) -> None: ...

    @abstractmethod
    def send_batch(self, batch: pa.RecordBatch) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def send(self, results: Iterable[Any]) -> None:
        """Checks whatever a step has yielded, and passes it on."""
        carried = self.carried
        for kind, run in groupby(results, type):
            if issubclass(kind, class_of(carried)):
                self.send_items(run)
            elif kind is tuple and is_tuple_type(carried):
                self.send_items(map(carried._make, run))
            elif kind is pa.RecordBatch and is_tuple_type(carried):
                for batch in run:
                    self.send_batch(conform(batch, carried))
            elif kind is getattr(carried, "batch_type", None):
                for batch in run:
                    self.send_batch(batch)
            else:
                raise ArcomemError(f"it must yield {type_name(carried)}, not {kind.__name__}.")


class BatchPipe(Pipe):
    """Hands batches to `receive`, and calls `finish` after the last."""

    def __init__(
        self,
        carried: type,
        receive: Callable[[pa.RecordBatch], object],
        finish: Callable[[], object],
    ) -> None:
        super().__init__(carried)
        self._receive, self._finish = receive, finish
        self._rows: list[tuple] = []
        self._limit = _FIRST_BATCH_ROWS  # until it is known how large the tuples are

    def send_items(self, items: Iterable[Any]) -> None:
        items = iter(items)
        while rows := list(islice(items, self._limit - len(self._rows))):
            self._rows += rows
            if len(self._rows) >= self._limit:
                self._flush()

    def send_batch(self, batch: pa.RecordBatch) -> None:
        self._flush()
        if len(batch):
            self._receive(batch)

    def close(self) -> None:
        self._flush()
        self._finish()

    def _flush(self) -> None:
        if self._rows:
            batch, self._rows = to_batch(self._rows, self.carried), []
            self._limit = min(rows_within(batch, BATCH_BYTES), 4 * self._limit, _MOST_BATCH_ROWS)
            self._receive(batch)


class ItemPipe(Pipe):
    """Hands single items to `receive`, and calls `finish` after the last."""

    def __init__(
        self, carried: Any, receive: Callable[[Iterable[Any]], object], finish: Callable[[], object]
    ) -> None:
        super().__init__(carried)
        self._receive, self._finish = receive, finish

    def send_items(self, items: Iterable[Any]) -> None:
        self._receive(items)

    def send_batch(self, batch: pa.RecordBatch) -> None:
        self._receive(items_of(batch, self.carried))

    def close(self) -> None:
        self._finish()


class ForkPipe(Pipe):
    """Sends everything down each group. Tuples and batches can't be altered; the rest is copied."""

    def __init__(self, carried: Any, groups: Sequence[Pipe]) -> None:
        super().__init__(carried)
        self._groups = groups

    def send_items(self, items: Iterable[Any]) -> None:
        if is_tuple_type(self.carried):
            items = iter(items)
            while rows := list(islice(items, _FORK_ROWS)):
                for group in self._groups:
                    group.send_items(rows)
            return
        *others, last = self._groups
        for item in items:
            for group in others:
                group.send_items([deepcopy(item)])
            last.send_items([item])

    def send_batch(self, batch: pa.RecordBatch) -> None:
        for group in self._groups:
            group.send_batch(batch)

    def close(self) -> None:
        for group in self._groups:
            group.close()


class RunningStep:
    """Calls a step, sends its results on to `following`, and names it if it fails."""

    def __init__(self, step: Step, line: int | None, following: Pipe | None) -> None:
        self._step, self._following = step, following
        self._name = type(step).__name__ + (f" (line {line})" if line else "")
        self.call(step.setup)

    def pipe(self, carried: Any) -> Pipe:
        """The pipe that leads into the step."""
        step = self._step
        assert isinstance(step, Receiver)
        if has_batches(carried) and defines(step, "process_batch"):
            return BatchPipe(
                carried, lambda batch: self.call(step.process_batch, batch), self.close
            )
        return ItemPipe(carried, lambda items: self._send(self._each(step, items)), self.close)

    def run(self) -> None:
        assert isinstance(self._step, Source)
        self.call(self._step.run)
        self.close()

    def close(self) -> None:
        self.call(self._step.close)
        if self._following:
            self._following.close()

    def call(self, method: Callable[..., Any], *arguments: Any) -> None:
        self._send(self._once(method, *arguments))

    # The two generators run while later steps pull from them, so they name their own failures.
    def _once(self, method: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
        try:
            if (results := method(*arguments)) is not None:
                yield from [results] if isinstance(results, pa.RecordBatch) else results
        except (Exception, SystemExit) as error:
            raise StepError(f"{self._name} failed") from error

    def _each(self, step: Receiver, items: Iterable[Any]) -> Iterator[Any]:
        process = step.process
        for item in items:
            try:
                if (results := process(item)) is not None:
                    yield from results
            except (Exception, SystemExit) as error:
                raise StepError(f"{self._name} failed on {_brief.repr(item)}") from error

    def _send(self, results: Iterator[Any]) -> None:
        try:
            if self._following:
                self._following.send(results)
            else:
                for _ in results:
                    raise ArcomemError("a Processor must not yield; make it a StandardStep.")
        except StepError:
            raise
        except Exception as error:
            raise StepError(f"the results of {self._name} could not be passed on") from error


def through(step: Step, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The batches that a step makes of other batches, outside any chain."""
    results: list[pa.RecordBatch] = []
    collector = BatchPipe(step.output_type, results.append, lambda: None)
    pipe = RunningStep(step, None, collector).pipe(step.output_type)
    for batch in batches:
        pipe.send_batch(batch)
        yield from results
        results.clear()
    pipe.close()
    yield from results
