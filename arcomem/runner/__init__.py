"""Runs a configuration's processes in dependency order, and commits what succeeds."""

from arcomem.runner.record import RunFailed, RunRecord
from arcomem.runner.runner import OfflineProcessRunner

__all__ = ["OfflineProcessRunner", "RunFailed", "RunRecord"]
