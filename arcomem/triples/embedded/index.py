"""The Oxigraph database that answers queries. It is written once, and from then on only read."""

import os
import shutil
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyoxigraph as ox

from arcomem.common.errors import DamagedError
from arcomem.storage.manifest import Format, read_manifest, verify, write_manifest
from arcomem.triples.embedded.parts import read_blocks

FORMAT = Format("triple index", 1)
BATCH_BYTES = 12 * 2**20  # of N-Triples held by each loader, which is what bounds memory
LOADERS = 2
REMOVAL_COST = 2  # removing a triple takes as long as loading about this many
MAX_PATCH_BATCHES = 8  # each costs a pass over all parts; beyond this, building anew is quicker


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
    kept = [part for part in parts if part.name in earlier_names]
    stale = [part for part in earlier_parts if part.name not in names]
    if earlier and _is_worth_patching(earlier, kept, stale):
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


def _is_worth_patching(earlier: Path, kept: Iterable[Path], stale: Collection[Path]) -> bool:
    try:
        if _size(kept) <= REMOVAL_COST * _size(stale):
            return False
        verify(earlier)
        return all(count < MAX_PATCH_BATCHES for count, _ in enumerate(_batches(stale)))
    except (DamagedError, FileNotFoundError):
        return False


def _update(
    folder: Path, stale: Iterable[Path], fresh: Collection[Path], parts: Collection[Path]
) -> None:
    graph = ox.Store(str(folder))
    try:
        for batch in _batches(stale):
            unwanted = set(batch.splitlines(keepends=True))
            for block in read_blocks(parts):
                unwanted.difference_update(block.splitlines(keepends=True))
            for quad in ox.parse(b"".join(unwanted), ox.RdfFormat.N_TRIPLES, lenient=True):
                graph.remove(quad)
        with ThreadPoolExecutor(LOADERS) as loaders:
            loading: deque[Future[None]] = deque()
            for batch in _batches(fresh):
                if len(loading) == LOADERS:
                    loading.popleft().result()
                # Lenient skips the check of IRIs, which the connector has made.
                loading.append(
                    loaders.submit(graph.bulk_load, batch, ox.RdfFormat.N_TRIPLES, lenient=True)
                )
            for load in loading:
                load.result()
        graph.flush()
        # Each batch leaves files that every look-up must search. Merging rewrites all there are.
        if 4 * _size(fresh) > _size(parts):
            graph.optimize()
    except SyntaxError as error:
        raise DamagedError(f"A task's triples are damaged: {error.msg}") from None
    except RuntimeError as error:
        raise OSError(str(error)) from None
    finally:
        del graph  # the only way to close it, and a traceback would keep it open


def _batches(parts: Iterable[Path]) -> Iterator[bytes]:
    batch = bytearray()
    for block in read_blocks(parts):
        batch += block
        if len(batch) >= BATCH_BYTES:
            yield bytes(batch)
            batch.clear()
    if batch:
        yield bytes(batch)


def _size(parts: Iterable[Path]) -> int:
    return sum(part.stat().st_size for part in parts)
