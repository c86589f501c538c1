"""The folder that holds embedded tables, the embedded triple store and the records of runs."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, path: str | Path | None = None) -> "Workspace":
        """Names the workspace without making it."""
        return cls(Path(path or os.environ.get("ARCOMEM_WORKSPACE") or "arcomem-work").resolve())

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def triples(self) -> Path:
        return self.root / "triples"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def tasks(self) -> Path:
        return self.root / "tasks"

    @property
    def lock(self) -> Path:
        """Held for the length of a run."""
        return self.root / "lock"

    @property
    def trial(self) -> "Workspace":
        """Where a run with a limit leaves its results."""
        return Workspace(self.root / "trial")

    @property
    def parts(self) -> list[Path]:
        """All that arcomem keeps here. Outputs may lie beside these."""
        return [self.tables, self.triples, self.runs, self.tasks, self.lock, self.trial.root]
