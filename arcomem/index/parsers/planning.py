"""Divides files or a table into splits, which are runs of shares, in the order of the input."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from arcomem import storage
from arcomem.archive import Capture
from arcomem.archive.survey import named_like_archive
from arcomem.common.errors import UsageError
from arcomem.index.parsers.blocks import RECORD_LIMIT
from arcomem.index.parsers.jsonl import is_jsonl
from arcomem.index.parsers.shares import (
    OPENING_BYTES,
    FileShare,
    Share,
    TableShare,
    archive_shares,
)
from arcomem.index.parsers.trec import document_tag
from arcomem.storage import FileInfo
from arcomem.tupleflow.stock import visible_files

_FILE_COST = 2**14  # opening a file takes about as long as reading this many bytes


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[storage.Location]:
    """Files, folders and globs as absolute locations."""
    locations = []
    for path in (os.fspath(each) for each in paths):
        matches = [path] if storage.exists(path) else sorted(glob.glob(path, recursive=True))
        if not matches:
            raise UsageError(f"there is no file or folder {path}.")
        locations += [
            each if storage.is_remote(each) else os.path.abspath(each) for each in matches
        ]
    return locations


def file_shares(locations: Sequence[storage.Location], split_bytes: int) -> Iterator[Share]:
    """Each file once. Only large files and those named like archives are opened yet."""
    parents = [os.path.dirname(location.rstrip("/")) for location in locations]
    shared = os.path.commonprefix([f"{p.rstrip('/')}/" for p in parents])  # noqa: RUF071
    root = shared.rpartition("/")[0]
    seen = set()
    for location in locations:
        for file in _files_in(location):
            if file.location not in seen:
                seen.add(file.location)
                name = file.location.removeprefix(f"{root}/")
                yield from _divided(FileShare(file, name, file.location == location), split_bytes)


def table_shares(
    address: str, table: str, wanted: Callable[[Capture], bool] | None
) -> Iterator[Share]:
    from arcomem.tables import open_tables

    for split in open_tables(address).splits_by_file(table):
        yield TableShare(split, wanted, split.bytes)


def pack(shares: Sequence[Share], split_bytes: int, most: int) -> list[list[Share]]:
    """Adding input at the end changes only the last split, as long as there are few enough."""
    splits: list[list[Share]] = []
    room = 0
    for share in shares:
        size = share.size + _FILE_COST
        if size > room or not splits:
            splits.append([])
            room = split_bytes
        splits[-1].append(share)
        room -= size
    return splits if len(splits) <= most else pack(shares, 2 * split_bytes, most)


def _files_in(location: storage.Location) -> list[FileInfo]:
    """Leaves out hidden files, and the logs and notes that lie beside archives."""
    files = visible_files(location)
    if not any(named_like_archive(file.location) for file in files):
        return files
    return [f for f in files if named_like_archive(f.location) or archive_shares(f, expected=False)]


def _divided(share: FileShare, split_bytes: int) -> Sequence[Share]:
    file, expected = share.file, named_like_archive(share.name)
    if not expected and file.size <= split_bytes // 4:
        return [share]
    if archives := archive_shares(file, expected, max(1, split_bytes // 4)):
        return archives
    cuts = pairwise(_record_boundaries(share, split_bytes))
    return [FileShare(file, share.name, share.named, start, end) for start, end in cuts] or [share]


def _record_boundaries(share: FileShare, split_bytes: int) -> list[int]:
    """Where a collection may be cut, if it is neither compressed nor in UTF-16."""
    with storage.open_read(share.file.location) as file:
        opening = file.read(OPENING_BYTES)
        tag = document_tag(opening)
        if not tag and not is_jsonl("", opening):
            return []
        terminator = b"</%s>" % tag if tag else b"\n"
        cuts = [0]
        while (offset := cuts[-1] + split_bytes) < share.file.size:
            file.seek(offset)
            near = file.read(OPENING_BYTES)
            found = (near if terminator in near else near + file.read(RECORD_LIMIT)).find(
                terminator
            )
            if found < 0:
                break
            cuts.append(offset + found + len(terminator))
    return sorted({*cuts, share.file.size})
