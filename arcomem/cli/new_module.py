"""`arcomem new-module`."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the class's name, such as WordCount")
    parser.add_argument(
        "--folder", type=Path, default=Path(), metavar="DIR", help="default: the working folder"
    )


def execute(args: Namespace) -> None:
    from arcomem.process.scaffold import write_module

    module, template, test = (shlex.quote(str(p)) for p in write_module(args.name, args.folder))
    print(
        f"Wrote {module}, {template} and {test}. Next:\n"
        f"  python -m pytest {test}\n"
        f"  offline-runner -c {template} --input ARCHIVES",
        file=sys.stderr,
    )
