"""Stable sorting of Arrow batches that need not fit in memory."""

from arcomem.sorting.merging import merge, merge_runs
from arcomem.sorting.order import Order, is_sorted, sort_batch
from arcomem.sorting.runs import RunAt, append_run, read_run, run_writer, write_run
from arcomem.sorting.sorter import ExternalSorter

__all__ = [
    "ExternalSorter",
    "Order",
    "RunAt",
    "append_run",
    "is_sorted",
    "merge",
    "merge_runs",
    "read_run",
    "run_writer",
    "sort_batch",
    "write_run",
]
