"""The program of a worker process: runs the tasks that its pool sends, until the pool is gone."""

import gc
import os
import pickle
import sys
import threading
from importlib import import_module
from multiprocessing.connection import Connection

from arcomem.common.code import note_imports, use_folders
from arcomem.engines import watch
from arcomem.engines.base import describe_failure


def serve(connection: Connection) -> None:
    while True:
        modules, folders, task, fatal = connection.recv()
        for module in modules:
            import_module(module)
        if modules:
            gc.freeze()  # libraries make many objects, which collections needn't walk again
        if task is None:
            continue
        watch.refuse(fatal)
        try:
            use_folders(folders)
            reply = pickle.dumps((pickle.loads(task)(), None))
        except BaseException as error:
            reply = pickle.dumps((None, describe_failure(error)))
        note_imports()
        connection.send_bytes(reply)


def _end_with_pool() -> None:
    """Standard input closes when the pool's process ends, even if that was killed."""
    os.read(lifeline, 1)
    os.killpg(0, 9)


if __name__ == "__main__":
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_pool, daemon=True).start()
    sys.stdout = sys.stderr
    gc.set_threshold(20_000)
    channel, cell = map(int, sys.argv[1:])
    os.set_inheritable(channel, False)  # or a task's child would hide this process's death
    watch.report_to(cell)
    try:
        serve(Connection(channel))
    except (EOFError, ConnectionError):
        os._exit(0)
