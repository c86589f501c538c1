"""Verifies whatever lies at a path: a workspace, an index, an output or archives."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arcomem.archive import check_archive
from arcomem.common.errors import ArcomemError, UsageError
from arcomem.storage.manifest import MANIFEST, verify
from arcomem.storage.workspace import Workspace
from arcomem.tables import address_of, open_tables
from arcomem.triples import open_store
from arcomem.triples.settings import Embedded


class Finding(NamedTuple):
    is_sound: bool
    text: str


def check(path: Path) -> Iterator[Finding]:
    if not path.exists():
        raise UsageError(f"there is nothing at {path}.")
    workspace = Workspace(path.resolve())
    if (path / MANIFEST).exists():
        yield _finding(path, partial(verify, path))
    elif any(part.is_dir() for part in (workspace.tables, workspace.triples, workspace.runs)):
        yield from _check_workspace(workspace)
    elif accounts := [account for account in check_archive(path) if account.state != "skipped"]:
        yield from (Finding(account.sound, str(account)) for account in accounts)
    else:
        yield Finding(False, f"{path} is no archive, holds none, and has no {MANIFEST}.")


def _check_workspace(workspace: Workspace) -> Iterator[Finding]:
    yield _finding(workspace.tables, open_tables(address_of(workspace, None)).verify)
    with open_store(Embedded(), workspace) as store:
        yield _finding(workspace.triples, store.verify)
    for part in sorted(set(workspace.root.glob("[!.]*/")) - {workspace.tables, workspace.triples}):
        if part == workspace.trial.root:
            yield from _check_workspace(workspace.trial)
        elif sealed := list(_sealed_folders(part)):
            yield _finding(part, *(partial(verify, folder) for folder in sealed))


def _sealed_folders(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        if MANIFEST in files:
            yield Path(folder)
        # Hidden folders are being written, or were left by a run that was killed.
        subfolders[:] = [] if MANIFEST in files else [s for s in subfolders if s[0] != "."]


def _finding(place: Path, *verifiers: Callable[[], int]) -> Finding:
    checked, faults = 0, []
    for verifier in verifiers:
        try:
            checked += verifier()
        except ArcomemError as error:
            faults.append(str(error))
    return Finding(not faults, "\n".join(faults) or f"{place}: sound ({checked:,} files)")
