"""Tables in a folder. A crawl table is a catalogue, and its bodies stay in the archives."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from arcomem import storage
from arcomem.archive import Account, Capture, Resource
from arcomem.archive.bodies import Bodies, changed, damaged_catalogue, moved
from arcomem.archive.catalogue import Part
from arcomem.archive.survey import PIECE_BYTES
from arcomem.common.errors import DamagedError
from arcomem.engines import Engine
from arcomem.storage import Location, manifest
from arcomem.storage.lock import locked
from arcomem.storage.manifest import Format
from arcomem.storage.table_names import check_table_name
from arcomem.tables.base import Split, Tables, Wanted, is_a_crawl, not_a_crawl
from arcomem.tables.columns import Row
from arcomem.tables.ingest import Archive, Ingestion, IngestReport, link_archives, linked_parts
from arcomem.tables.rows import RowFile, merge_rows, read_rows, write_row_files

CRAWL = Format("crawl table", 1)
PLAIN = Format("plain table", 1)


@dataclass
class _CrawlSplit(Split):
    folder: Location
    part: Part

    def __post_init__(self) -> None:
        self.fingerprint, self.records, self.bytes = self.part[:3]

    def resources(self, wanted: Wanted | None = None) -> Iterator[Resource]:
        return self.part.resources(self.folder, wanted)


@dataclass
class _PlainSplit(Split):
    table: str
    folder: Location
    file: RowFile

    def __post_init__(self) -> None:
        self.fingerprint, self.records, self.bytes = self.file

    def resources(self, wanted: Wanted | None = None) -> Iterator[Resource]:
        raise not_a_crawl(self.table)

    def rows(self) -> Iterator[Row]:
        return read_rows(storage.join(self.folder, self.file.name))


class EmbeddedTables(Tables):
    """A table is a folder with a manifest, which one rename replaces.

    A crawl's parts outlast its manifests, and so are kept beside it, in `_parts/TABLE`.
    """

    def __init__(self, root: Path) -> None:
        self.address, self._root = str(root), root

    def names(self) -> list[str]:
        return sorted(path.name for path in self._root.glob("[!._]*") if path.is_dir())

    def ingest(
        self,
        paths: Iterable[str | Path],
        table: str,
        engine: Engine,
        piece_bytes: int = PIECE_BYTES,
    ) -> IngestReport:
        with self._locked(table):
            known = self._archives(table) if self.exists(table) else []
            ingestion = Ingestion(paths, known, piece_bytes)
            if ingestion.new:
                folder = self._parts(table)
                _sweep(Path(folder), known)
                ingestion.catalogue(folder, engine)
                archives = _updated(known, ingestion.new, folder)
                link_archives(archives, folder)
                if known or any(archive.account.state == "read" for archive in archives):
                    with storage.staging(self._root / table) as staged:
                        stored = [archive.to_json() for archive in archives]
                        manifest.write_manifest(staged, CRAWL, archives=stored)
        return ingestion.report(table)

    def accounts(self, table: str) -> list[Account]:
        return [] if self._is_plain(table) else [a.account for a in self._archives(table)]

    def splits(self, table: str) -> Sequence[Split]:
        if self._is_plain(table):
            folder = str(self._root / table)
            files = manifest.read_manifest(folder, PLAIN)["row_files"]
            return [_PlainSplit(table, folder, RowFile(*file)) for file in files]
        archives = self._archives(table)
        for archive in archives:
            _check_in_place(archive)
        return [_CrawlSplit(self._parts(table), part) for part in linked_parts(archives)]

    def captures(self, table: str) -> Iterator[Capture]:
        parts, folder = linked_parts(self._archives(table)), self._parts(table)
        return (entry.capture() for part in parts for entry in part.entries(folder))

    def replace(self, table: str, row_files: Sequence[Location]) -> None:
        with self._locked(table):
            if self.exists(table) and not self._is_plain(table):
                raise is_a_crawl(table)
            with storage.staging(self._root / table) as staged:
                files = write_row_files(merge_rows(row_files), staged)
                manifest.write_manifest(staged, PLAIN, row_files=files)

    def verify(self) -> int:
        checked, faults = 0, []
        for table in self.names():
            try:
                checked += manifest.verify(self._root / table)
                archives = [] if self._is_plain(table) else self._archives(table)
            except (DamagedError, FileNotFoundError) as error:
                faults.append(str(error))
                continue
            folder = Path(self._parts(table))
            for path in {*folder.glob("[!.]*"), *(folder / name for name in _files(archives))}:
                checked += 1
                if not path.is_file() or manifest.checksum(path) != path.stem:
                    faults.append(str(damaged_catalogue(str(path))))
            for archive in archives:
                try:
                    _check_in_place(archive)
                    _check_bodies(archive, str(folder))
                except DamagedError as error:
                    faults.append(str(error))
        if faults:
            raise DamagedError("\n".join(dict.fromkeys(faults)))
        return checked

    def _resources_of(self, table: str, url: str) -> Iterable[Resource]:
        parts, folder = linked_parts(self._archives(table)), self._parts(table)
        entries = (entry for part in parts for entry in part.entries(folder))
        return map(Bodies(folder).resource, (entry for entry in entries if entry.url == url))

    def _locked(self, table: str) -> AbstractContextManager[None]:
        return locked(self._root / f".{check_table_name(table)}.lock", f"table '{table}'")

    def _parts(self, table: str) -> Location:
        return str(self._root / "_parts" / table)

    def _is_plain(self, table: str) -> bool:
        if not self.exists(table):
            raise self._missing(table)
        return manifest.format_of(self._root / table) == PLAIN.name

    def _archives(self, table: str) -> list[Archive]:
        if self._is_plain(table):
            raise not_a_crawl(table)
        stored = manifest.read_manifest(self._root / table, CRAWL)["archives"]
        return list(map(Archive.from_json, stored))


def _files(archives: Sequence[Archive]) -> set[str]:
    parts = (part for archive in archives for part in (*archive.parts, *archive.linked))
    return {name for part in parts for name in (part.name, part.copies) if name}


def _sweep(folder: Path, archives: Sequence[Archive]) -> None:
    """Removes what a killed ingest left, and what the last one spared for readers of the time."""
    used = _files(archives)
    for path in folder.glob("*"):
        if path.name not in used:
            storage.remove(path)


def _updated(known: list[Archive], new: list[Archive], folder: Location) -> list[Archive]:
    """In the order of their paths, so that a table doesn't depend on the order of ingests.

    A file that is gone is forgotten if the new ones hold all its records, as after a move.
    """

    def keys(archives: list[Archive]) -> set[int]:
        return {key for archive in archives for part in archive.parts for key in part.keys(folder)}

    by_path = {archive.info.location: archive for archive in (*known, *new)}
    if gone := [archive for archive in known if not storage.exists(archive.info.location)]:
        arrived = keys(new)
        for archive in gone:
            if keys([archive]) <= arrived:
                del by_path[archive.info.location]
    return [by_path[path] for path in sorted(by_path)]


def _check_in_place(archive: Archive) -> None:
    """A change that keeps the size is found by checksum, when a body is read."""
    file = archive.info.location
    if not any(part.records for part in archive.linked):
        return
    if not storage.exists(file):
        raise moved(file)
    if storage.walk(file)[0].size != archive.info.size:
        raise changed(file)


def _check_bodies(archive: Archive, folder: Location) -> None:
    bodies = Bodies(folder)
    for entry in (entry for part in archive.linked for entry in part.entries(folder)):
        if entry.place and not entry.reference:
            deque(bodies.read(entry.place).payload(), maxlen=0)  # which verifies its checksum
