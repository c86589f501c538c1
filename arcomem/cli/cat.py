"""`arcomem cat`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime

from arcomem.cli.table import add_table, tables_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument(
        "--date",
        type=_date,
        help="take the capture nearest to this, such as 2024-03 or 20240301120000; default: latest",
    )
    add_table(parser)


def execute(args: Namespace) -> None:
    resource = tables_of(args).find(args.table, args.url, args.date)
    sys.stdout.buffer.writelines(resource.stream())
    if resource.truncated:
        print(f"arcomem cat: {resource.id} is truncated in its archive.", file=sys.stderr)


def _date(text: str) -> datetime:
    from arcomem.archive.capture import parse_date

    if (timestamp := parse_date(text)) is None:
        raise ArgumentTypeError(f"expected a date such as 2024-03-01T12:00:00Z, not '{text}'")
    return datetime.fromtimestamp(timestamp, UTC)
