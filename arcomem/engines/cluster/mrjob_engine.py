"""Runs a batch as one mrjob job: its `tasks` in the mappers, and its `then` in the reducers."""

import json
import os
import shutil
import socket
import sys
import zipfile
from abc import abstractmethod
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from arcomem import storage
from arcomem.engines.base import Job
from arcomem.engines.cluster.batch import Batch, Share, shares_of
from arcomem.engines.cluster.engine import ClusterEngine
from arcomem.engines.cluster.launcher import Launcher
from arcomem.engines.cluster.shipping import ship_code, ship_libraries
from arcomem.storage import Location
from arcomem.storage.hadoop_site import SITE_VARIABLE, default_filesystem, site
from arcomem.storage.hdfs import filesystem_for
from arcomem.storage.webhdfs import hadoop_user

INTERPRETER_MB = 640  # what the supervisor, the worker and their libraries take before any work

# All that mrjob uses of the modules that Python 3.12 and 3.13 dropped.
_STAND_INS = {
    "pipes.py": "from shlex import quote",
    "distutils/__init__.py": "",
    "distutils/spawn.py": "from shutil import which as find_executable",
    "distutils/version.py": (
        "import re; LooseVersion = lambda v: [*map(int, re.findall('[0-9]+', v))]"
    ),
}


class MrjobEngine(ClusterEngine):
    """Shares its files on HDFS where there is one, and else on a file system that nodes mount."""

    def check(self) -> None:
        self._home()

    def scratch(self, folder: Path) -> Location:
        if not storage.is_remote(default_filesystem()):
            return super().scratch(folder)
        mirror = quote(f"{socket.gethostname()}{folder.resolve()}")  # HDFS allows no colon
        return storage.join(_hdfs_home(), "scratch", mirror)

    @abstractmethod
    def _options(self, job: Job, batch: Batch, mappers: int, reducers: int) -> list[str]:
        """mrjob's options for this kind of cluster."""

    def _keys(self, reducers: int) -> Sequence[int]:
        """Keys that the cluster sends to a reducer each."""
        return range(reducers)

    def _home(self) -> Location:
        if not storage.is_remote(default_filesystem()):
            return super()._home()
        filesystem_for(_hdfs_home()).make_private_folder(_hdfs_home())
        return _hdfs_home()

    def _launcher(self, job: Job, batch: Batch, scratch: Path) -> Launcher:
        maps, reduces = shares_of(job, self.slots)
        maps = maps or [Share(0, 0, 1)]
        self._write_orders(job, batch, maps, reduces)
        library = scratch / "mrjob.zip"
        _zip_mrjob(library)
        with storage.staged_file(batch.place(library.name)) as copy:
            shutil.copy(library, copy)
        arguments = [
            "MapReduceShares" if reduces else "MapShares",
            *("--no-bootstrap-mrjob", "--py-files", url_of(batch.place(library.name))),
            *("--python-bin", _node_python(), "--task-python-bin", _node_python()),
            *("--local-tmp-dir", str(scratch), "--cleanup", "NONE", "--no-check-input-paths"),
            *("--output-dir", url_of(batch.place("output")), url_of(batch.place("orders"))),
            *self._options(job, batch, len(maps), len(reduces)),
        ]
        return Launcher("mrjob_launcher", arguments, libraries=[str(library)])

    def _write_orders(
        self, job: Job, batch: Batch, maps: list[Share], reduces: list[Share]
    ) -> None:
        """A file for each mapper. The first also passes on the orders of the reducers."""
        store = storage.join(self._home(), "code")
        order = {
            "batch": batch.folder,
            "cache": os.environ.get("ARCOMEM_NODE_CACHE", "/var/tmp"),
            "variables": {SITE_VARIABLE: json.dumps(site()), "HADOOP_USER_NAME": hadoop_user()},
            "libraries": [*map(_download_url, ship_libraries(store))],
            "folders": [_download_url(ship_code(Path(folder), store)) for folder in job.folders],
        }
        then = [*zip(self._keys(len(reduces)), reduces, strict=True)]
        with storage.staging(batch.place("orders")) as folder:
            for number, share in enumerate(maps):
                own = {"share": share, "then": [] if number else then}
                (folder / str(number)).write_text(json.dumps(order | own) + "\n")


def url_of(location: Location) -> str:
    return location if storage.is_remote(location) else f"file://{location}"


def _download_url(location: Location) -> str:
    if storage.is_remote(location):
        return filesystem_for(location).web_url(location)
    return Path(location).as_uri()


def _hdfs_home() -> Location:
    return storage.join(default_filesystem(), "user", hadoop_user(), ".arcomem")


def _node_python() -> str:
    """Compiled libraries work only with the minor version that they were installed for."""
    return os.environ.get("ARCOMEM_NODE_PYTHON", f"python3.{sys.version_info.minor}")


def _zip_mrjob(path: Path) -> None:
    package = Path(str(files("mrjob")))
    with zipfile.ZipFile(path, "w") as archive:
        for file in package.rglob("*.py"):
            archive.write(file, file.relative_to(package.parent))
        for name, source in _STAND_INS.items():
            archive.writestr(name, source)
