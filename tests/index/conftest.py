import json

import pytest

from arcomem import open_index
from arcomem.index import IndexOptions, build_index


@pytest.fixture
def build(tmp_path, engine, monkeypatch):
    """Indexes paths in the test's folder, and opens the index. It has the job's `counters`."""
    monkeypatch.chdir(tmp_path)

    def run(source, output="index", **options):
        result = build_index(source, output, IndexOptions(**options), engine)
        index = open_index(output)
        index.counters = result.counters
        return index

    return run


@pytest.fixture
def index_of(build, tmp_path):
    """Indexes texts by docno."""

    def run(texts, **options):
        lines = (json.dumps({"id": docno, "text": text}) + "\n" for docno, text in texts.items())
        (tmp_path / "texts.jsonl").write_text("".join(lines))
        return build("texts.jsonl", **options)

    return run
