"""Where tasks run: on this machine's cores, on Hadoop, on Spark or on Grid Engine."""

from importlib import import_module

from arcomem.engines.base import Engine, Job, Outcome, Task, TaskFailed
from arcomem.engines.jvm import JvmArgs

__all__ = ["ENGINES", "Engine", "Job", "JvmArgs", "Outcome", "Task", "TaskFailed", "create_engine"]

ENGINES = {
    "local": "LocalEngine",
    "hadoop": "HadoopEngine",
    "spark": "SparkEngine",
    "drmaa": "DrmaaEngine",
}


def create_engine(name: str = "local", workers: int | None = None) -> Engine:
    return getattr(import_module(f"{__name__}.{name}"), ENGINES[name])(workers)
