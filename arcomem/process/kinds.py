"""The four kinds of process."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from arcomem.common.errors import ArcomemError
from arcomem.engines import watch
from arcomem.process.context import Context, Launch, TableInput
from arcomem.process.options import Option
from arcomem.storage import Location

if TYPE_CHECKING:
    from arcomem.archive import Resource
    from arcomem.triples import TripleStoreConnector
    from arcomem.tupleflow import Job

Pair = tuple[Any, Any]


class Process:
    """What all modules have. Each task makes an instance of its own, without arguments."""

    element: ClassVar[str]  # the configuration element for this kind
    options: ClassVar[Mapping[str, Option]] = {}
    takes_other_options: ClassVar[bool] = False  # a module that declares none always does
    needs_output: ClassVar[bool] = False  # so that a missing <output> is reported at once
    resumes_itself: ClassVar[bool] = False  # `run()` knows best what it can reuse, so is always run

    _context: Context

    @classmethod
    def within(cls, context: Context) -> Self:
        process = cls.__new__(cls)
        process._context = context
        process.__init__()  # type: ignore[misc]
        return process

    @classmethod
    def defines(cls, method: str) -> bool:
        """Whether the module's author supplied this method."""
        return getattr(getattr(cls, method, None), "__module__", __name__) != __name__

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        """Raises `ArcomemError` if the module can't run so configured. `--dry-run` calls it."""

    def setup(self) -> Iterable[Pair] | None:
        """Called once in each task, before its first record."""
        return None

    def teardown(self) -> Iterable[Pair] | None:
        """Called once in each task, after its last record. Like a mapper, it may yield pairs."""
        return None

    def run(self) -> Iterable[Pair] | None:
        """The whole of the module's work, done in the runner's process. It may yield pairs."""
        raise NotImplementedError

    @property
    def config(self) -> Mapping[str, Any]:
        """Declared options with their types and defaults; any others as text."""
        return self._context.config

    @property
    def triple_store(self) -> "TripleStoreConnector":
        return self._context.triple_store

    @property
    def dependencies(self) -> Mapping[str, Location]:
        """The output of each dependency that has one, by id, where this process can read it."""
        return self._context.results_of()

    def increment_counter(self, name: str, n: int = 1) -> None:
        """As in Hadoop, this also shows that long work on one record has not hung."""
        self._context.counters[name] += n
        watch.advance()

    @property
    def output_folder(self) -> Path:
        """For `run()`: an empty local folder, published as the output on success."""
        return self._launch.output_folder

    @property
    def output_location(self) -> Location:
        """For `run()`: the same, as a place that a TupleFlow job's tasks can write to."""
        return self._launch.output_location

    def run_job(self, job: "Job") -> None:
        """For `run()`: runs a TupleFlow job on the run's engine, and adds its counters to these."""
        self._launch.run_job(job)

    @property
    def _launch(self) -> Launch:
        if self._context.launch is None:
            raise ArcomemError("Only run() can launch a job or write to the output directly.")
        return self._context.launch


class LocalProcess(Process):
    """Does its work in `run()`."""

    element = "localProcess"


class MapReduceProcess(Process):
    """Maps records to pairs of JSON values, unless it overrides `run()`."""

    reducers: ClassVar[int | None] = None  # 1 brings all keys, sorted, to one part

    def combiner(self, key: Any, values: Iterator[Any]) -> Iterable[Pair]:
        """Optional: shortens a map task's values for one key."""
        return ((key, value) for value in values)

    def reducer(self, key: Any, values: Iterator[Any]) -> Iterable[Pair] | None:
        """Optional: gets all the values for one key, in input order."""
        return ((key, value) for value in values)

    def write(self, pairs: Iterator[Pair], part: Path) -> None:
        """Optional: writes one task's pairs in another format, to `part` with any suffix."""
        raise NotImplementedError

    @property
    def table(self) -> TableInput:
        """For `run()`: the table, filter and limit that the mapper would have been given."""
        if self._launch.table is None:
            raise ArcomemError(f"A <{self.element}> reads no table.")
        return self._launch.table


class StandardProcess(MapReduceProcess):
    """Maps over the captures of a crawl."""

    element = "standardProcess"

    def mapper(self, resource: "Resource") -> Iterable[Pair] | None:
        raise NotImplementedError


class HBaseProcess(MapReduceProcess):
    """Maps over the rows of any table."""

    element = "hbaseProcess"

    def mapper(self, row_key: str, columns: dict[str, bytes]) -> Iterable[Pair] | None:
        raise NotImplementedError


class HDFSProcess(MapReduceProcess):
    """Maps over the lines of files, by default its dependencies' outputs."""

    element = "hdfsProcess"

    def mapper(self, path: str, line: str) -> Iterable[Pair] | None:
        raise NotImplementedError
