"""The part of ingesting that all tables share: from paths to a linked catalogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from arcomem.archive.account import Account, count
from arcomem.archive.catalogue import Part, catalogue
from arcomem.archive.linking import link
from arcomem.archive.reading import close_account, open_account
from arcomem.archive.survey import find_inputs
from arcomem.common.errors import UsageError
from arcomem.common.progress import progress
from arcomem.engines import Engine, Job
from arcomem.storage import FileInfo, Location


@dataclass
class Archive:
    """An ingested file."""

    info: FileInfo
    account: Account
    parts: list[Part] = field(default_factory=list)  # as found in the file
    linked: list[Part] = field(default_factory=list)  # as they count in the table

    def to_json(self) -> list[Any]:
        return [self.info, vars(self.account), self.parts, self.linked]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Archive":
        info, account, *parts = data
        found, linked = ([Part(*part) for part in group] for group in parts)
        return cls(FileInfo(*info), Account.from_json(account), found, linked)


@dataclass(frozen=True)
class IngestReport:
    table: str
    files: list[Account]

    @property
    def failed(self) -> list[Account]:
        return [account for account in self.files if account.state == "failed"]

    def __str__(self) -> str:
        read = [account for account in self.files if account.state == "read"]
        captures = sum(account.captures - account.duplicates for account in read)
        others = Counter(account.state for account in self.files if account.state != "read")
        noun = "new capture" if others["unchanged"] else "capture"
        summary = f"{self.table}: {count(captures, noun)} from {count(len(read), 'file')}"
        notes = [f"{number} {state}" for state, number in sorted(others.items())]
        if damaged := sum(bool(account.faults) for account in self.files):
            notes.append(f"{damaged} damaged")
        return "\n".join([*map(str, self.files), "; ".join([summary, *notes])])


class Ingestion:
    """Catalogues the files that a table doesn't hold as they now are."""

    def __init__(
        self, paths: Iterable[str | Path], known: Sequence[Archive], piece_bytes: int
    ) -> None:
        paths = list(paths)
        held = {archive.info: archive for archive in known if archive.account.state != "failed"}
        self.new: list[Archive] = []
        self._accounts: list[tuple[Account, bool]] = []  # and whether it is an earlier ingest's
        self._pieces = []
        for file in find_inputs(paths):
            if file.info in held:
                self._accounts.append((held[file.info].account, True))
                continue
            account, pieces = open_account(file, piece_bytes)
            self._accounts.append((account, False))
            if account.state != "skipped":
                self.new.append(Archive(file.info, account))
                self._pieces += [(self.new[-1], piece) for piece in pieces]
        if all(account.state == "skipped" for account, _ in self._accounts):
            raise UsageError(f"there is no WARC, ARC or WACZ file in {', '.join(map(str, paths))}.")

    def catalogue(self, folder: Location, engine: Engine) -> None:
        tasks = [partial(catalogue, piece, folder) for _, piece in self._pieces]
        with progress("ingest", len(tasks)) as advance:
            results = engine.results(Job("ingest", tasks), advance) if tasks else []
        for (archive, _), (parts, account) in zip(self._pieces, results, strict=True):
            archive.parts += parts
            archive.account.add(account)
        for archive in self.new:
            close_account(archive.account)

    def report(self, table: str) -> IngestReport:
        files = [replace(a, state="unchanged") if old else a for a, old in self._accounts]
        return IngestReport(table, files)


def link_archives(archives: Sequence[Archive], folder: Location) -> None:
    """Of two equal records, the one in the earlier archive counts."""
    linked = iter(link([part for archive in archives for part in archive.parts], folder))
    for archive in archives:
        archive.linked = [next(linked) for _ in archive.parts]
        account = archive.account
        account.duplicates = account.captures - sum(part.records for part in archive.linked)
        account.unresolved = sum(part.unresolved for part in archive.linked)
        account.tallies = {}
        for part in archive.linked:
            for name, tally in part.tallies.items():
                account.tallies.setdefault(name, Counter()).update(tally)


def linked_parts(archives: Sequence[Archive]) -> list[Part]:
    return [part for archive in archives for part in archive.linked if part.records]
