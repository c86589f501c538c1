"""`arcomem run`, which is also `offline-runner`."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from arcomem.cli.options import add_engine, add_hbase, add_workspace, positive

if TYPE_CHECKING:
    from arcomem.engines import Engine
    from arcomem.runner import OfflineProcessRunner


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-c", "--config-file", required=True, metavar="FILE", help="the configuration")
    add("--dry-run", action="store_true", help="only validate it, and print the processes' order")
    repeatable: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add(
        "--input",
        metavar="PATH",
        help="ingest these archives, folders or globs first",
        **repeatable,
    )
    add("--resume", action="store_true", help="reuse the tasks for which nothing has changed")
    add("--only", metavar="ID", help="run just these processes", **repeatable)
    add("--limit", type=positive, metavar="N", help="try N records, writing to WORKSPACE/trial")
    add_engine(parser)
    add_hbase(parser)
    add_workspace(parser)


def execute(args: Namespace) -> None:
    from arcomem.engines import create_engine

    if args.dry_run:
        print(_runner(args, args.engine).plan())
        return
    with create_engine(args.engine, args.workers) as engine:
        engine.warm("arcomem.mapreduce.tasks")  # the workers start while the configuration is read
        _run(_runner(args, engine))


def _runner(args: Namespace, engine: "str | Engine") -> "OfflineProcessRunner":
    from arcomem.runner import OfflineProcessRunner

    return OfflineProcessRunner.from_file(
        args.config_file,
        workspace=args.workspace,
        inputs=args.input,
        engine=engine,
        hbase=args.hbase,
        resume=args.resume,
        only=args.only,
        limit=args.limit,
    )


def _run(runner: "OfflineProcessRunner") -> None:
    from arcomem.runner import RunFailed

    log = logging.getLogger("arcomem")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        record = runner.run()
    except RunFailed as failure:
        print(f"\n{failure.record.summary()}\n", file=sys.stderr)
        raise
    print(f"\n{record.summary()}", file=sys.stderr)
