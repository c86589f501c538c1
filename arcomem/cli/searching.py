"""The options that `search` and `batch-search` share."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcomem.cli.options import positive
from arcomem.cli.store import add_store, store_of
from arcomem.common.errors import ArcomemError

if TYPE_CHECKING:
    from arcomem.retrieval.searcher import Searcher


def add_search_options(parser: ArgumentParser, depth: int, folds: bool) -> None:
    add = parser.add_argument
    add("-k", type=positive, metavar="N", help=f"results for a query; default: {depth}")
    add("--scorer", help="dirichlet (the default), bm25 or linear; or as in bm25:k=0.9:b=0.4")
    add("--model", help="sdm, fdm or rm3; or as in rm3:fbDocs=20")
    add("--mode", choices=["simple", "structured", "explicit"], help="default: told from the query")
    add("--explain", action="store_true", help="print the explicit form instead of searching")
    add("--json", action="store_true", help="print each result as a line of JSON")
    add = parser.add_argument_group("crawls").add_argument
    add(
        "--fold",
        action=BooleanOptionalAction,
        default=folds or None,
        help=f"make identical captures one result; default: {'on' if folds else 'off'}",
    )
    add("--site", action="append", help="only this host and its subdomains; may be repeated")
    add("--mimetype", action="append", metavar="TYPE", help="only this type; may be repeated")
    add("--since", metavar="DATE", help="from the start of 2014, 2014-03, 2014-03-25 or a time")
    add("--until", metavar="DATE", help="to the end of that year, month, day or time")
    add("--where", metavar="PATTERN", help="only captures that match a SPARQL pattern on ?capture")
    add_store(parser)


def query_options(args: Namespace) -> dict[str, Any]:
    """The options that were given, checked, as `Searcher.compile` takes them."""
    from arcomem.retrieval.filters import Filter, captures_where
    from arcomem.retrieval.language.settings import parse_model, parse_scorer

    names = ("site", "mimetype", "since", "until")
    options = {name: getattr(args, name) for name in names if getattr(args, name)}
    Filter.of(**options)
    for name, check in ("scorer", parse_scorer), ("model", parse_model), ("mode", str):
        if setting := getattr(args, name):
            check(setting)
            options[name] = setting
    if args.where is not None:
        from arcomem.triples import open_reader

        with open_reader(*store_of(args)) as knowledge:
            options["docnos"] = captures_where(args.where, knowledge)
        if not options["docnos"]:
            print("No capture in the knowledge base matches --where.", file=sys.stderr)
    return options


def open_searcher(indexes: Sequence[str], queries: Sequence[str], exits: ExitStack) -> "Searcher":
    """An index on HDFS is copied to this machine until `exits` closes."""
    from arcomem import storage
    from arcomem.retrieval import open_index

    _check_places(indexes)
    searcher = open_index([exits.enter_context(storage.fetched(index)) for index in indexes])
    if any("class=" in query for query in queries):
        from arcomem.common.code import use_folders

        use_folders([Path.cwd()])
    return searcher


def _check_places(indexes: Sequence[str]) -> None:
    """Says what was probably meant by a path that leads to no index."""
    from arcomem import storage
    from arcomem.storage.manifest import MANIFEST

    for number, index in enumerate(indexes):
        if storage.exists(storage.join(index, MANIFEST)):
            continue
        if storage.exists(storage.join(within := storage.join(index, "index"), MANIFEST)):
            advice = f"Did you mean '{within}'?"
        elif number and "/" not in index:
            advice = "If that is a word of the query, put the whole query in quotes."
        else:
            advice = "Build one with `arcomem index`, or with the Index module."
        raise ArcomemError(f"there is no index at {index}. {advice}")
