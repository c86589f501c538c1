"""`arcomem run`, which is also `offline-runner`."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from arcomem.cli.options import add_engine, add_hbase, add_workspace, positive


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
    from arcomem.runner import OfflineProcessRunner, RunFailed

    runner = OfflineProcessRunner.from_file(
        args.config_file,
        workspace=args.workspace,
        inputs=args.input,
        engine=args.engine,
        workers=args.workers,
        hbase=args.hbase,
        resume=args.resume,
        only=args.only,
        limit=args.limit,
    )
    if args.dry_run:
        print(runner.plan())
        return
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
