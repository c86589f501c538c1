"""Times contenders in turn, and states each comparison as a row."""

import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
ARCOMEM, OFFLINE_RUNNER = BIN / "arcomem", BIN / "offline-runner"
PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Measure:
    wall: float  # seconds
    cpu: float  # seconds, over all the processes
    peak: int  # resident bytes of the largest process
    output: str = ""


@dataclass(frozen=True)
class Row:
    """One comparison. `ratio` is peer / ours, so above 1 the product takes less."""

    work: str
    ours: float
    peer_name: str
    peer: float
    unit: str = "s"
    target: float | None = None  # the least ratio that meets the goal
    peak: int | None = None  # the product's largest process, in bytes

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def measure(command: Sequence[object], **options: object) -> Measure:
    """Runs a command to its end; `options` go to `subprocess.Popen`."""
    peak, done = 0, threading.Event()

    def sample(root: psutil.Process) -> None:
        nonlocal peak
        while not done.wait(0.1):
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, *(process.memory_info().rss for process in family))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        cpu, start = _children_cpu(), time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=errors, **options)
        threading.Thread(target=sample, args=[psutil.Process(process.pid)], daemon=True).start()
        status = process.wait()
        wall = time.perf_counter() - start
        done.set()
        out.seek(0), errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
        return Measure(wall, _children_cpu() - cpu, peak, out.read())


def timed(function: Callable[[], object]) -> Measure:
    """Measures a call in this process."""
    cpu, start = time.process_time(), time.perf_counter()
    function()
    return Measure(time.perf_counter() - start, time.process_time() - cpu, 0)


def race(contenders: Mapping[str, Callable[[], Measure]], rounds: int = 3) -> dict[str, Measure]:
    """Each contender's medians. They take turns, so that a slow minute slows them all."""
    runs: dict[str, list[Measure]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            runs[name].append(contender())
    return {
        name: Measure(
            statistics.median(run.wall for run in measures),
            statistics.median(run.cpu for run in measures),
            max(run.peak for run in measures),
            measures[-1].output,
        )
        for name, measures in runs.items()
    }


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
