"""Publishes a successful process's files, rows and triples."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from arcomem import storage
from arcomem.common.errors import ArcomemError
from arcomem.mapreduce.report import OUTPUT, TRIPLES
from arcomem.runner import outputs
from arcomem.runner.step import Step
from arcomem.runner.work import Work
from arcomem.storage import Location
from arcomem.storage.manifest import MANIFEST, Format, read_manifest, reseal, write_manifest
from arcomem.triples import TripleStoreConnector
from arcomem.triples.vocabulary import ARCOMEM, DCTERMS, PROV, RDF, mint

_COMMITTED = Format("list of committed triples", 1)
_PROVENANCE = "provenance.nt"


def commit(work: Work) -> None:
    step = work.step
    parts = dict(_parts(work))
    if table := step.settings.output_table:
        _commit_triples(work)
        _confirm(step)
        outputs.mark_table(step)
        step.site.tables.replace(table, list(parts.values()))
    elif step.output_folder and not work.published:
        with _assembled(step, parts, step.output_folder):  # the longest part, so it goes first
            _confirm(step)
            _commit_triples(work)
    else:
        _commit_triples(work)
    work.discard_stale_tasks()


def recall_triples(step: Step) -> None:
    """Gives a store that starts empty the triples that a process last committed."""
    if (folder := step.local_scratch / "committed").exists():
        _replace_triples(step, read_manifest(folder, _COMMITTED)["files"], folder)


def _confirm(step: Step) -> None:
    """Something may have taken the output's place since the run began."""
    if obstacle := outputs.obstacle(step):
        raise ArcomemError(obstacle)


def _parts(work: Work) -> Iterator[tuple[str, Location]]:
    """Each file that the last tasks wrote, with a name that sets it apart from the others."""
    for number, folder in enumerate(work.last):
        for name in work.reports[folder].parts:
            stem, dot, suffix = name.partition(".")
            is_numbered = stem == "part" or len(work.last) > 1
            unique = f"{stem}-{number:05}{dot}{suffix}" if is_numbered else name
            yield unique, storage.join(folder, OUTPUT, name)


@contextmanager
def _assembled(step: Step, parts: dict[str, Location], output: Location) -> Iterator[None]:
    """Gathers the parts, which replace the output when the block succeeds."""
    if storage.is_remote(output) and any(map(storage.is_remote, parts.values())):
        # Renamed within HDFS, so that they never pass through this machine.
        assembly = storage.join(step.scratch, "assembly")
        with storage.staging(assembly) as folder:
            _seal(folder, step)
        for name, part in parts.items():
            storage.move(part, storage.join(assembly, name))
        yield
        storage.move(assembly, output)
        return
    with storage.staging(output) as folder:
        for name, part in parts.items():
            with storage.fetched(part) as copy:
                storage.link_or_copy(copy, folder / name)
        _seal(folder, step)
        yield


def _seal(folder: Path, step: Step) -> None:
    outputs.mark(folder, step)
    if (folder / MANIFEST).exists():  # as in an index
        reseal(folder)
    else:
        write_manifest(folder, outputs.FORMAT)


def _commit_triples(work: Work) -> None:
    files = [storage.join(f, TRIPLES) for f in work.folders if work.reports[f].triples]
    with storage.staging(work.step.local_scratch / "committed") as folder:
        if files:
            _write_provenance(work.step, folder / _PROVENANCE)
        _replace_triples(work.step, files, folder)
        write_manifest(folder, _COMMITTED, files=files)


def _replace_triples(step: Step, files: list[Location], committed: Path) -> None:
    step.site.store.replace(step.owner, [*files, *map(str, committed.glob(_PROVENANCE))])


def _write_provenance(step: Step, path: Path) -> None:
    """Ties the owner of the process's triples to the process and to this run."""
    owner, run = mint("process", step.name), mint("run", step.run.id)
    with closing(TripleStoreConnector(path, None, step.owner)) as triples:
        triples.add(owner, RDF.type, PROV.Collection)
        triples.add(owner, DCTERMS.identifier, step.settings.id)
        triples.add(owner, ARCOMEM.module, step.settings.class_name)
        triples.add(owner, PROV.generatedAtTime, datetime.now(UTC))
        triples.add(owner, PROV.wasGeneratedBy, run)
        triples.add(run, RDF.type, PROV.Activity)
        triples.add(run, DCTERMS.identifier, step.run.id)
        triples.add(run, ARCOMEM.configuration, step.run.configuration.path.name)
