"""The Oxigraph database that answers queries. It is written once, and from then on only read."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pyoxigraph as ox

from arcomem.common.errors import DamagedError
from arcomem.storage.manifest import Format, read_manifest, verify, write_manifest
from arcomem.triples.embedded.parts import read_lines

FORMAT = Format("triple index", 1)
BATCH_BYTES = 24 * 2**20  # of N-Triples held at once, which is what bounds memory
MAX_PATCH_BATCHES = 16  # each costs a pass over all parts; beyond this, building anew is quicker


def open_index(folder: Path) -> ox.Store:
    # All of it is checked now: RocksDB reads a cut log as an older state, and a query can
    # take a failed read for a failed FILTER.
    read_manifest(folder, FORMAT)
    verify(folder)
    return ox.Store.read_only(str(folder))


def write_index(
    folder: Path, parts: Collection[Path], earlier: Path | None, earlier_parts: Collection[Path]
) -> None:
    """Index the parts, by patching a copy of an earlier index where that is the cheaper way."""
    names, earlier_names = ({part.name for part in group} for group in (parts, earlier_parts))
    stale = [part for part in earlier_parts if part.name not in names]
    if earlier and names & earlier_names and _is_worth_patching(earlier, stale):
        copy_index(earlier, folder)
        _update(folder, stale, [part for part in parts if part.name not in earlier_names], parts)
    else:
        _update(folder, [], parts, parts)
    for diagnostics in [*folder.glob("LOG*"), *folder.glob("OPTIONS*")]:
        diagnostics.unlink()
    write_manifest(folder, FORMAT)


def copy_index(source: Path, target: Path) -> None:
    """RocksDB never changes a table file, so copies share those."""
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        (share if path.suffix == ".sst" else shutil.copyfile)(path, target / path.name)


def share(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(source, target)


def _is_worth_patching(earlier: Path, stale: Iterable[Path]) -> bool:
    try:
        verify(earlier)
        return all(count < MAX_PATCH_BATCHES for count, _ in enumerate(_batches(stale)))
    except (DamagedError, FileNotFoundError):
        return False


def _update(
    folder: Path, stale: Iterable[Path], fresh: Iterable[Path], parts: Collection[Path]
) -> None:
    graph = ox.Store(str(folder))
    try:
        for batch in _batches(stale):
            unwanted = set(batch)
            for lines in read_lines(parts):
                unwanted.difference_update(lines)
            for quad in ox.parse(b"".join(unwanted), ox.RdfFormat.N_TRIPLES, lenient=True):
                graph.remove(quad)
        for batch in _batches(fresh):
            # Lenient skips the check of IRIs, which the connector has made.
            graph.bulk_load(b"".join(batch), ox.RdfFormat.N_TRIPLES, lenient=True)
        graph.flush()
    except SyntaxError as error:
        raise DamagedError(f"A task's triples are damaged: {error.msg}") from None
    except RuntimeError as error:
        raise OSError(str(error)) from None
    finally:
        del graph  # the only way to close it, and a traceback would keep it open


def _batches(parts: Iterable[Path]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for lines in read_lines(parts):
        batch += lines
        size += sum(map(len, lines))
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
