"""Puts processes in dependency order, and finds the ways in which they conflict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import networkx as nx

from arcomem.config.model import ProcessSettings
from arcomem.process import HDFSProcess

Fault = tuple[ProcessSettings, str]


def dependency_graph(processes: Sequence[ProcessSettings]) -> "nx.DiGraph[str]":
    """An edge leads from a process to each one that depends on it."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(process.id for process in processes)
    for process in processes:
        graph.add_edges_from([(d, process.id) for d in process.dependencies if d in graph])
    return graph


def in_order(processes: Sequence[ProcessSettings]) -> tuple[ProcessSettings, ...]:
    """Dependencies first, and otherwise as in the file."""
    place = {process.id: number for number, process in enumerate(processes)}
    order = nx.lexicographical_topological_sort(dependency_graph(processes), place.__getitem__)
    return tuple(processes[place[id]] for id in order)


def conflicts(processes: Sequence[ProcessSettings]) -> Iterator[Fault]:
    graph = dependency_graph(processes)
    yield from _repeated_ids(processes)
    yield from _cycles(processes, graph)
    yield from _shared_outputs(processes)
    yield from _missing_inputs(processes, graph)


def holds(outer: str, inner: str) -> bool:
    """Whether one location is, or is a folder above, another."""
    return PurePosixPath(inner).is_relative_to(outer)


def _repeated_ids(processes: Sequence[ProcessSettings]) -> Iterator[Fault]:
    by_id = defaultdict(list)
    for process in processes:
        by_id[process.id].append(process)
    for id, namesakes in by_id.items():
        if id and len(namesakes) > 1:
            lines = ", ".join(str(process.line) for process in namesakes)
            yield namesakes[1], f"the id '{id}' is repeated, in the processes at lines {lines}."


def _cycles(processes: Sequence[ProcessSettings], graph: "nx.DiGraph[str]") -> Iterator[Fault]:
    for tangle in nx.strongly_connected_components(graph):
        first = next(process for process in processes if process.id in tangle)
        if len(tangle) > 1 or graph.has_edge(first.id, first.id):
            edges = nx.find_cycle(graph.subgraph(tangle).reverse(), first.id)  # type: ignore[attr-defined]
            path = " -> ".join([edges[0][0], *(edge[1] for edge in edges)])
            yield first, f"the dependencies form a cycle: {path}."


def _shared_outputs(processes: Sequence[ProcessSettings]) -> Iterator[Fault]:
    writers = defaultdict(list)
    for process in processes:
        if process.output:
            writers[PurePosixPath(process.output)].append(process)
    for output, sharers in writers.items():
        if len(sharers) > 1:
            names = " and ".join(f"'{p.id}' (line {p.line})" for p in sharers)
            yield sharers[1], f"{names} have the same output, {sharers[0].output}."
        for outer in (p for folder in output.parents for p in writers.get(folder, [])):
            yield sharers[0], f"the output of '{sharers[0].id}' lies inside that of '{outer.id}'."


def _missing_inputs(
    processes: Sequence[ProcessSettings], graph: "nx.DiGraph[str]"
) -> Iterator[Fault]:
    folders = {process.id for process in processes if process.output_folder}
    for process in processes:
        reads_files = process.element == HDFSProcess.element
        if reads_files and not process.inputs and folders.isdisjoint(process.dependencies):
            yield process, f"'{process.id}' needs an <input>, or a dependency with an <output>."
        for writer in processes:
            if _reads(process, writer) and not nx.has_path(graph, writer.id, process.id):
                advice = "so it must list that among its <dependencies>"
                yield process, f"'{process.id}' reads the output of '{writer.id}', {advice}."


def _reads(reader: ProcessSettings, writer: ProcessSettings) -> bool:
    if folder := writer.output_folder:
        return any(holds(folder, location) for location in reader.inputs)
    return reader.table is not None and reader.table == writer.output_table
