"""Prints the MAP of each retrieval model, with default settings, on test collections.

    python -m benchmarks.effectiveness FOLDER...

Each folder holds docs.trectext.gz, topics.tsv and qrels.txt.
"""

import sys
import tempfile
from pathlib import Path

from arcomem import open_index
from arcomem.common.tabulate import tabulate
from arcomem.engines import Engine, create_engine
from arcomem.index import IndexOptions, build_index
from arcomem.retrieval.trec.measures import evaluate, means
from arcomem.retrieval.trec.runs import read_judgments
from arcomem.retrieval.trec.topics import read_topics

# For each model: the ranking function of the binned index that it needs, and its search options.
MODELS: dict[str, tuple[str | None, dict[str, str]]] = {
    "Dirichlet": (None, {}),
    "BM25": (None, {"scorer": "bm25"}),
    "SDM": (None, {"model": "sdm"}),
    "RM3": (None, {"model": "rm3"}),
    "BM25 with SDM": (None, {"scorer": "bm25", "model": "sdm"}),
    "BM25 with RM3": (None, {"scorer": "bm25", "model": "rm3"}),
    "Binned Dirichlet": ("dirichlet", {}),
    "Binned BM25": ("bm25", {}),
}


def mean_average_precisions(collection: Path, scratch: Path, engine: Engine) -> dict[str, float]:
    judgments = read_judgments(collection / "qrels.txt")
    topics = read_topics(collection / "topics.tsv")
    queries = {topic.id: topic.text for topic in topics if topic.id in judgments}
    figures = {}
    for name, (binned, options) in MODELS.items():
        if not (index := scratch / f"{collection.name}-{binned}").exists():
            build_index(collection / "docs.trectext.gz", index, IndexOptions(binned=binned), engine)
        found = open_index(index).batch_search(queries, 1000, **options)
        run = {topic: {hit.docno: hit.score for hit in hits} for topic, hits in found.items()}
        figures[name] = means(evaluate(run, judgments, ["MAP"], complete=True))["MAP"]
    return figures


def main(collections: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch, create_engine() as engine:
        columns = [mean_average_precisions(folder, Path(scratch), engine) for folder in collections]
    rows = ([name, *(f"{column[name]:.4f}" for column in columns)] for name in MODELS)
    print(tabulate(["MAP", *(folder.name for folder in collections)], rows))


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]] or sys.exit(__doc__))
