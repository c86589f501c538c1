"""The rules on what a run may replace, and the mark by which a process knows its own output."""

from pathlib import Path

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.common.fingerprint import fingerprint
from arcomem.runner.step import Step
from arcomem.storage.manifest import Format, read_manifest, verify, write_manifest

FORMAT = Format("process output", 1)
_MARK = "_process"


def mark(folder: Path, step: Step) -> None:
    """Says who wrote the folder, and from what."""
    (folder / _MARK).mkdir()
    write_manifest(folder / _MARK, FORMAT, owner=step.owner, state=step.state)
    (folder / "_SUCCESS").touch()


def mark_table(step: Step) -> None:
    with storage.staging(_table_mark(step)) as folder:
        mark(folder, step)


def is_current(step: Step) -> bool:
    """Whether the output folder already holds just what this run would write."""
    folder = step.output_folder
    if not folder or _read_mark(folder) != {"owner": step.owner, "state": step.state}:
        return False
    try:
        return storage.is_remote(folder) or verify(Path(folder)) > 0
    except ArcomemError:
        return False


def obstacle(step: Step) -> str | None:
    """Why the process may not write its output, if something is there already."""
    settings = step.settings
    if table := settings.output_table:
        taken, place = step.site.tables.exists(table), _table_mark(step)
    else:
        place = step.output_folder or ""
        taken = bool(place) and storage.exists(place)
    if not taken or settings.force_overwrite or step.site is not step.run.home:
        return None
    if step.run.resume and _read_mark(place).get("owner") == step.owner:
        return None
    return (
        f"the output of '{settings.id}' exists: {settings.output}. Remove it, or set "
        "<forceOverwrite>true</forceOverwrite> to replace it."
    )


def _read_mark(folder: storage.Location) -> dict[str, str]:
    try:
        return read_manifest(storage.join(folder, _MARK), FORMAT)
    except ArcomemError:
        return {}


def _table_mark(step: Step) -> storage.Location:
    name = fingerprint(step.site.tables.address, step.settings.output_table)
    return str(step.site.workspace.tasks / "tables" / name)
