"""The one thing that an engine does: run a job's tasks."""

import errno
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from arcomem.common.errors import ArcomemError
from arcomem.engines.jvm import JvmArgs
from arcomem.storage import Location

# A task is picklable and safe to run twice. Its bulk goes to files; what it returns is small.
Task = Callable[[], Any]


class TaskFailed(ArcomemError):
    pass


@dataclass(frozen=True)
class Job:
    name: str
    tasks: Sequence[Task]
    then: Sequence[Task] = ()  # these start once all of `tasks` have succeeded
    jvm: JvmArgs = JvmArgs()  # noqa: RUF009
    folders: Sequence[str | Path] = ()  # users' code, for the tasks' import path

    def __len__(self) -> int:
        return len(self.tasks) + len(self.then)


class Outcome(NamedTuple):
    number: int  # the task's place in `tasks` followed by `then`
    value: Any = None
    error: str | None = None


class Order(NamedTuple):
    """What a pool tells a worker to do."""

    modules: Sequence[str]  # to import ahead of need
    folders: Sequence[str | Path] = ()
    task: bytes | None = None  # pickled, as it can be loaded only once `folders` are on the path
    fatal: Mapping[int, str] = {}


class Engine(ABC):
    """A context manager. Leaving it ends everything that it started."""

    slots: int  # how many tasks are worth running at once
    shares_scans = False  # whether one job may serve several processes

    @property
    def name(self) -> str:
        return type(self).__name__.removesuffix("Engine").lower()

    @abstractmethod
    def run(self, job: Job) -> Generator[Outcome, None, None]:
        """Yields each task's outcome when it ends. Closing the generator cancels the rest."""

    def scratch(self, folder: Path) -> Location:
        """Where tasks keep the files that belong in a local folder; the same on every call."""
        return str(folder.resolve())

    def check(self) -> None:  # noqa: B027
        """Fails within seconds, naming the service, if the engine can't be reached."""

    def warm(self, *modules: str) -> None:  # noqa: B027
        """A hint that tasks will import these modules, which idle workers can do meanwhile."""

    def close(self) -> None:  # noqa: B027
        pass

    def results(self, job: Job, advance: Callable[[], None] = lambda: None) -> list[Any]:
        """The tasks' values in order. The first failure cancels the job."""
        values: list[Any] = [None] * len(job)
        with closing(self.run(job)) as outcomes:
            for outcome in outcomes:
                if outcome.error is not None:
                    raise TaskFailed(outcome.error)
                values[outcome.number] = outcome.value
                advance()
        return values

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_foreseen(error: BaseException) -> bool:
    """Whether it is the product's own error or the disk's, rather than a fault in code."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO)
    return isinstance(error, ArcomemError)


def describe_failure(error: BaseException) -> str:
    """A message for a failure that was foreseen, and a traceback for a fault in code."""
    if not is_foreseen(error):
        return "".join(traceback.format_exception(error)).rstrip()
    if isinstance(error, OSError):
        return f"{error.filename or 'Writing failed'}: {error.strerror}"
    return str(error)
