"""Runs one mrjob job, and kills it if it is interrupted."""

import logging
import re
import shutil
import subprocess
import sys

from mrjob.fs.hadoop import HadoopFilesystem
from mrjob.step import StepFailedException

from arcomem import storage
from arcomem.engines.cluster import mrjob_script
from arcomem.engines.cluster.launcher import interrupt_at_end_of_input

_KILL = ["hadoop", "org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application", "-kill"]
_KILL_SECONDS = 60


class _Log(logging.StreamHandler):
    """Passes mrjob's log on, and notes the YARN application that it names."""

    application: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if named := re.search(r"\b(?:job|application)(_\d+_\d+)", record.getMessage()):
            self.application = f"application{named[1]}"
        super().emit(record)


class _QuickFilesystem(HadoopFilesystem):
    """Spares a job the five JVMs that mrjob would start before it submits anything."""

    def get_hadoop_version(self) -> str:
        return "2.0"  # mrjob treats all versions with YARN alike

    def mkdir(self, path: str) -> None:
        """Folders appear with the files in them."""

    def put(self, src: str, path: str) -> None:
        with storage.staged_file(path.removeprefix("file://")) as copy:
            shutil.copy(src, copy)


def launch(job_class: str, arguments: list[str]) -> int:
    log = _Log()
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[log])
    try:
        interrupt_at_end_of_input()
        with getattr(mrjob_script, job_class)(arguments).make_runner() as runner:
            runner.fs.hadoop = _QuickFilesystem(runner.fs.hadoop._hadoop_bin)
            runner.run()
    except StepFailedException:
        print("If no task ran, see that nodes have this Python: ARCOMEM_NODE_PYTHON names it.")
        return 1
    except KeyboardInterrupt:
        # The client lost its terminal and ends. That ends a Spark job, but not one on YARN.
        if log.application:
            subprocess.run([*_KILL, log.application], timeout=_KILL_SECONDS)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(launch(sys.argv[1], sys.argv[2:]))
