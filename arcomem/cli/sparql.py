"""arcomem sparql: queries the knowledge base."""

import sys
from argparse import ArgumentParser, Namespace

from arcomem.cli.options import add_workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="a SPARQL query, or a file that holds one")
    parser.add_argument(
        "-c",
        "--config-file",
        metavar="FILE",
        help="query this configuration's store; default: the workspace's",
    )
    parser.add_argument("--format", choices=["table", "csv", "json", "turtle"], default="table")
    parser.add_argument(
        "--trace",
        action="store_true",
        help="list the owners of each triple that a CONSTRUCT or DESCRIBE query gives",
    )
    add_workspace(parser)


def execute(args: Namespace) -> None:
    from arcomem.storage.workspace import Workspace
    from arcomem.triples import open_reader
    from arcomem.triples.printing import print_answer, print_owners
    from arcomem.triples.queries import read_query
    from arcomem.triples.settings import Embedded, StoreSettings

    settings: StoreSettings = Embedded()
    if args.config_file:
        from arcomem.config import load_configuration

        settings = load_configuration(args.config_file, check_classes=False).triple_store
    workspace = Workspace.find(args.workspace)
    if settings == Embedded() and not workspace.triples.is_dir():
        print(f"arcomem sparql: no run has left triples in {workspace.root}.", file=sys.stderr)
    with open_reader(settings, workspace) as reader:
        reader.check()
        answer = reader.evaluate(read_query(args.query))
        if args.trace:
            print_owners(answer, reader, args.format)
        else:
            print_answer(answer, args.format)
