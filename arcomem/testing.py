"""Runs a module on records in memory, through the same tasks as a real run."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rdflib import Graph

from arcomem.common.errors import ArcomemError
from arcomem.engines import create_engine
from arcomem.mapreduce.launch import call_run
from arcomem.mapreduce.module import Module, has_shuffle
from arcomem.mapreduce.report import OUTPUT, TRIPLES, Report
from arcomem.mapreduce.sources import Filter, Source
from arcomem.mapreduce.tasks import MapTask, ReduceTask
from arcomem.process import HDFSProcess, Pair, Process, StandardProcess
from arcomem.process.options import read_option, with_defaults
from arcomem.process.pairs import read_pairs
from arcomem.storage.workspace import Workspace
from arcomem.triples import TripleStore, TripleStoreConnector, open_store
from arcomem.triples.settings import Embedded


@dataclass(frozen=True)
class Result:
    pairs: list[Pair]
    triples: Graph
    counters: dict[str, int]
    files: dict[str, bytes]  # the output, by name


def run_module(
    process: type[Process],
    records: Iterable[Any] = (),
    config: Mapping[str, Any] | None = None,
    triples: Iterable[tuple[Any, Any, Any]] = (),
    dependencies: Mapping[str, str | Path] | None = None,
) -> Result:
    """Records are resources (see `Resource.of`), `(row_key, columns)` pairs, or lines.

    The module can query `triples`, and finds `dependencies` as its dependencies' outputs.
    """
    given = {key: read_option(process, key, str(value)) for key, value in (config or {}).items()}
    options = with_defaults(process, given)
    process.check(options)
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_store(Embedded(), Workspace(Path(scratch))) as store,
    ):
        _fill(store, triples, Path(scratch, TRIPLES))
        module = Module(
            id=process.__name__,
            owner="urn:arcomem:process:test",
            load=lambda: process,
            config=options,
            reader=store,
            output="folder",
            dependencies={id: str(output) for id, output in (dependencies or {}).items()},
            partitions=int(has_shuffle(process)),
        )
        return _result(_run(module, _InMemory(process, list(records)), Path(scratch)))


@dataclass(frozen=True)
class _InMemory(Source):
    process: type[Process]
    given: list[Any]
    fingerprint = ""

    def records(self, filters: Sequence[Filter]) -> Iterator[Any]:
        return iter(self.given)

    def arguments(self, record: Any) -> tuple[Any, ...]:
        if issubclass(self.process, HDFSProcess):
            return "input", record
        return (record,) if issubclass(self.process, StandardProcess) else record

    def identify(self, record: Any) -> str:
        return repr(record)

    locate = identify


def _fill(store: TripleStore, triples: Iterable[tuple[Any, Any, Any]], path: Path) -> None:
    with closing(TripleStoreConnector(path, None, "given")) as connector:
        for triple in triples:
            connector.add(*triple)
    store.replace("urn:arcomem:process:given", [str(path)])


def _run(module: Module, source: Source, scratch: Path) -> dict[Path, Report]:
    first, second = scratch / "first", scratch / "second"
    if module.load().defines("run"):
        first.mkdir()
        with create_engine() as engine:
            return {first: call_run(module, first, engine, scratch / "jobs")}
    reports = MapTask(source, [(module, str(first))])()
    if module.partitions:
        reports += ReduceTask(module, [str(first)], 0, str(second))()
    return dict(zip([first, second], reports, strict=False))


def _result(reports: dict[Path, Report]) -> Result:
    total = Report.total(reports.values())
    if total.error:
        raise ArcomemError(total.error)
    graph = Graph()
    for folder in reports:
        graph.parse(folder / TRIPLES, format="nt")
    output = list(reports)[-1] / OUTPUT
    paths = filter(Path.is_file, output.rglob("*"))
    files = {path.relative_to(output).as_posix(): path.read_bytes() for path in paths}
    pairs = list(read_pairs(output / "part")) if "part" in files else []
    return Result(pairs, graph, total.counters, files)
