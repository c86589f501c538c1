"""Archives give the same documents as a table of them."""

import gzip
from pathlib import Path

import pytest

from arcomem import open_index
from arcomem.index import CrawlTable, IndexOptions, build_index, index_job
from arcomem.tables import open_tables
from arcomem.tupleflow import Job, run_job
from tests.index.reading import found, texts
from tests.warcs import response, revisit, write_warc

FIRST, SECOND, THIRD = (response(f"http://a/{word}", f"<p>{word}") for word in ("x", "y", "z"))
AGAIN, ORPHAN = revisit("http://a/again", "<p>z"), revisit("http://a/orphan", "<p>never")


@pytest.fixture
def build_table(build, engine):
    def run(path):
        tables = open_tables(str(Path("tables").resolve()))
        tables.ingest([path], "crawl", engine)
        return build(CrawlTable(tables.address, "crawl"), "of-table")

    return run


@pytest.mark.parametrize(
    ("files", "words", "counters"),
    [
        ({"a.warc.gz": [FIRST, AGAIN, SECOND], "b.warc": [THIRD]}, "xzyz", {}),
        ({"a.warc.gz": [FIRST, SECOND], "b.warc": [FIRST, THIRD]}, "xyz", {"repeated records": 1}),
        ({"a.warc": [AGAIN, THIRD, AGAIN]}, "zz", {"repeated records": 1}),
        ({"a.warc": [ORPHAN, FIRST]}, "x", {"revisits without a body": 1}),
        ({"unnamed": [FIRST], "unnamed-too": [FIRST]}, "x", {"repeated records": 1}),
    ],
)
def test_revisits_and_repeats(build, build_table, files, words, counters):
    for name, records in files.items():
        write_warc(Path("crawl", name), records)
    index = build("crawl", split_bytes=20_000)
    assert "".join(texts(index).values()) == words
    assert index.counters == {"records": len(words), **counters}
    assert [*texts(index).items()] == [*texts(build_table("crawl")).items()]


def test_the_printed_job_links_to_an_original_that_cannot_be_sought(build, engine):
    write_warc(Path("a.warc"), [AGAIN])
    Path("b.warc.gz").write_bytes(gzip.compress(FIRST + THIRD))
    Path("c.txt").write_text("z")
    xml = index_job(["a.warc", "b.warc.gz", "c.txt"], "index").to_xml()
    run_job(Job.from_xml(xml), engine, "job")
    assert len(found(open_index("index"), "z")) == 3


def test_only_what_needs_linking_is_catalogued_or_parsed_again(build, engine):
    def rebuild():
        return build_index("crawl", "index", IndexOptions(split_bytes=20_000), engine, "job")

    write_warc(Path("crawl/a.warc"), [FIRST, THIRD])
    assert "catalogue" not in rebuild().ran
    write_warc(Path("crawl/b.warc"), [SECOND])
    write_warc(Path("crawl/c.warc"), [AGAIN])
    result = rebuild()
    assert (result.reused["parse"], result.ran["parse"]) == (2, 1)
    assert rebuild().ran == {}


def test_the_real_archives(build, build_table, shared):
    index, of_table = build(shared / "data/archives"), build_table(shared / "data/archives")
    assert [*texts(index).items()] == [*texts(of_table).items()]
