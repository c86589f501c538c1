"""Warm worker processes, watched so that a crash or a hang costs as little as possible."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection, wait

import cloudpickle

from arcomem.common.code import own_import_path
from arcomem.engines import watch
from arcomem.engines.base import Job, Order, Outcome, Task

# The pool already fills the cores; more threads in each worker would only contend for them.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Or glibc would ask the kernel for fresh pages for every large buffer, such as a page's body.
_REUSE_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # rather than a second heap
    "NUMPY_MADVISE_HUGEPAGE": "0",  # kernels fill only the start of many a large array
}
_MAX_DEATHS = 3  # of one task, with no record to blame


@dataclass
class _Attempt:
    number: int
    task: Task
    deaths: tuple[int, ...] = ()  # the places at which earlier workers died
    fatal: dict[int, str] = field(default_factory=dict)  # the places to refuse, and why


class _Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.truncate(watch.SIZE)
            self._cells = watch.cells_in(shared.fileno())
            descriptors = [theirs.fileno(), shared.fileno()]
            import_path = os.pathsep.join(own_import_path())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arcomem.engines.worker", *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=2,  # a module's print must not land among the results
                pass_fds=descriptors,
                env=_ONE_THREAD | _REUSE_MEMORY | os.environ | {"PYTHONPATH": import_path},
                process_group=0,  # so that its children can be ended with it
            )
        self.connection = Connection(ours.detach())
        self._seen = (0, time.monotonic())

    @property
    def place(self) -> int:
        return self._cells[watch.PLACE]

    def send(self, order: Order) -> None:
        with suppress(ConnectionError):  # its death is noticed when its reply is awaited
            self.connection.send(order)

    def seconds_stalled(self) -> float:
        place, steps = self._cells
        if place == watch.NOWHERE or steps != self._seen[0]:
            self._seen = (steps, time.monotonic())
        return time.monotonic() - self._seen[1]

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def end(self) -> str:
        """Ends the process and its children, and says how it ended."""
        self.kill()
        self._process.communicate()
        self.connection.close()
        status = self._process.returncode
        return f"exit status {status}" if status >= 0 else f"{signal.strsignal(-status)}"


class WorkerPool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._idle: list[_Worker] = []

    def warm(self, modules: Sequence[str]) -> None:
        self._idle += [_Worker() for _ in range(self._size - len(self._idle))]
        for worker in self._idle:
            worker.send(Order(modules))

    def run(self, job: Job, tasks: Iterable[tuple[int, Task]]) -> Generator[Outcome, None, None]:
        """Runs numbered tasks under the job's settings, and yields outcomes as they come."""
        waiting = deque(_Attempt(number, task) for number, task in tasks)
        busy: dict[_Worker, _Attempt] = {}
        limit = job.jvm.record_timeout
        try:
            while waiting or busy:
                while waiting and len(busy) < self._size:
                    worker = self._idle.pop() if self._idle else _Worker()
                    attempt = busy[worker] = waiting.popleft()
                    task = cloudpickle.dumps(attempt.task)
                    worker.send(Order((), job.folders, task, attempt.fatal))
                ready = wait([worker.connection for worker in busy], min(1, limit / 4))
                for worker in list(busy):
                    hung = worker.connection not in ready and worker.seconds_stalled() > limit
                    if hung or worker.connection in ready:
                        sequel = self._settle(worker, busy[worker], limit if hung else None)
                        del busy[worker]
                        if isinstance(sequel, Outcome):
                            yield sequel
                        else:
                            waiting.appendleft(sequel)
        finally:
            for worker in busy:
                worker.end()

    def close(self) -> None:
        for worker in self._idle:
            worker.kill()  # all at once, as a large process takes a while to go
        while self._idle:
            self._idle.pop().end()

    def _settle(
        self, worker: _Worker, attempt: _Attempt, hung_for: float | None
    ) -> Outcome | _Attempt:
        """The outcome of an attempt that has ended, or the attempt to make in its place."""
        if hung_for is None:
            with suppress(EOFError, ConnectionError):
                outcome = Outcome(attempt.number, *worker.connection.recv())
                self._idle.append(worker)
                return outcome
        ending, place = worker.end(), worker.place
        cause = f"no progress in {hung_for:g} s" if hung_for else f"the worker died: {ending}"
        # One death may be someone's kill, so only a second at the same place blames the record.
        if place != watch.NOWHERE and (hung_for or place in attempt.deaths):
            return replace(attempt, deaths=(), fatal=attempt.fatal | {place: cause})
        if len(attempt.deaths) + 1 < _MAX_DEATHS:
            return replace(attempt, deaths=(*attempt.deaths, place))
        return Outcome(attempt.number, error=f"A task failed {_MAX_DEATHS} times; {cause}.")
