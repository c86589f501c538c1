"""arcomem serve: search and SPARQL, in the browser and over REST."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from arcomem.cli.options import positive
from arcomem.cli.store import add_store, store_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "indexes", nargs="*", metavar="INDEX", help="default: the workspace's, if it has one"
    )
    parser.add_argument("--port", type=int, default=8080, metavar="N", help="default: 8080")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine alone")
    parser.add_argument(
        "--sparql-seconds",
        type=positive,
        default=30,
        metavar="N",
        help="the time after which a SPARQL query is stopped; default: 30",
    )
    add_store(parser)


def execute(args: Namespace) -> None:
    from arcomem import storage
    from arcomem.triples.endpoint import Endpoint
    from arcomem.web.app import create_app, serve
    from arcomem.web.guard import is_loopback

    settings, workspace = store_of(args)
    indexes = args.indexes or [path for path in [workspace.root / "index"] if path.exists()]
    with ExitStack() as exits:
        paths = [exits.enter_context(storage.fetched(index)) for index in indexes]
        endpoint = exits.enter_context(Endpoint(settings, workspace, args.sparql_seconds))
        serve(create_app(paths, endpoint, is_loopback(args.host)), args.host, args.port)
