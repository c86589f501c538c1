"""The engine that runs each job as a streaming job on the user's Hadoop cluster."""

import itertools
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, reduce

import requests

from arcomem.common.errors import ArcomemError
from arcomem.engines.base import Job
from arcomem.engines.cluster.batch import Batch
from arcomem.engines.cluster.mrjob_engine import INTERPRETER_MB, MrjobEngine, url_of
from arcomem.engines.jvm import JvmArgs
from arcomem.storage.hadoop_site import resource_manager_urls, site
from arcomem.storage.webhdfs import cluster_session

# A task's JVM only hands a line to Python, so it stays this small whatever heap it is allowed.
_JVM_MB, _DEFAULT_HEAP = 384, "-Xmx256m"
_CHECK_SECONDS = 5


class HadoopEngine(MrjobEngine):
    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers

    @cached_property
    def slots(self) -> int:  # type: ignore[override]
        return self._workers or _yarn_cores()

    def check(self) -> None:
        if not shutil.which("hadoop"):
            raise ArcomemError("The hadoop engine needs the `hadoop` program on the PATH.")
        if site().get("mapreduce.framework.name") != "yarn":
            raise ArcomemError(
                "Hadoop is not set up for a cluster: mapreduce.framework.name must be yarn."
            )
        super().check()
        _yarn_cores()

    def _options(self, job: Job, batch: Batch, mappers: int, reducers: int) -> list[str]:
        counts = {"mapreduce.job.maps": mappers, "mapreduce.job.reduces": reducers}
        settings = {"mapreduce.job.name": f"arcomem {job.name}"} | _jobconf(job.jvm) | counts
        return [
            *("--runner", "hadoop", "--hadoop-tmp-dir", url_of(batch.folder)),
            *(f"--jobconf={key}={value}" for key, value in settings.items()),
        ]

    def _keys(self, reducers: int) -> Sequence[int]:
        by_partition: dict[int, int] = {}
        keys = itertools.count()
        while len(by_partition) < reducers:
            key = next(keys)
            text_hash = reduce(lambda code, byte: 31 * code + byte, b"%d" % key, 1)
            by_partition.setdefault((text_hash & 0x7FFFFFFF) % reducers, key)
        return list(by_partition.values())


def _jobconf(jvm: JvmArgs) -> dict[str, str]:
    """The user's settings, over defaults that fit the JVM and Python into each container."""
    defaults = {
        "mapreduce.task.io.sort.mb": "1",
        "mapreduce.job.reduce.slowstart.completedmaps": "1",
    }
    own = jvm.jobconf
    own.pop("mapreduce.task.timeout", None)  # the pool applies it, to each record
    for kind in ("map", "reduce"):
        defaults[f"mapreduce.{kind}.speculative"] = "false"
        defaults[f"mapreduce.{kind}.memory.mb"] = str(_JVM_MB + INTERPRETER_MB + (jvm.memory >> 20))
        options = own.get(f"mapreduce.{kind}.java.opts", own.get("mapred.child.java.opts", ""))
        heap = [] if "-Xmx" in options or "-Xmx" in "".join(jvm.flags) else [_DEFAULT_HEAP]
        own[f"mapreduce.{kind}.java.opts"] = " ".join([*heap, *options.split(), *jvm.flags])
    return defaults | own


def _yarn_cores() -> int:
    addresses = resource_manager_urls()
    for address in addresses:
        with suppress(requests.RequestException), cluster_session() as session:
            reply = session.get(f"{address}/ws/v1/cluster/metrics", timeout=_CHECK_SECONDS)
            if cores := reply.json()["clusterMetrics"]["totalVirtualCores"]:
                return cores
            raise ArcomemError(f"YARN at {address} has no node that could run a task.")
    raise ArcomemError(f"YARN's resource manager does not answer at {' or '.join(addresses)}.")
