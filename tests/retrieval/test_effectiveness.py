"""On real collections, ranking is as good as that of established systems."""

import pytest

from arcomem import open_index
from arcomem.index import build_index
from benchmarks.effectiveness import mean_average_precisions

# Galago 3.19's MAP, and for BM25 with RM3 the figure that Anserini publishes.
PEERS = {
    "cacm": {
        "Dirichlet": 0.3278,
        "BM25": 0.3188,
        "SDM": 0.3369,
        "RM3": 0.3383,
        "BM25 with RM3": 0.3648,
    },
    "cranfield": {"Dirichlet": 0.2776, "BM25": 0.3047, "SDM": 0.2924, "RM3": 0.3016},
}


@pytest.mark.parametrize("collection", PEERS)
def test_mean_average_precision(shared, engine, tmp_path, collection):
    ours = mean_average_precisions(shared / "data/ir" / collection, tmp_path, engine)
    for model, theirs in PEERS[collection].items():
        assert ours[model] >= theirs - 0.01, model
    for model in "Dirichlet", "BM25":
        assert ours[f"Binned {model}"] > 0.99 * ours[model], model


def test_a_chinese_word_is_found_in_a_real_archive(shared, engine, tmp_path):
    archive = shared / "data/archives/resiliparse_warcfile.warc.gz"
    build_index(archive, tmp_path / "index", engine=engine)
    index = open_index(tmp_path / "index")
    hits = index.search("政务公开")
    assert hits
    for hit in hits:
        assert "<strong>政务公开</strong>" in index.highlighter("政务公开").mark(hit.text).html()
