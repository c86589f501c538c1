"""A job: read from a file or built in Python, and printed as a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arcomem.common.errors import Problem
from arcomem.tupleflow.model import ClassRef, Connection, End, Endpoint, Link, Stage, links_of


@dataclass
class Job:
    stages: list[Stage] = field(default_factory=list)
    connections: list[Connection] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    # Relative paths start here, and users' classes are imported from here.
    folder: Path = field(default_factory=Path.cwd, compare=False)
    name: str = field(default="job", compare=False)
    # Faults met in reading the file, which `verify` reports with the others.
    problems: list[Problem] = field(default_factory=list, compare=False)

    @classmethod
    def from_file(cls, path: str | Path, properties: Mapping[str, str] | None = None) -> "Job":
        """`properties` are added to the file's own, and win over them."""
        job = cls(folder=Path(path).absolute().parent, name=str(path))
        return job._read(Path(path), properties)

    @classmethod
    def from_xml(cls, xml: str, properties: Mapping[str, str] | None = None) -> "Job":
        return cls()._read(xml.encode(), properties)

    def to_xml(self) -> str:
        from arcomem.tupleflow.printer import print_job

        return print_job(self)

    def stage(self, id: str, *steps: Link | ClassRef) -> None:
        """Adds a stage. `connect` declares its endpoints."""
        self.stages.append(Stage(id, links_of(steps)))

    def connect(
        self,
        producer: str,
        consumer: str,
        endpoint: str,
        cls: ClassRef,
        order: str = "",
        *,
        assignment: str = "combined",
        hash: str | None = None,
        hash_count: int | None = None,
    ) -> None:
        """Joins two stages that have been added, through an endpoint of one name in both."""
        sender, receiver = End(producer, endpoint), End(consumer, endpoint, assignment)
        count = None if hash_count is None else str(hash_count)
        added = Connection(cls, order, [sender], [receiver], hash, count)
        for known in self.connections:
            if known == Connection(cls, order, known.producers, [receiver], hash, count):
                known.producers.append(sender)
                break
        else:
            self.connections.append(added)
        declared = Endpoint(endpoint, cls, order)
        for stage in self.stages:
            if stage.id == producer and declared not in stage.outputs:
                stage.outputs.append(declared)
            if stage.id == consumer and declared not in stage.inputs:
                stage.inputs.append(declared)

    def _read(self, source: Path | bytes, properties: Mapping[str, str] | None) -> "Job":
        from arcomem.tupleflow.reader import JobReader

        JobReader(self).read(source, properties or {})
        return self
