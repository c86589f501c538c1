"""What a running module is given by whoever runs it: the runner, a task or the test kit."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcomem.storage import Location

if TYPE_CHECKING:
    from arcomem.tables import MimetypeFilter
    from arcomem.triples import TripleStoreConnector
    from arcomem.tupleflow import Job


@dataclass(frozen=True)
class TableInput:
    """The records that a process is configured to read."""

    address: str
    table: str
    wanted: "MimetypeFilter | None" = None
    limit: int | None = None


@dataclass(frozen=True)
class Launch:
    """What only `run()` has, as it runs beside the engine rather than on it."""

    output_folder: Path
    output_location: Location
    run_job: "Callable[[Job], None]"
    table: TableInput | None = None


@dataclass
class Context:
    id: str
    config: Mapping[str, Any]
    triple_store: "TripleStoreConnector"
    results_of: Callable[[], Mapping[str, Location]] = dict
    launch: Launch | None = None
    counters: Counter[str] = field(default_factory=Counter)
