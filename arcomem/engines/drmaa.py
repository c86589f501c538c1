"""The engine that runs tasks on Grid Engine, whose nodes mount this machine's files."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from subprocess import TimeoutExpired

from arcomem.common.errors import ArcomemError
from arcomem.engines.base import Job
from arcomem.engines.cluster.batch import Batch, Share, shares_of
from arcomem.engines.cluster.engine import DEFAULT_SLOTS, ClusterEngine
from arcomem.engines.cluster.launcher import Launcher

# Debian's libdrmaa needs jemalloc, which can be loaded late only if room is kept for it.
_ROOM_FOR_JEMALLOC = {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=8192"}
_CHECK_SECONDS = 15


class DrmaaEngine(ClusterEngine):
    def __init__(self, workers: int | None = None) -> None:
        self.slots = workers or DEFAULT_SLOTS

    def check(self) -> None:
        if not find_spec("drmaa"):
            raise ArcomemError('The drmaa engine needs its extra: pip install ".[drmaa]"')
        with _launcher_of("", []) as launcher:
            try:
                failed = launcher.process.wait(_CHECK_SECONDS)
            except TimeoutExpired:
                launcher.process.kill()
                raise ArcomemError(f"Grid Engine does not answer in {_CHECK_SECONDS} s.") from None
            if failed:
                cause = launcher.last_words().splitlines()[-1]
                raise ArcomemError(f"Grid Engine does not answer: {cause}")

    def _launcher(self, job: Job, batch: Batch, scratch: Path) -> Launcher:
        return _launcher_of(batch.folder, shares_of(job, self.slots))


def _launcher_of(folder: str, waves: Sequence[Sequence[Share]]) -> Launcher:
    return Launcher("drmaa_launcher", [json.dumps([folder, waves])], _ROOM_FOR_JEMALLOC)
