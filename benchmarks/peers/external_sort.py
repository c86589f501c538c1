"""Sorts an Arrow stream by `key` and `row` within a memory limit, with either contender.

Usage: external_sort.py arcomem|duckdb FILE BYTES SCRATCH. Prints a digest of the rows' order, and
how far the process's peak memory rose above what it held before the sort.
"""

import re
import sys
from pathlib import Path

import pyarrow as pa
import xxhash


def with_arcomem(memory, scratch):
    from arcomem.sorting import ExternalSorter

    def sort(rows):
        order = [("key", "ascending"), ("row", "descending")]
        sorter = ExternalSorter(rows.schema, order, memory, scratch)
        for batch in rows:
            sorter.add(batch)
        return sorter.sorted()

    return sort


def with_duckdb(memory, scratch):
    import duckdb

    settings = {"memory_limit": f"{memory}B", "temp_directory": scratch}
    connection = duckdb.connect(config=settings)
    return lambda rows: connection.from_arrow(rows).order("key, row DESC").to_arrow_reader(8192)


def resident(measure):
    """Bytes, from Linux. The peak in `getrusage` would include the parent process's."""
    return int(re.search(rf"{measure}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def main(contender, path, memory, scratch):
    sort = {"arcomem": with_arcomem, "duckdb": with_duckdb}[contender](int(memory), scratch)
    before, digest = resident("VmRSS"), xxhash.xxh3_64()
    for batch in sort(pa.ipc.open_stream(pa.OSFile(path))):
        digest.update(batch["row"].to_numpy())
    print(digest.hexdigest(), resident("VmHWM") - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
