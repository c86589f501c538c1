"""The TupleFlow job that builds every index."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, cast

from arcomem import storage
from arcomem.engines import Engine, create_engine
from arcomem.index import WARM_MODULES, steps
from arcomem.index.analysis import NO_STEMMER, PORTER2, Analyzer
from arcomem.index.layout import UNLINKED, check_replaceable
from arcomem.index.parsers.planning import expand
from arcomem.index.parsers.shares import ArchiveShare
from arcomem.index.steps.writing import SEGMENTS_WANTED
from arcomem.storage.lock import locked
from arcomem.tupleflow import Input, Job, JobResult, Multi, Output, run_job, step, verify
from arcomem.tupleflow.executor import JobFailed
from arcomem.tupleflow.steps import create

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class CrawlTable:
    address: str
    name: str
    mimetype: str | None = None  # a regular expression that narrows what is indexed
    use_header: bool = False
    limit: int | None = None


@dataclass(frozen=True)
class IndexOptions:
    stemmer: str = PORTER2
    stopwords: Place | Iterable[str] = ()  # a file, or the words
    fields: Sequence[str] = ()  # tags, beside titles and headings
    priors: Mapping[str, Place] = field(default_factory=dict)
    anchors: Sequence[Place] = ()
    module_outputs: Sequence[Place] = ()  # whose pairs hold priors and anchor text
    binned: str | None = None  # a ranking function, such as "bm25"
    store_text: bool = True
    split_bytes: int | None = None  # of input, for each instance that parses
    segment_positions: int | None = None


Source = Place | Sequence[Place] | CrawlTable


def index_job(
    source: Source, output: Place, options: IndexOptions | None = None, *, single_pass: bool = False
) -> Job:
    """The input is looked at now, to give the job an instance for each of its splits.

    A `single_pass` doesn't catalogue archives first, and fails if it finds that it should have.
    """
    options, output = options or IndexOptions(), _absolute(output)
    Analyzer(options.stemmer)
    check_replaceable(output)
    limit = source.limit if isinstance(source, CrawlTable) else None
    origin = _origin(source, options)
    planner = cast(steps.DocumentSource, create(steps.DocumentSource, origin))
    planned = [] if limit else planner.plan()
    splits = max(1, len(planned))
    has_archives = any(isinstance(share, ArchiveShare) for split in planned for share in split)
    links = not single_pass and not isinstance(source, CrawlTable)
    origin["file"] = origin.pop("paths", None)
    store = step(steps.DocumentStoreWriter, text=None if options.store_text else False)
    annotate = step(
        steps.Annotator,
        **{"prior-name": list(options.priors)},
        prior=[*map(_absolute, options.priors.values())],
        anchors=[*map(_absolute, options.anchors)],
        pairs=[*map(_absolute, options.module_outputs)],
    )
    publish = step(
        steps.IndexWriter,
        directory=output,
        binned=options.binned,
        allow_empty=isinstance(source, CrawlTable) or None,
        strict=(single_pass and has_archives) or None,
    )

    job = Job(name="index")
    job.stage("split", step(steps.DocumentSource, **origin, splits=splits), Output("splits"))
    if links:
        job.stage("catalogue", Input("splits"), steps.ArchiveCataloguer, Output("catalogues"))
        job.stage("link", Input("catalogues"), steps.ArchiveLinker, Output("splits"))
    job.stage(
        "parse",
        Input("splits"),
        step(steps.UniversalParser, limit=limit),
        *_analysis(options),
        Multi([store, Output("parts")], [steps.TokenWriter, Output("tokens")]),
    )
    plan = [step(steps.SegmentPlanner, positions=options.segment_positions)]
    if options.priors or options.anchors or options.module_outputs:
        plan.append(annotate)
    job.stage("plan", Input("tokens"), *plan, Output("segments"))
    job.stage("invert", Input("segments"), steps.PostingsWriter, Output("parts"))
    job.stage("publish", Input("parts"), publish)

    each: dict[str, Any] = {"order": "+number", "assignment": "each", "hash": "+number"}
    inverters = min(splits, max(SEGMENTS_WANTED, splits // 3))
    dealt = [("split", "catalogue"), ("link", "parse")] if links else [("split", "parse")]
    for producer, consumer in dealt:
        job.connect(producer, consumer, "splits", steps.DocumentSplit, **each, hash_count=splits)
    if links:
        job.connect("catalogue", "link", "catalogues", steps.DocumentSplit, "+number")
    job.connect("parse", "plan", "tokens", steps.TokenFile, "+number")
    job.connect("plan", "invert", "segments", steps.TokenFile, **each, hash_count=inverters)
    job.connect("parse", "publish", "parts", steps.IndexPart)
    job.connect("invert", "publish", "parts", steps.IndexPart)
    return job


def build_index(
    source: Source,
    output: Place,
    options: IndexOptions | None = None,
    engine: Engine | None = None,
    job_folder: Place | None = None,
) -> JobResult:
    """Runs the job, by default on this machine's cores.

    A `job_folder` is kept, so that a later build redoes only what has changed. Without one, the
    job's files lie beside the index until it is complete, so that a failed build can be resumed.
    """
    with ExitStack() as stack:
        engine = engine or stack.enter_context(create_engine())
        engine.warm(*WARM_MODULES)
        job = index_job(source, output, options, single_pass=True)
        linking_job = partial(index_job, source, output, options)
        if job_folder:
            return _run(job, linking_job, engine, Path(job_folder))
        verify(job)  # so that a wrong call leaves no folder behind
        if storage.is_remote(os.fspath(output)):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        else:
            target = Path(output).resolve()
            folder = target.with_name(f".{target.name}.job")
        stack.enter_context(locked(folder / "index.lock", f"the index {output}"))
        result = _run(job, linking_job, engine, folder)
        for place in {engine.scratch(folder), str(folder)}:
            storage.remove(place)
        return result


def _run(job: Job, linking_job: Callable[[], Job], engine: Engine, folder: Path) -> JobResult:
    """Tries the single pass. If that won't do, the linking job reuses what it can of it."""
    mark = folder / "needs-linking"
    if not mark.exists():
        try:
            return run_job(job, engine, folder)
        except JobFailed as error:
            if UNLINKED not in str(error):
                raise
        mark.touch()
    return run_job(linking_job(), engine, folder)


def _origin(source: Source, options: IndexOptions) -> dict[str, Any]:
    """The values of the source step's parameters."""
    if isinstance(source, CrawlTable):
        origin = {"tables": source.address, "table": source.name, "mimetype": source.mimetype}
        values: dict[str, Any] = origin | {"use_header": source.use_header}
    else:
        values = {"paths": expand([source] if isinstance(source, str | os.PathLike) else source)}
        values["strict"] = True
    values["split_size"] = options.split_bytes
    return {name: value for name, value in values.items() if value}


def _analysis(options: IndexOptions) -> list[Any]:
    chain = [step(steps.TagTokenizer, field=list(options.fields))]
    if isinstance(options.stopwords, str | os.PathLike):
        chain.append(step(steps.Stopper, filename=_absolute(options.stopwords)))
    elif words := sorted(options.stopwords):
        chain.append(step(steps.Stopper, word=words))
    if options.stemmer != NO_STEMMER:
        language = None if options.stemmer == PORTER2 else options.stemmer
        chain.append(step(steps.Porter2Stemmer, language=language))
    return chain


def _absolute(place: Place) -> storage.Location:
    location = os.fspath(place)
    return location if storage.is_remote(location) else os.path.abspath(location)
