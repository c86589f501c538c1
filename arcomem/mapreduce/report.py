"""What a task did. It is stored in the manifest of the task's folder, so that it can be reused."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.storage.manifest import Format, read_manifest, verify, write_manifest

FORMAT = Format("task result", 1)
OUTPUT, TRIPLES = "output", "triples.nt"  # the names within a task's folder
KEPT_FAILURES = 20


@dataclass
class Report:
    records: int = 0
    pairs: int = 0
    triples: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    failed_records: int = 0
    failures: list[str] = field(default_factory=list)  # the first few, described
    parts: list[str] = field(default_factory=list)  # the files in its output folder
    upstream: str | None = None  # the state of the dependencies, if it read their results
    error: str | None = None  # with an error, nothing was stored

    def store(self, folder: Path) -> None:
        write_manifest(folder, FORMAT, **asdict(self))

    @classmethod
    def stored_in(cls, folder: storage.Location) -> "Report | None":
        """None unless the folder is there and sound."""
        try:
            report = cls(**read_manifest(folder, FORMAT))
            if not storage.is_remote(folder):  # HDFS has checksums of its own
                verify(Path(folder))
        except ArcomemError:
            return None
        return report

    @classmethod
    def total(cls, reports: Iterable["Report"]) -> "Report":
        total = cls()
        counters: Counter[str] = Counter()
        for report in reports:
            total.records += report.records
            total.pairs += report.pairs
            total.triples += report.triples
            total.failed_records += report.failed_records
            total.failures += report.failures[: KEPT_FAILURES - len(total.failures)]
            total.error = total.error or report.error
            counters.update(report.counters)
        total.counters = dict(sorted(counters.items()))
        return total
