"""`arcomem modules`."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="an installed module, or my_file.MyClass in this folder; default: all installed",
    )


def execute(args: Namespace) -> None:
    from arcomem.process.manual import describe, describe_all

    print("\n\n".join(map(describe, args.names)) or describe_all())
