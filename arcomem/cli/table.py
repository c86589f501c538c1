"""The options by which commands name a table."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from arcomem.cli.options import add_hbase, add_workspace
from arcomem.storage.workspace import Workspace

if TYPE_CHECKING:
    from arcomem.tables import Tables


def add_table(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--table", default="warc_contents", metavar="NAME", help="default: %(default)s"
    )
    add_workspace(parser)
    add_hbase(parser)


def tables_of(args: Namespace) -> "Tables":
    from arcomem.tables import address_of, open_tables

    tables = open_tables(address_of(Workspace.find(args.workspace), args.hbase))
    tables.check()
    return tables
