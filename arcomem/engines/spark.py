"""The engine that runs each job through mrjob's Spark runner."""

import os
import re
import socket
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from arcomem.common.errors import ArcomemError
from arcomem.engines.base import Job
from arcomem.engines.cluster.batch import Batch
from arcomem.engines.cluster.engine import DEFAULT_SLOTS
from arcomem.engines.cluster.mrjob_engine import INTERPRETER_MB, MrjobEngine

_CHECK_SECONDS = 5


class SparkEngine(MrjobEngine):
    def __init__(self, workers: int | None = None) -> None:
        self._master = os.environ.get("MASTER") or _default_master() or "local[*]"
        is_local = self._master.startswith("local")
        self.slots = workers or (is_local and os.cpu_count()) or DEFAULT_SLOTS

    def check(self) -> None:
        if not find_spec("pyspark") and "SPARK_HOME" not in os.environ:
            raise ArcomemError('The spark engine needs pyspark: pip install ".[spark]"')
        if self._master.startswith("spark://"):
            addresses = self._master.removeprefix("spark://").split(",")
            if not any(map(_listens, addresses)):
                raise ArcomemError(f"The Spark master does not answer at {self._master}.")
        super().check()

    def _options(self, job: Job, batch: Batch, mappers: int, reducers: int) -> list[str]:
        settings = {
            "spark.app.name": f"arcomem {job.name}",
            "spark.executor.memoryOverhead": f"{INTERPRETER_MB + (job.jvm.memory >> 20)}m",
            # Spark refuses a heap size here, and it is Python that needs the memory.
            "spark.executor.extraJavaOptions": " ".join(
                flag for flag in job.jvm.flags if not flag.startswith("-Xmx")
            ),
        }
        for key, value in job.jvm.properties:
            settings[key if key.startswith("spark.") else f"spark.hadoop.{key}"] = value
        return [
            *("--runner", "spark", "--spark-master", self._master),
            *("--python-bin", sys.executable),  # the driver's, which runs here
            *("--spark-tmp-dir", batch.folder, "--skip-internal-protocol"),
            *(f"--jobconf={key}={value}" for key, value in settings.items()),
            f"--jobconf=mapreduce.job.reduces={reducers}",
        ]


def _default_master() -> str | None:
    """The master in Spark's own settings, which mrjob would override."""
    folder = os.environ.get("SPARK_CONF_DIR") or Path(os.environ.get("SPARK_HOME", "/"), "conf")
    with suppress(FileNotFoundError):
        settings = Path(folder, "spark-defaults.conf").read_text()
        if master := re.search(r"^\s*spark\.master[\s=:]+(\S+)", settings, re.MULTILINE):
            return master[1]
    return None


def _listens(address: str) -> bool:
    parts = urlsplit(f"//{address}")
    with suppress(OSError, ValueError):
        socket.create_connection((parts.hostname, parts.port or 0), _CHECK_SECONDS).close()
        return True
    return False
