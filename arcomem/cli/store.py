"""The options that say which knowledge base a command reads."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from arcomem.cli.options import add_workspace

if TYPE_CHECKING:
    from arcomem.storage.workspace import Workspace
    from arcomem.triples.settings import StoreSettings


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-c",
        "--config-file",
        metavar="FILE",
        help="query this configuration's triple store; default: the workspace's",
    )
    add_workspace(parser)


def store_of(args: Namespace) -> tuple["StoreSettings", "Workspace"]:
    from arcomem.storage.workspace import Workspace
    from arcomem.triples.settings import Embedded

    workspace = Workspace.find(args.workspace)
    if not args.config_file:
        return Embedded(), workspace
    from arcomem.config import load_configuration

    configuration = load_configuration(args.config_file, workspace, check_classes=False)
    return configuration.triple_store, workspace
