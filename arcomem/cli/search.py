"""arcomem search: searches indexes for one query."""

import json
import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from typing import TYPE_CHECKING

from arcomem.cli.searching import add_search_options, open_searcher, query_options
from arcomem.common.tabulate import printable

if TYPE_CHECKING:
    from arcomem.retrieval.hits import Hit
    from arcomem.retrieval.snippets import Marked

_DEPTH, _SNIPPET_WORDS, _MOST_DATES = 10, 30, 6
_INDENT = " " * 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("indexes", nargs="+", metavar="INDEX", help="several are searched as one")
    parser.add_argument("query", metavar="QUERY", help='words, "phrases", or #operators(...)')
    add_search_options(parser, _DEPTH, folds=True)


def execute(args: Namespace) -> None:
    options = query_options(args)
    with ExitStack() as exits:
        searcher = open_searcher(args.indexes, [args.query], exits)
        if args.explain:
            print(searcher.explain(args.query, **options))
            return
        query = searcher.prepare(args.query, **options)
        hits = searcher.search(query, args.k or _DEPTH, fold=args.fold, **options)
        highlighter = searcher.highlighter(query)
        for hit in hits:
            snippet = highlighter.snippet(hit, _SNIPPET_WORDS)
            if args.json:
                print(json.dumps(hit.as_dict() | {"snippet": str(snippet)}, ensure_ascii=False))
            else:
                print(_describe(hit, snippet))
        if not hits:
            print("No document matches.", file=sys.stderr)


def _describe(hit: "Hit", snippet: "Marked") -> str:
    lines = [f"{hit.rank:>3}. {printable(hit.title or hit.url or hit.docno)}  ({hit.score:.4f})"]
    if hit.title or hit.url:
        lines.append(_INDENT + printable(hit.docno))
    if len(dates := [f"{date:%Y-%m-%d}" for date in hit.dates]) > 1:
        shown = dates if len(dates) <= _MOST_DATES else [*dates[: _MOST_DATES - 1], "…", dates[-1]]
        lines.append(f"{_INDENT}{len(dates)} identical captures: {', '.join(shown)}")
    bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    pieces = enumerate(map(printable, snippet.pieces))
    text = "".join(bold.format(piece) if place % 2 else piece for place, piece in pieces)
    width = min(shutil.get_terminal_size((100, 0)).columns, 100) - len(_INDENT)
    lines += [
        _INDENT + line for line in textwrap.wrap(text, max(width, 20), break_long_words=False)
    ]
    return "\n".join(lines) + "\n"
