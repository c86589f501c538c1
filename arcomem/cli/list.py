"""`arcomem list`."""

import json
from argparse import ArgumentParser, Namespace

from arcomem.cli.table import add_table, tables_of

_FIELDS = ("id", "url", "date", "record_type", "status", "mimetype", "detected_mimetype", "size")


def configure(parser: ArgumentParser) -> None:
    parser.epilog = f"A line for each capture, with tabs between: {', '.join(_FIELDS)}."
    add_table(parser)
    parser.add_argument(
        "--json",
        action="store_true",
        help="JSON lines, with digest, truncated, file and offset too",
    )


def execute(args: Namespace) -> None:
    for capture in tables_of(args).captures(args.table):
        fields = vars(capture) | {"date": capture.date.isoformat().replace("+00:00", "Z")}
        print(json.dumps(fields) if args.json else "\t".join(str(fields[name]) for name in _FIELDS))
