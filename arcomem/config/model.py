"""A configuration, once it has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arcomem.engines import JvmArgs
from arcomem.storage import Location
from arcomem.triples.settings import StoreSettings

TABLE_PREFIX = "table:"


@dataclass(frozen=True)
class ProcessSettings:
    element: str
    line: int | None
    id: str
    class_name: str
    code_files: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    config: Mapping[str, Any] = field(default_factory=dict)
    jvm: JvmArgs = field(default_factory=JvmArgs)
    table: str | None = None
    mimetype_regex: str | None = None
    use_mime: bool = False
    inputs: tuple[Location, ...] = ()
    output: str | None = None  # an absolute location, or `table:NAME`
    force_overwrite: bool = False
    max_failed_records: int = 0

    @property
    def output_table(self) -> str | None:
        if self.output and self.output.startswith(TABLE_PREFIX):
            return self.output.removeprefix(TABLE_PREFIX)
        return None

    @property
    def output_folder(self) -> Location | None:
        return None if self.output_table else self.output


@dataclass(frozen=True)
class Configuration:
    path: Path
    processes: tuple[ProcessSettings, ...]  # in the order in which they run
    triple_store: StoreSettings
    hbase: str | None = None  # HOST[:PORT]
