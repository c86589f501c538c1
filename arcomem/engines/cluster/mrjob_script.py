"""The mrjob job. Nodes run this file alone, before they have the product, which it fetches.

Each line of its input is an order to run one share of a batch.
"""

import fcntl
import json
import os
import shutil
import sys
import tarfile
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from mrjob.job import MRJob

_HEARTBEAT_SECONDS = 10
_UNUSED_SECONDS = 14 * 24 * 3600


class MapShares(MRJob):
    def mapper(self, _: None, line: str) -> Iterator[tuple[int, Any]]:
        order = json.loads(line)
        self.carry_out(order)
        for key, share in order["then"]:
            yield key, order | {"share": share, "then": []}

    def carry_out(self, order: dict[str, Any]) -> None:
        done = threading.Event()

        def beat() -> None:  # or Hadoop would take a long task for a dead one
            while not done.wait(_HEARTBEAT_SECONDS):
                self.set_status("running")

        threading.Thread(target=beat, daemon=True).start()
        stdout = sys.stdout
        sys.stdout = sys.stderr  # the real one carries pairs, and users' code may print on import
        try:
            _run_share(order)
        finally:
            sys.stdout = stdout
            done.set()


class MapReduceShares(MapShares):
    def reducer(self, _: int, orders: Iterable[dict[str, Any]]) -> None:
        for order in orders:
            self.carry_out(order)


def _run_share(order: dict[str, Any]) -> None:
    os.environ.update(order["variables"])
    cache = _private_folder(Path(order["cache"], f"arcomem-{os.getuid()}"))
    libraries = [_unpacked(url, cache) for url in order["libraries"]]
    folders = [_unpacked(url, cache) for url in order["folders"]]
    sys.path[:0] = [library for library in libraries if library not in sys.path]
    from arcomem.engines.cluster.batch import Batch, Share

    Batch(order["batch"]).run_share(Share(*order["share"]), folders)


def _private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} is another user's, so code can't be kept in it.")
    return folder


def _unpacked(url: str, cache: Path) -> str:
    """The archive's folder on this node, where it stays, with its kernels, for later jobs."""
    folder = cache / Path(urlsplit(url).path).stem
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            new = cache / "new"
            shutil.rmtree(new, ignore_errors=True)
            for other in cache.iterdir():
                if other.is_dir() and other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(other)
            new.mkdir()
            reply = build_opener(ProxyHandler({})).open(url, timeout=300)
            with reply, tarfile.open(fileobj=reply, mode="r|", bufsize=2**16) as archive:
                archive.extractall(new)
            new.rename(folder)
        os.utime(folder)
    return str(folder)


if __name__ == "__main__":
    MapReduceShares.run()
