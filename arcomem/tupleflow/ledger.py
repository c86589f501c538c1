"""The record in a job's folder of which instances are complete and which have failed."""

import json
import re
import shutil
from collections.abc import Iterable, Set
from pathlib import Path
from typing import Any

from arcomem import storage
from arcomem.common.errors import DamagedError
from arcomem.common.fingerprint import fingerprint
from arcomem.storage.manifest import verify
from arcomem.tupleflow.context import stamp
from arcomem.tupleflow.tasks import InstanceTask, Key, Receipt

VERSION = 1
LOCK = "tupleflow.lock"
_DESCRIPTION = "TupleFlow instance "


class Ledger:
    """`jobs/STAGE/N` describes an instance; `N.complete` or `N.error` beside it tells its fate."""

    def __init__(self, folder: Path, scratch: storage.Location) -> None:
        self._folder, self._scratch = folder, scratch

    def begin(self, keys: Set[Key]) -> None:
        """Clears away the instances that the job no longer has, and a killed run's spills."""
        for key in set(self._known()) - keys:
            self.forget(key)
        storage.remove(self._folder / "spills")
        (self._folder / "stderr").mkdir(exist_ok=True)

    def is_complete(self, key: Key) -> bool:
        return self._mark(key, ".complete").exists()

    def receipt(self, key: Key, identity: str) -> Receipt | None:
        """The receipt of an earlier run of the same work, if its files are all as they were.

        Damage, or a mark of another version, only means that the instance is redone.
        """
        try:
            content = _read_mark(self._mark(key, ".complete"))
            if content[:2] != [VERSION, identity]:
                return None
            receipt = Receipt(*content[2:])
            if any(stamp(place) != was for place, was in receipt.stamps.items()):
                return None
            if not storage.is_remote(self._scratch):  # HDFS keeps checksums of its own
                verify(Path(key.tuples(self._scratch)))
        except (FileNotFoundError, DamagedError):
            return None
        return receipt

    def start(self, task: InstanceTask) -> None:
        self.forget(task.key)
        lines = [f"{_DESCRIPTION}{task.number} of {task.stage.count} of stage {task.stage.id}"]
        lines += [f"reads {id}: {file}" for id in task.inputs for file in task.files(id)]
        path = self._mark(task.key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*lines, f"writes {task.location}\n"]), "utf-8")

    def complete(self, key: Key, identity: str, receipt: Receipt) -> None:
        body = json.dumps([VERSION, identity, *receipt]).encode()
        with storage.staged_file(self._mark(key, ".complete")) as path:
            path.write_bytes(b"%s\n%s" % (fingerprint(body).encode(), body))

    def fail(self, key: Key, error: str) -> Path:
        path = self._mark(key, ".error")
        path.write_text(f"{error}\n", "utf-8", "backslashreplace")
        with self._log(key).open("ab") as log:
            log.write(path.read_bytes())
        return path

    def collect_log(self, key: Key) -> str:
        """Brings the instance's log into `stderr/`, from wherever it ran, and gives its text."""
        log, written = self._log(key), key.log(self._scratch)
        if written != str(log) and storage.exists(written):
            with storage.fetched(written) as copy:
                shutil.copyfile(copy, log)
        log.touch()
        return log.read_text("utf-8", "replace")

    def forget(self, key: Key) -> None:
        if not self._mark(key).exists():
            return
        for suffix in ".complete", ".error":
            self._mark(key, suffix).unlink(missing_ok=True)
        for place in {key.tuples(self._scratch), key.log(self._scratch), str(self._log(key))}:
            storage.remove(place)
        self._mark(key).unlink()

    def _known(self) -> Iterable[Key]:
        """The instances of earlier runs. Anything else in the folder is the user's."""
        for path in self._folder.glob("jobs/*/*"):
            described = re.fullmatch("[0-9]+", path.name) and path.is_file()
            if described and path.read_bytes().startswith(_DESCRIPTION.encode()):
                yield Key(path.parent.name, int(path.name))

    def _mark(self, key: Key, suffix: str = "") -> Path:
        return self._folder / "jobs" / f"{key}{suffix}"

    def _log(self, key: Key) -> Path:
        return Path(key.log(str(self._folder)))


def verify_marks(folder: Path) -> int:
    """Checks the marks of a job's complete instances, and returns how many there are."""
    return len([_read_mark(path) for path in folder.glob("jobs/*/[0-9]*.complete")])


def _read_mark(path: Path) -> list[Any]:
    checksum, _, body = path.read_bytes().partition(b"\n")
    if checksum != fingerprint(body).encode():
        raise DamagedError(f"{path} is damaged: its checksum is wrong.")
    return json.loads(body)
