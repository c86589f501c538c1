"""`arcomem check`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from arcomem.common.errors import DamagedError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")


def execute(args: Namespace) -> None:
    from arcomem.check import check

    is_sound = True
    for path in args.paths:
        for finding in check(path):
            print(finding.text, flush=True)
            is_sound &= finding.is_sound
    if not is_sound:
        raise DamagedError("damage was found.")
