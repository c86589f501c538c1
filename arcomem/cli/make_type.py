"""`arcomem make-type`."""

import sys
from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the Python file to write")
    parser.add_argument("name", metavar="NAME", help="the name of the class")
    parser.add_argument("package", metavar="PACKAGE", help="the module that jobs import it from")
    parser.add_argument(
        "members",
        nargs="+",
        metavar="TYPE:FIELD",
        help="fields such as String:word int:count, and orders such as order:+word-count",
    )


def execute(args: Namespace) -> None:
    from arcomem.tupleflow.maketype import write_type

    path, dotted = write_type(args.file, args.name, args.package, args.members)
    print(f"Wrote {path}. Job files name the type {dotted}.", file=sys.stderr)
