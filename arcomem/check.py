"""Verifies what lies at a path: a workspace, an index, an output, a job's folder or archives."""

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
from arcomem.tupleflow.ledger import LOCK, verify_marks


class Finding(NamedTuple):
    is_sound: bool
    text: str


def check(path: Path) -> Iterator[Finding]:
    if not path.exists():
        raise UsageError(f"there is nothing at {path}.")
    workspace = Workspace(path.resolve())
    if (path / MANIFEST).exists() or (path / LOCK).exists():
        yield _finding(path, *_verifiers(path))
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
        elif verifiers := list(_verifiers(part)):
            yield _finding(part, *verifiers)


def _verifiers(root: Path) -> Iterator[Callable[[], int]]:
    """One for each sealed folder below the root, and for each TupleFlow job's marks."""
    for folder, subfolders, files in os.walk(root):
        if MANIFEST in files:
            yield partial(verify, Path(folder))
        if LOCK in files:
            yield partial(verify_marks, Path(folder))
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
