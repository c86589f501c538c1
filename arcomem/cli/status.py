"""`arcomem status`."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from arcomem.cli.options import add_workspace
from arcomem.storage.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the record as JSON")
    add_workspace(parser)


def execute(args: Namespace) -> None:
    from arcomem.runner.journal import latest_record
    from arcomem.runner.report import render_text

    record = latest_record(Workspace.find(args.workspace))
    print(json.dumps(asdict(record), indent=2) if args.json else render_text(record))
