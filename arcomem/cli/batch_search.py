"""arcomem batch-search: runs a file of queries, and prints a TREC run."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from arcomem.cli.searching import add_search_options, open_searcher, query_options
from arcomem.common.errors import UsageError
from arcomem.retrieval.trec.batch import search_topics
from arcomem.retrieval.trec.topics import FIELDS, read_topics


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "indexes", nargs="*", metavar="INDEX", help="default: those that the query file names"
    )
    parser.add_argument(
        "queries", type=Path, metavar="QUERIES", help="TSV, TREC topics, or Galago's XML or JSON"
    )
    parser.add_argument("--field", choices=FIELDS, default="title", help="of TREC topics")
    parser.add_argument("--tag", default="arcomem", help="the run's name, in its last column")
    add_search_options(parser, 1000, folds=False)


def execute(args: Namespace) -> None:
    topics, options = read_topics(args.queries, args.field), query_options(args)
    if not (indexes := args.indexes or topics[0].indexes):
        raise UsageError(f"name an index before {args.queries}, which names none itself.")
    with ExitStack() as exits:
        searcher = open_searcher(indexes, [topic.text for topic in topics], exits)
        results = search_topics(searcher, topics, k=args.k, fold=args.fold, **options)
        if args.explain:
            for topic in topics:
                own = {name: value for name, value in topic.options.items() if name != "k"}
                print(topic.id, searcher.explain(topic.text, **own | options), sep="\t")
        elif args.json:
            for topic, hits in results:
                for hit in hits:
                    print(json.dumps({"topic": topic.id} | hit.as_dict(), ensure_ascii=False))
        else:
            from arcomem.retrieval.trec.lines import RunFormat

            run = RunFormat(searcher.collection, args.tag)
            sys.stdout.buffer.writelines(run.lines(topic.id, hits) for topic, hits in results)
