"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not '{text}'")
    return int(text)


def add_workspace(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace", metavar="DIR", help="default: $ARCOMEM_WORKSPACE, else ./arcomem-work"
    )


def add_hbase(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--hbase", metavar="HOST[:PORT]", help="keep tables in HBase, through its Thrift server"
    )


def add_workers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=positive, metavar="N", help="tasks to run at once; default: all cores"
    )


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=["local", "hadoop", "spark"],
        default="local",
        help="where tasks run; default: local",
    )
    add_workers(parser)
