"""arcomem sparql: queries the knowledge base."""

import sys
from argparse import ArgumentParser, Namespace

from arcomem.cli.store import add_store, store_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="a SPARQL query, or a file that holds one")
    parser.add_argument("--format", choices=["table", "csv", "json", "turtle"], default="table")
    parser.add_argument(
        "--trace",
        action="store_true",
        help="list the owners of each triple that a CONSTRUCT or DESCRIBE query gives",
    )
    add_store(parser)


def execute(args: Namespace) -> None:
    from arcomem.triples import open_reader
    from arcomem.triples.printing import print_answer, print_owners
    from arcomem.triples.queries import read_query
    from arcomem.triples.settings import Embedded

    settings, workspace = store_of(args)
    if settings == Embedded() and not workspace.triples.is_dir():
        print(f"arcomem sparql: no run has left triples in {workspace.root}.", file=sys.stderr)
    with open_reader(settings, workspace) as reader:
        reader.check()
        answer = reader.evaluate(read_query(args.query))
        if args.trace:
            print_owners(answer, reader, args.format)
        else:
            print_answer(answer, args.format)
