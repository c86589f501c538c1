"""Verifies a whole job before any work: its stages, their connections and their files."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePath

from arcomem import storage
from arcomem.common.code import use_folders
from arcomem.common.errors import ConfigurationError, UsageError, suggest
from arcomem.tupleflow.faults import UNKNOWN, Faults
from arcomem.tupleflow.job import Job
from arcomem.tupleflow.model import Connection, End
from arcomem.tupleflow.parameters import INSTANCE, InputPath, OutputPath, parameters_of
from arcomem.tupleflow.plan import Feed, Partitioning, Plan, StagePlan, Stream
from arcomem.tupleflow.stage_check import StageCheck
from arcomem.tupleflow.types import declared_order

DEFAULT_HASH_COUNT = "10"
MAX_HASH_COUNT = 500  # each producer writes a file for each partition

Stages = dict[str, StagePlan]


def verify(job: Job, *, inputs_exist: bool = True) -> Plan:
    """The job's plan, or a `ConfigurationError` with all its faults.

    Pass `inputs_exist=False` when the files that the job reads are yet to be made.
    """
    use_folders([job.folder])
    faults = Faults(job.name, job.problems)
    stages: Stages = {}
    for stage in job.stages:
        if stage.id in stages:
            faults.add(stage.line, f"there is already a stage '{stage.id}'.")
        stages.setdefault(stage.id, StageCheck(stage, job.folder, faults).plan())
    if not stages:
        faults.add(None, "the job has no stage.")
    default_count = str(job.properties.get("hashCount", DEFAULT_HASH_COUNT))
    for connection in job.connections:
        _connect(connection, default_count, stages, faults)
    _check_all_connected(job, stages, faults)
    plan = Plan(_in_order(stages, faults), [job.folder], [], [])
    for planned in plan.stages.values():
        _count_instances(planned, stages, faults)
    _check_files(plan, inputs_exist, faults)
    if faults.problems:
        raise ConfigurationError(dict.fromkeys(faults.problems))
    return plan


def check_inputs_apart(plan: Plan, folder: str | Path) -> None:
    """Refuses to write inside a folder that the job reads, where it would meet its own files."""
    reads = {_real(path): path for path in plan.reads}
    for written in str(folder), *plan.writes:
        for place in _real(written), *_real(written).parents:
            if place in reads:
                raise UsageError(f"{written} must lie outside {reads[place]}, which the job reads.")


def _connect(connection: Connection, default_count: str, stages: Stages, faults: Faults) -> None:
    stream = faults.stream(connection.cls, connection.order, connection.line)
    partitioning = Partitioning()
    with faults.caught(connection.line):
        partitioning = _partitioning(connection, stream, default_count)
    if not (connection.producers and connection.consumers):
        faults.add(connection.line, "a connection needs an <input> and an <output>.")
    producers = []
    for end in connection.producers:
        if (end.stage, end.endpoint) in producers:
            faults.add(end.line, f"'{end.endpoint}' of stage '{end.stage}' is named twice.")
        elif stage := _stage_at(end, "output", stream, stages, faults):
            producers.append((end.stage, end.endpoint))
            known = stage.partitionings.setdefault(end.endpoint, [])
            known += {partitioning} - set(known)
    for end in connection.consumers:
        if end.assignment not in ("each", "combined", ""):
            faults.add(end.line, f"assignment must be each or combined, not '{end.assignment}'.")
        if stage := _stage_at(end, "input", stream, stages, faults):
            if end.endpoint in stage.feeds:
                faults.add(end.line, f"the input '{end.endpoint}' already has a connection.")
            each = end.assignment == "each"
            stage.feeds[end.endpoint] = Feed(producers, partitioning, each, end.line)


def _partitioning(connection: Connection, stream: Stream, default_count: str) -> Partitioning:
    if not connection.hash and connection.hash_count:
        raise UsageError("hashCount has no effect without a hash.")
    if not connection.hash or stream == UNKNOWN:
        return Partitioning()
    count = connection.hash_count or default_count
    if not (count.isdecimal() and len(count) < 10 and 1 <= int(count) <= MAX_HASH_COUNT):
        raise UsageError(f"hashCount must be a number from 1 to {MAX_HASH_COUNT}, not '{count}'.")
    key = tuple(name for name, _ in declared_order(stream.type, connection.hash))
    wanted = any(end.assignment == "each" for end in connection.consumers)
    return Partitioning(key, int(count)) if wanted else Partitioning()


def _stage_at(
    end: End, direction: str, stream: Stream, stages: Stages, faults: Faults
) -> StagePlan | None:
    """The stage at one end of a connection, if it has the endpoint."""
    if not (end.stage and end.endpoint):
        return None
    if (stage := stages.get(end.stage)) is None:
        faults.add(end.line, f"there is no stage '{end.stage}'.{suggest(end.stage, stages)}")
        return None
    own, other = stage.inputs, stage.outputs
    if direction == "output":
        own, other = other, own
    if end.endpoint not in own:
        backwards = " A connection's <input> is the producer, and its <output> the consumer."
        hint = backwards if end.endpoint in other else suggest(end.endpoint, own)
        faults.add(end.line, f"stage '{end.stage}' declares no {direction} '{end.endpoint}'.{hint}")
        return None
    declared = own[end.endpoint]
    if UNKNOWN not in (stream, declared) and stream != declared:
        message = f"the connection carries {stream}, but stage '{end.stage}' declares {declared}."
        faults.add(end.line, message)
    return stage


def _check_all_connected(job: Job, stages: Stages, faults: Faults) -> None:
    for stage in {stage.id: stage for stage in reversed(job.stages)}.values():
        plan = stages[stage.id]
        loose = [point for point in stage.inputs if point.id not in plan.feeds]
        loose += [point for point in stage.outputs if point.id not in plan.partitionings]
        for point in loose:
            faults.add(point.line, f"'{point.id}' of stage '{stage.id}' has no connection.")


def _in_order(stages: Stages, faults: Faults) -> Stages:
    graph = {id: sorted(stage.producers) for id, stage in stages.items()}
    try:
        return {id: stages[id] for id in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        cycle = error.args[1]
        feeds = stages[cycle[1]].feeds.values()
        line = next(feed.line for feed in feeds if cycle[0] in dict(feed.producers))
        faults.add(line, f"the stages form a cycle: {' -> '.join(cycle)}.")
        return stages


def _count_instances(stage: StagePlan, stages: Stages, faults: Faults) -> None:
    counts = {
        id: feed.partitioning.parts
        if feed.partitioning.key
        else sum(stages[producer].count for producer, _ in feed.producers)
        for id, feed in stage.feeds.items()
        if feed.each and feed.producers
    }
    stage.count = max(counts.values(), default=1)
    line = stage.feeds[max(counts)].line if counts else None
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{count} for '{id}'" for id, count in counts.items())
        faults.add(line, f"the inputs of stage '{stage.id}' differ in instances: {listed}.")
    elif stage.count > MAX_HASH_COUNT:
        faults.add(line, f"stage '{stage.id}' has over {MAX_HASH_COUNT} instances, the limit.")


def _check_files(plan: Plan, inputs_exist: bool, faults: Faults) -> None:
    """Fills in what the plan reads and writes."""
    made_by: dict[str, set[str]] = {}  # what exists by the time each stage has finished
    for stage in plan.stages.values():
        made = set().union(*(made_by.get(producer, ()) for producer in stage.producers))
        made_by[stage.id] = set(made)
        for path, is_input, line in _paths(stage):
            if is_input and not any(_overlap(path, other) for other in made):
                plan.reads.append(path)
                if inputs_exist and not storage.is_remote(path) and not storage.exists(path):
                    faults.add(line, f"{path} does not exist.")
            elif not is_input:
                if stage.count > 1 and INSTANCE not in path:
                    hint = f"put {INSTANCE} in the name, or assign its inputs as combined"
                    faults.add(line, f"{stage.count} instances would all write {path}; {hint}.")
                if path in plan.writes:
                    faults.add(line, f"another step also writes {path}.")
                plan.writes.append(path)
                made_by[stage.id].add(path)
    for stage in plan.stages.values():
        for path, is_input, line in _paths(stage):
            if not is_input and any(PurePath(read).is_relative_to(path) for read in plan.reads):
                faults.add(line, f"writing {path} would destroy an input of the job.")


def _paths(stage: StagePlan) -> list[tuple[str, bool, int | None]]:
    """The locations that the stage's parameters name, whether each is read, and its line."""
    return [
        (path, isinstance(parameter, InputPath), step.line)
        for step in stage.steps()
        for parameter in parameters_of(step.cls)
        if isinstance(parameter, InputPath | OutputPath)
        for path in parameter.listed(step.values)
    ]


def _real(location: str) -> PurePath:
    return PurePath(location) if storage.is_remote(location) else Path(location).resolve()


def _overlap(one: str, other: str) -> bool:
    return PurePath(one).is_relative_to(other) or PurePath(other).is_relative_to(one)
