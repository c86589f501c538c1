"""Keeps the record of a run, and its report, in the workspace."""

import secrets
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.runner.record import RunRecord
from arcomem.storage.lock import is_locked
from arcomem.storage.workspace import Workspace

if TYPE_CHECKING:
    from arcomem.tables import Tables

REPORT = "report.html"


class Journal:
    """Saves the record when the run begins, when told to, and however the run ends."""

    def __init__(self, workspace: Workspace, configuration: Path, engine: str) -> None:
        now, self._started = datetime.now(UTC), time.perf_counter()
        id = f"{now:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"
        self.record = RunRecord(id, str(configuration), engine, f"{now:%Y-%m-%d %H:%M:%S} UTC", [])
        self._folder = workspace.runs / id
        self.record.report = str(self._folder / REPORT)

    def survey(self, tables: "Tables", names: Sequence[str]) -> None:
        """Notes what ingest learned of the crawl."""
        for name in filter(tables.exists, names):
            for account in tables.accounts(name):
                if account.damage:
                    self.record.damaged_archives[account.file] = [*map(str, account.damage)]
                for aspect, counts in account.tallies.items():
                    self.record.crawl[aspect] = dict(
                        Counter(self.record.crawl.get(aspect)) + Counter(counts)
                    )

    def save(self) -> None:
        from arcomem.runner.report import render_page

        self.record.seconds = time.perf_counter() - self._started
        with storage.staging(self._folder) as folder:
            (folder / REPORT).write_text(render_page(self.record), "utf-8", "replace")
            self.record.store(folder)

    def __enter__(self) -> Self:
        self.save()
        return self

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception):
            self.record.errors.append(str(error))
        self.record.end(interrupted=error is not None and not isinstance(error, Exception))
        # A full disk has by now been reported, and must not hide what the run has to say.
        with suppress(OSError):
            self.save()


def latest_record(workspace: Workspace) -> RunRecord:
    folders = sorted(workspace.runs.glob("[!.]*"))
    if not folders:
        raise ArcomemError(f"no run has been recorded in {workspace.root}.")
    record = RunRecord.stored_in(folders[-1])
    if record.state == "running" and not is_locked(workspace.lock):
        record.end(interrupted=True)  # it was killed
    return record
