"""The embedded store, where each replacement is a new generation that appears by one rename."""

import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from uuid import uuid4

import pyoxigraph as ox

from arcomem import storage
from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage import Location
from arcomem.storage.lock import locked
from arcomem.storage.manifest import write_manifest
from arcomem.triples.embedded import generations
from arcomem.triples.embedded.generations import Generation
from arcomem.triples.embedded.index import copy_index, share, write_index
from arcomem.triples.embedded.parts import is_sound, read_blocks, write_part
from arcomem.triples.embedded.snapshot import SnapshotReader
from arcomem.triples.store import Answer, Reader, TripleStore
from arcomem.triples.vocabulary import PREFIXES


class EmbeddedStore(TripleStore):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._generation: Generation | None = None
        self._this_thread = threading.local()
        self._snapshots: dict[tuple[Location, Path], Location] = {}

    def prepare(self) -> None:
        self._graph()

    def replace(self, owner: str, files: Sequence[Location]) -> None:
        files = [info.location for file in files for info in storage.walk(file) if info.size]
        if not files and not self._has(owner):
            return
        with locked(self._folder / "lock", "The triple store", wait=True):
            try:
                self._write_generation(owner, files)
            except OSError as error:
                raise ArcomemError(
                    f"The triple store in {self._folder} could not be written, and is as it "
                    f"was: {error}"
                ) from error
            self._generation = None
            generations.remove_unused(self._folder)

    def reader(self, scratch: Location) -> Reader:
        generation = self._current()
        if generation is None:
            return SnapshotReader(None)
        key = scratch, generation.folder
        if key not in self._snapshots:
            location = storage.join(scratch, f"triples-{uuid4().hex}")
            with storage.staging(location) as folder:
                copy_index(generation.index, folder)
            self._snapshots[key] = location
        return SnapshotReader(self._snapshots[key])

    def verify(self) -> int:
        generation = self._current()
        return generation.verify() if generation else 0

    def close(self) -> None:
        self._generation = self._this_thread.generation = None
        while self._snapshots:
            storage.remove(self._snapshots.popitem()[1])

    def _evaluate(self, sparql: str) -> Answer:
        return self._graph().query(sparql, prefixes=PREFIXES)

    def _claims(self, lines: Collection[bytes]) -> Iterator[tuple[bytes, str]]:
        wanted = set(lines)
        if generation := self._current():
            for owner in generation.owners:
                for block in read_blocks(generation.parts(owner)):
                    found = wanted.intersection(block.splitlines(keepends=True))
                    yield from ((line, owner) for line in found)

    def _current(self) -> Generation | None:
        generation = self._generation = generations.current(self._folder, self._generation)
        return generation

    def _graph(self) -> ox.Store:
        # Answers are read lazily, so each thread holds its generation until its next query.
        generation = self._this_thread.generation = self._current()
        return generation.graph if generation else ox.Store()

    def _has(self, owner: str) -> bool:
        generation = self._current()
        return generation is not None and owner in generation.owners

    def _write_generation(self, owner: str, files: Sequence[Location]) -> None:
        earlier = self._current()
        owners = dict(earlier.owners) if earlier else {}
        owners.pop(owner, None)
        with storage.staging(generations.next_folder(self._folder)) as folder:
            parts = folder / "parts"
            parts.mkdir()
            written = sorted({write_part(file, parts).name for file in files})
            if earlier:
                for other in owners:
                    self._carry_over(other, earlier.parts(other), parts)
            if written:
                owners[owner] = written
            write_index(
                folder / "index",
                sorted(parts.iterdir()),
                earlier.index if earlier else None,
                earlier.parts() if earlier else [],
            )
            write_manifest(folder, generations.FORMAT, owners=owners)
            generations.flush_to_disk(folder, *folder.rglob("*"))
        generations.flush_to_disk(self._folder)

    def _carry_over(self, owner: str, parts: Sequence[Path], target: Path) -> None:
        for part in parts:
            if (target / part.name).exists():
                continue
            if not is_sound(part):
                raise DamagedError(
                    f"{part} is damaged, and holds triples of {owner}. Run that process again, "
                    f"or remove {self._folder} and run them all."
                )
            share(part, target / part.name)
