"""`arcomem eval`: scores runs against relevance judgments."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from arcomem.common.errors import ArcomemError
from arcomem.common.tabulate import tabulate
from arcomem.retrieval.trec.measures import DEFAULT_MEASURES, evaluate, means
from arcomem.retrieval.trec.runs import read_judgments, read_run


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("qrels", type=Path, metavar="QRELS", help="relevance judgments")
    parser.add_argument("runs", nargs="+", metavar="RUN", help="TREC runs, shown side by side")
    parser.add_argument(
        "-m",
        "--measure",
        action="append",
        help="MAP, P, recall, MRR or nDCG, with an optional cut-off as in P@20; may be repeated",
    )
    parser.add_argument("-q", "--per-topic", action="store_true", help="show each topic too")
    parser.add_argument(
        "-c", "--complete", action="store_true", help="count a topic that a run lacks as 0"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, at full precision")


def execute(args: Namespace) -> None:
    judgments = read_judgments(args.qrels)
    measures = args.measure or DEFAULT_MEASURES
    results = {}
    for name in args.runs:
        run = read_run(Path(name))
        try:
            results[name] = evaluate(run, judgments, measures, args.complete)
        except ArcomemError as error:
            raise type(error)(f"{name}: {error}") from None
        if (missing := len(judgments.keys() - run.keys())) and not args.complete:
            note = f"lacks {missing} of the {len(judgments)} judged topics; -c counts them as 0."
            print(f"{name} {note}", file=sys.stderr)
    averages = {name: means(values) for name, values in results.items()}
    if args.json:
        details = {name: {"mean": averages[name], "topics": results[name]} for name in results}
        print(json.dumps(details if args.per_topic else averages, indent=2))
        return
    rows = [
        [measure, topic, *(_figure(values[measure].get(topic)) for values in results.values())]
        for topic in (judgments if args.per_topic else ())
        for measure in measures
    ]
    rows += [[key, "all", *(_figure(mean[key]) for mean in averages.values())] for key in measures]
    rows += [["topics", "all", *(str(len(values[measures[0]])) for values in results.values())]]
    print(tabulate(["measure", "topic", *results], rows))


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"
