"""`arcomem ingest`."""

import sys
from argparse import ArgumentParser, Namespace

from arcomem.cli.options import add_engine
from arcomem.cli.table import add_table, tables_of
from arcomem.engines import create_engine


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="archive files, folders or globs")
    add_table(parser)
    add_engine(parser)


def execute(args: Namespace) -> int:
    with create_engine(args.engine, args.workers) as engine:
        engine.warm("arcomem.archive.catalogue")
        engine.check()
        report = tables_of(args).ingest(args.paths, args.table, engine)
    print(report, file=sys.stderr)
    return 1 if report.failed else 0
