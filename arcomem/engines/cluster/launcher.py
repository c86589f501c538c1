"""A process apart that sees one job through, so that the job ends even if its engine is killed."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from arcomem.common.code import own_import_path

_LOG_LINES = 20


@dataclass
class Launcher:
    """Leaving it closes the process's input, and waits while that cancels the job."""

    module: str
    arguments: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    libraries: Sequence[str] = ()

    def __enter__(self) -> Self:
        path = os.pathsep.join([*own_import_path(), *self.libraries])
        self._log = tempfile.TemporaryFile("w+", errors="replace")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.{self.module}", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env={**os.environ, **self.variables, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C reaches it once, as the end of its input
        )
        return self

    def __exit__(self, *_: object) -> None:
        with self._log:
            self.process.communicate()

    def last_words(self) -> str:
        """The end of what it printed, without Java's stack frames and Hadoop's counters."""
        self._log.seek(0)
        lines = [line for line in self._log if line.strip() and not line.startswith("\t")]
        return "".join(lines[-_LOG_LINES:]).rstrip()


def interrupt_at_end_of_input() -> None:
    """In the launched process: raises `KeyboardInterrupt` once the engine has let go of it."""
    main_thread = threading.get_ident()

    def wait() -> None:
        os.read(0, 1)
        signal.pthread_kill(main_thread, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` disables it
    threading.Thread(target=wait, daemon=True).start()
