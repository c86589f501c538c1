"""Divides a process's input into the sources of its map tasks."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.mapreduce.sources import DECOMPRESSORS, Captures, First, Lines, Rows, Source
from arcomem.process import StandardProcess
from arcomem.runner.step import Step
from arcomem.storage import FileInfo, Location
from arcomem.storage.manifest import format_of, verify

SPLIT_BYTES = 4 * 2**20


def sources_of(step: Step) -> list[Source]:
    sources: list[Source]
    if step.settings.table:
        kind = Captures if issubclass(step.process, StandardProcess) else Rows
        sources = [kind(split) for split in step.tables.splits(step.settings.table)]
    else:
        inputs = input_locations(step)
        sources = [source for location in inputs for source in _line_sources(step, location)]
    return [First(sources, step.run.limit)] if step.run.limit else sources


def input_locations(step: Step) -> list[Location]:
    """What an hdfs process reads. In a trial, that follows its dependencies into scratch."""

    def followed(location: Location) -> Location:
        for writer in step.ancestors:
            named, actual = writer.settings.output_folder, writer.output_folder
            if named and actual and PurePosixPath(location).is_relative_to(named):
                return actual + location.removeprefix(named)
        return location

    return [*map(followed, step.settings.inputs)] or [*step.dependency_outputs.values()]


def find_files(pattern: Location) -> tuple[Location, list[FileInfo]]:
    """The files that a path or a glob names, less those that Hadoop hides, and their root."""
    root = pattern if storage.exists(pattern) else re.sub(r"/[^/]*[*?[].*", "", pattern)
    wanted = PurePosixPath("/", pattern.removeprefix(root))

    def is_input(file: FileInfo) -> bool:
        path = PurePosixPath("/", file.location.removeprefix(root))
        hidden = any(name.startswith(("_", ".")) for name in path.parts)
        return not hidden and any(place.match(str(wanted)) for place in [path, *path.parents])

    files = list(filter(is_input, storage.walk(root))) if storage.exists(root) else []
    if not files and not storage.exists(pattern):
        raise ArcomemError(f"the input {pattern} does not exist.")
    return root, files


def _line_sources(step: Step, location: Location) -> Iterator[Lines]:
    root, files = find_files(location)
    if not storage.is_remote(root) and format_of(root):
        verify(Path(root))
    copied_root = step.reachable(root)
    for file in files:
        copy = copied_root + file.location.removeprefix(root)
        if file.location.rpartition(".")[2] in DECOMPRESSORS:
            yield Lines(file, copy)
        else:
            pieces = math.ceil(file.size / SPLIT_BYTES)
            for start, stop in pairwise(file.size * n // (pieces or 1) for n in range(pieces + 1)):
                yield Lines(file, copy, start, stop)
