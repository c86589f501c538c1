"""Puts an index together from the pieces that the instances of its job wrote."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from arcomem import storage
from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.index.analysis import Analyzer
from arcomem.index.layout import DOCUMENTS, INDEX, PARTS, PIECE, SEGMENTS, check_name
from arcomem.index.postings.binned import write_binned
from arcomem.index.segments import common_analyzer
from arcomem.index.store.column import Column
from arcomem.index.store.documents import COLUMNS, column_writers
from arcomem.storage.manifest import checksum, read_manifest, verify, write_manifest

Locations = Sequence[storage.Location]


def assemble(
    folder: Path,
    stores: Locations,
    segments: Locations,
    parts: Mapping[str, Locations],
    ranking: str | None,
) -> int:
    """Fills an empty folder, and returns the number of documents."""
    documents, has_text = _join_stores(folder / DOCUMENTS, stores)
    folders = [folder / SEGMENTS / str(number) for number in range(len(segments))]
    described = list(map(_place_segment, segments, folders))
    counts = [each["documents"] for each in described]
    if sum(counts) != documents:
        raise ArcomemError(
            f"{documents} documents were stored, but {sum(counts)} were indexed. A step that "
            "drops or adds documents must come before the <multi>."
        )
    analyzer = common_analyzer(Analyzer(each["stemmer"], each["stopwords"]) for each in described)
    if ranking and documents:
        write_binned(folders, ranking)
    write_manifest(
        folder,
        INDEX,
        stemmer=analyzer.stemmer,
        stopwords=sorted(analyzer.stopwords),
        segments=counts,
        has_text=has_text,
        parts={
            name: _join_part(files, folder / PARTS / check_name(name))
            for name, files in parts.items()
        },
    )
    return documents


def repeats_a_docno(folder: Path) -> bool:
    """Goes by 64-bit hashes, and so may very rarely say yes in error."""
    hashes = np.fromiter(map(hash, Column(folder / DOCUMENTS / "docno")), np.int64)
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())


def _join_stores(folder: Path, stores: Locations) -> tuple[int, bool]:
    has_text = True
    with column_writers(folder, COLUMNS) as writers:
        for store in stores:
            with _verified(store) as (piece, description):
                has_text &= description["has_text"]
                for name, writer in writers.items():
                    writer.extend(Column(piece / name))
    return writers["docno"].count, has_text


def _place_segment(segment: storage.Location, folder: Path) -> dict[str, Any]:
    with _verified(segment) as (piece, description):
        storage.link_or_copy(piece / SEGMENTS, folder)
    return description


def _join_part(files: Locations, path: Path) -> str:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as target:
        for file in files:
            with storage.open_read(file) as source:
                shutil.copyfileobj(source, target)
    return checksum(path)


@contextmanager
def _verified(location: storage.Location) -> Iterator[tuple[Path, dict[str, Any]]]:
    with storage.fetched(location) as piece:
        try:
            verify(piece)
        except DamagedError as error:
            storage.remove(location)  # so that its maker runs again
            raise DamagedError(f"{error} Run the job again to remake it.") from None
        yield piece, read_manifest(piece, PIECE)
