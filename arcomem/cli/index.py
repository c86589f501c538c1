"""`arcomem index`"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from arcomem.cli.options import add_engine, add_hbase, add_workspace
from arcomem.common.errors import UsageError
from arcomem.index import WARM_MODULES

if TYPE_CHECKING:
    from arcomem.index.job import IndexOptions, Source


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="archives, TREC or JSONL files, pages, folders")
    add("--table", metavar="NAME", help="index a crawl table instead; default: warc_contents")
    add("-o", "--output", required=True, metavar="DIR", help="replaced only if it is an index")
    add("--stemmer", default="porter2", help="porter2 (the default), none, or a language")
    add("--stopwords", metavar="FILE", help="words to leave out")
    add("--field", action="append", default=[], metavar="TAG", help="also keep this tag as a field")
    add(
        "--prior",
        action="append",
        default=[],
        type=_named_file,
        metavar="NAME=FILE",
        help="lines of docno or URL, tab and number, for #scores:NAME()",
    )
    add("--anchors", action="append", default=[], metavar="FILE", help="lines of URL, tab and text")
    add("--binned", action="store_true", help="also store finished scores, for the fastest search")
    add("--ranking", metavar="FUNCTION", help="what --binned stores; default: bm25")
    add("--no-text", action="store_true", help="store no text: a smaller index, without snippets")
    add("--job-folder", metavar="DIR", help="keep the job's files here, to redo less next time")
    add("--print-job", action="store_true", help="print the TupleFlow job instead of running it")
    add_workspace(parser)
    add_hbase(parser)
    add_engine(parser)


def execute(args: Namespace) -> None:
    from arcomem.engines import create_engine

    if args.paths and args.table:
        raise UsageError("give either paths or --table, not both.")
    if args.print_job:
        from arcomem.index import index_job

        print(index_job(_source(args), args.output, _options(args)).to_xml())
        return
    with create_engine(args.engine, args.workers) as engine:
        engine.warm(*WARM_MODULES)  # before this process's own imports
        engine.check()
        from arcomem.index import build_index

        result = build_index(_source(args), args.output, _options(args), engine, args.job_folder)
    _report(args.output, dict(result.counters))


def _source(args: Namespace) -> "Source":
    if args.paths:
        return args.paths
    from arcomem.cli.table import tables_of
    from arcomem.index import CrawlTable
    from arcomem.tables import DEFAULT_TABLE

    return CrawlTable(tables_of(args).address, args.table or DEFAULT_TABLE)


def _options(args: Namespace) -> "IndexOptions":
    from arcomem.index import IndexOptions

    return IndexOptions(
        stemmer=args.stemmer,
        stopwords=args.stopwords or (),
        fields=args.field,
        priors=dict(args.prior),
        anchors=args.anchors,
        binned=args.ranking or ("bm25" if args.binned else None),
        store_text=not args.no_text,
    )


def _report(output: str, counters: dict[str, int]) -> None:
    lines = [f"{output}: {counters.pop('records', 0):,} documents"]
    lines += [f"  {name}: {count:,}" for name, count in sorted(counters.items())]
    print("\n".join(lines), file=sys.stderr)


def _named_file(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError(f"expected NAME=FILE, not '{text}'")
    return name, file
