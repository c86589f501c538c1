"""Embedded tables depend on files that may change, move or rot."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage.lock import locked
from arcomem.tables import MimetypeFilter, open_tables
from tests.tables.test_contract import PNG, pages, resources, row_file, rows
from tests.warcs import response, revisit, write_warc


@pytest.fixture
def tables(tmp_path):
    return open_tables(str(tmp_path / "tables"))


def contents(tables):
    return [resource.content for resource in resources(tables, "crawl")]


def test_a_new_archive_changes_only_the_splits_that_it_affects(tables, tmp_path, engine):
    def fingerprints(tables):
        return [split.fingerprint for split in tables.splits("crawl")]

    write_warc(tmp_path / "in" / "a.warc", pages(2, "a"))
    write_warc(tmp_path / "in" / "c.warc", [revisit("http://a/", "late")])
    tables.ingest([tmp_path / "in"], "crawl", engine)
    before = fingerprints(tables)
    write_warc(tmp_path / "in" / "b.warc", [response("http://a/", "late")])
    tables.ingest([tmp_path / "in"], "crawl", engine)
    assert [fingerprint in before for fingerprint in fingerprints(tables)] == [True, False, False]

    fresh = open_tables(str(tmp_path / "fresh"))
    fresh.ingest([tmp_path / "in"], "crawl", engine)
    assert fingerprints(fresh) == fingerprints(tables)


def test_unwanted_bodies_are_never_read(tables, tmp_path, engine):
    path = write_warc(
        tmp_path / "a.warc", [response("http://a/", "<p>a"), response("http://b", PNG)]
    )
    tables.ingest([path], "crawl", engine)
    path.write_bytes(path.read_bytes().replace(b"<p>a", b"<p>b"))
    assert [r.content for r in resources(tables, "crawl", MimetypeFilter("image/png"))] == [PNG]


def test_a_moved_archive_is_named_and_mended_by_ingest(tables, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc.gz", pages(3))
    tables.ingest([path], "crawl", engine)
    before = contents(tables)
    path.rename(tmp_path / "b.warc.gz")
    url = "http://a.org/page/0"
    for operation in (contents, type(tables).verify, lambda t: t.find("crawl", url).content):
        with pytest.raises(DamagedError, match=rf"{path} was ingested.*arcomem ingest"):
            operation(tables)
    tables.ingest([tmp_path / "b.warc.gz"], "crawl", engine)
    assert contents(tables) == before


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
@pytest.mark.parametrize("change", ["cut", "flipped"])
def test_a_changed_archive_is_named_and_mended_by_ingest(name, change, tables, tmp_path, engine):
    path = write_warc(tmp_path / name, pages(3))
    tables.ingest([path], "crawl", engine)
    before, data = contents(tables), bytearray(path.read_bytes())
    data[-500] ^= 1
    path.write_bytes(data[:-600] if change == "cut" else data)
    os.utime(path, (1, 1))
    with pytest.raises(DamagedError, match=rf"{path} has changed.*arcomem ingest"):
        contents(tables)
    tables.ingest([path], "crawl", engine)
    assert contents(tables)[:2] == before[:2]


def fill(tables, folder, engine):
    """Makes every kind of stored file, and a crawl whose bodies are all copies."""
    records = [response("dns:a", ""), response("http://a/", "<p>a"), revisit("http://b/", "<p>a")]
    (path := folder / "sample.warc.gz").write_bytes(gzip.compress(b"".join(records), mtime=0))
    tables.ingest([path], "crawl", engine)
    tables.replace("plain", [row_file(folder / "rows", [("key", {"a:b": "value"})])])


@pytest.mark.parametrize("change", ["cut", "flipped"])
def test_damage_to_any_stored_file_is_found(change, tables, tmp_path, engine):
    fill(tables, tmp_path, engine)
    expected = contents(tables), rows(tables, "plain")
    files = [path for path in (tmp_path / "tables").rglob("*.*") if path.stat().st_size]
    assert tables.verify() == len(files) == 6
    for path in files:
        data = path.read_bytes()
        for at in range(0, len(data), len(data) // 9):
            rest = b"" if change == "cut" else bytes([data[at] ^ 4]) + data[at + 1 :]
            path.write_bytes(data[:at] + rest)
            with pytest.raises(DamagedError, match=path.name):
                tables.verify()
            try:
                assert (contents(tables), rows(tables, "plain")) == expected
            except DamagedError as error:
                assert path.name in str(error)
        path.write_bytes(data)


def test_the_stored_sample_of_version_1_opens(tmp_path):
    tables = open_tables(str(shutil.copytree(Path(__file__).parent / "samples", tmp_path / "t")))
    assert [capture.record_type for capture in tables.captures("crawl")] == ["response", "revisit"]
    assert tables.find("crawl", "http://b/").text == "a"
    assert tables.accounts("crawl")[0].tallies["month"] == {"2024-03": 1, "2024-04": 1}
    assert rows(tables, "plain") == [("key", {"a:b": b"value"})]


def test_one_writer_at_a_time(tables, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc", pages(1))
    with (
        locked(tmp_path / "tables" / ".crawl.lock", "it"),
        pytest.raises(ArcomemError, match="in use"),
    ):
        tables.ingest([path], "crawl", engine)


def test_a_reader_outlasts_an_ingest_and_old_files_are_cleared(tables, tmp_path, engine):
    def ingest(count):
        tables.ingest([write_warc(tmp_path / "a.warc", pages(count))], "crawl", engine)

    ingest(1)
    [split] = tables.splits("crawl")
    ingest(2)
    assert len([resource.content for resource in split.resources()]) == 1
    ingest(3)
    assert len(list((tmp_path / "tables" / "_parts" / "crawl").iterdir())) == 2
