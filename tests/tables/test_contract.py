"""What both kinds of table must do."""

import gzip
import os
import pickle
import random
import signal
import subprocess
import sys
from dataclasses import astuple
from datetime import UTC, datetime

import pytest

from arcomem.archive import UnreadableBody, read_resources
from arcomem.archive.limits import MIB
from arcomem.common.errors import ArcomemError, UsageError
from arcomem.tables import MimetypeFilter, RowWriter, encode_row
from tests.warcs import (
    ARC_HEADER,
    arc_record,
    digest,
    http,
    record,
    record_id,
    response,
    revisit,
    write_warc,
)

PNG = b"\x89PNG\r\n\x1a\n"


def pages(count, name="page", size=1500):
    noise = random.Random(name).randbytes
    return [response(f"http://a.org/{name}/{n}", f"<p>{noise(size).hex()}") for n in range(count)]


def resources(tables, table, wanted=None):
    """Through pickled splits, as tasks get them."""
    splits = pickle.loads(pickle.dumps(tables.splits(table)))
    return [resource for split in splits for resource in split.resources(wanted)]


def rows(tables, table):
    return [row for split in tables.splits(table) for row in split.rows()]


def row_file(path, pairs):
    with RowWriter(path) as writer:
        for pair in pairs:
            writer.add(*encode_row(*pair))
    return str(path)


def test_the_splits_of_one_file_hold_each_capture_once(tables, table, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc.gz", pages(400))
    tables.ingest([path], table, engine, piece_bytes=100_000)
    splits = tables.splits(table)
    assert len(splits) >= 4
    assert sum(split.records for split in splits) == 400
    assert len({split.fingerprint for split in splits}) == len(splits)

    def described(found):
        return sorted((r.id, r.date, r.file, r.offset, r.digest, r.head, r.content) for r in found)

    assert described(resources(tables, table)) == described(read_resources(path))
    assert [c.id for c in tables.captures(table)] == [r.id for r in resources(tables, table)]


def test_splits_by_file_keep_the_order_of_the_archives(tables, table, tmp_path, engine):
    late = [*pages(30, "a")[::-1], response("http://a.org/image", PNG), response("http://b/", "b")]
    early = [*pages(30, "z"), revisit("http://c/", "b"), revisit("http://d/", "none"), late[0]]
    tables.ingest([write_warc(tmp_path / "1.warc", early)], table, engine, piece_bytes=5000)
    tables.ingest([write_warc(tmp_path / "2.warc", late)], table, engine)
    splits = pickle.loads(pickle.dumps(tables.splits_by_file(table)))
    found = [r for split in splits for r in split.resources(MimetypeFilter("text/html"))]
    in_files = {r.id: r for r in read_resources(tmp_path) if r.detected_mimetype == "text/html"}
    assert [resource.id for resource in found] == list(in_files)

    def described(resource):
        return astuple(resource), resource.head, resource.digest and resource.text

    expected = {r.id: described(r) for r in resources(tables, table, MimetypeFilter("text/html"))}
    assert {resource.id: described(resource) for resource in found} == expected


def test_every_capture_of_a_url_is_kept_and_can_be_found(tables, table, tmp_path, engine):
    dates = ["2020-01-01T00:00:00Z", "2022-01-01T00:00:00Z", "2022-01-01T00:00:00Z"]
    records = [response("http://a.org/", f"v{n}", date=date) for n, date in enumerate(dates)]
    long_url = "http://a.org/" + "x" * 40_000
    others = ["http://a.org/@2020", "http://a.org/é b", long_url, long_url + "y"]
    records += [response(url, url[-5:]) for url in others]
    tables.ingest([write_warc(tmp_path / "a.warc", records)], table, engine)
    assert len({capture.id for capture in tables.captures(table)}) == 7
    assert tables.find(table, "http://a.org/").date.year == 2022
    assert tables.find(table, "http://a.org/", datetime(2020, 9, 1, tzinfo=UTC)).content == b"v0"
    assert [tables.find(table, url).text for url in others] == [url[-5:] for url in others]
    with pytest.raises(ArcomemError, match=r"no capture of http://b\.org/"):
        tables.find(table, "http://b.org/")


def test_ingesting_again_adds_nothing(tables, table, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc.gz", pages(3))
    tables.ingest([path], table, engine)
    before = [split.fingerprint for split in tables.splits(table)]
    assert tables.ingest([path, path], table, engine).files[0].state == "unchanged"
    assert [split.fingerprint for split in tables.splits(table)] == before

    copy = write_warc(tmp_path / "b.warc", pages(4))
    assert tables.ingest([copy], table, engine).files[0].duplicates == 3
    assert len(resources(tables, table)) == 4
    assert [account.tallies["type"] for account in tables.accounts(table)] == [
        {"text/html": 3},
        {"text/html": 1},
    ]


def test_a_file_that_has_grown_gives_its_new_records(tables, table, tmp_path, engine):
    for count in (2, 5):
        tables.ingest([write_warc(tmp_path / "a.warc.gz", pages(count))], table, engine)
        assert len([resource.content for resource in resources(tables, table)]) == count


def test_the_filter_matches_the_whole_type_of_either_kind(tables, table, tmp_path, engine):
    records = [response("http://a/page", "<p>a", "image/gif"), response("http://a/image", PNG)]
    tables.ingest([write_warc(tmp_path / "a.warc", records)], table, engine)

    def urls(*arguments):
        return [resource.url for resource in resources(tables, table, MimetypeFilter(*arguments))]

    assert urls("image/.*") == ["http://a/image"]
    assert urls("image/.*", True) == ["http://a/page"]
    assert urls("image") == []


def test_revisits_find_their_originals_in_later_files(tables, table, tmp_path, engine):
    def without_digest(url, **fields):
        fields = {f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()}
        return revisit(url, "", fields=fields | {"WARC-Payload-Digest": None})

    coded = gzip.compress("<p>café".encode("latin-1"))
    hexadecimal = "SHA-1:86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"
    unmodified = {"WARC-Profile": "http://example.org/revisit/server-not-modified"}
    revisits = [
        revisit("http://a/digest", coded, "text/plain"),
        revisit("http://a/elsewhere", "", fields={"WARC-Payload-Digest": hexadecimal}),
        without_digest("http://a/id", Refers_To=record_id("response", "http://a/b")),
        without_digest(
            "http://a/dated", Refers_To_Target_URI="http://a/b", Refers_To_Date="2024-03-01T12:00Z"
        ),
        revisit("http://a/b", "", fields=unmodified),
        record("revisit", "http://a/headless", b"", fields={"WARC-Payload-Digest": digest("gone")}),
        revisit("http://a/arc", "from an ARC"),
        revisit("http://a/a", "never archived"),
    ]
    first = tables.ingest([write_warc(tmp_path / "1.warc.gz", revisits)], table, engine)
    assert first.files[0].unresolved == 8
    before = {split.fingerprint for split in tables.splits(table)}

    originals = [
        response(
            "http://a/digest", coded, "text/html; charset=l1", headers={"Content-Encoding": "gzip"}
        ),
        response("http://a/a", "a"),
        response("http://a/b", "b"),
        response("http://a/empty", ""),
        response("http://a/c", "gone", status=410),
    ]
    (tmp_path / "2.warc.gz").write_bytes(gzip.compress(b"".join(originals)))
    write_warc(tmp_path / "3.arc", [ARC_HEADER, arc_record("http://a/arc", http("from an ARC"))])
    tables.ingest([tmp_path / "2.warc.gz", tmp_path / "3.arc"], table, engine)

    assert [account.unresolved for account in tables.accounts(table)] == [1, 0, 0]
    assert before.isdisjoint(split.fingerprint for split in tables.splits(table))
    found = {r.url[9:]: r for r in resources(tables, table) if r.record_type == "revisit"}
    with pytest.raises(UnreadableBody, match="original"):
        _ = found.pop("a").content
    assert {name: resource.text for name, resource in found.items()} == {
        "digest": "café",
        "elsewhere": "a",
        "id": "b",
        "dated": "b",
        "b": "b",
        "headless": "gone",
        "arc": "from an ARC",
    }
    assert (found["digest"].headers["content-type"], found["digest"].date.month) == (
        "text/plain",
        4,
    )
    assert found["headless"].status == 410


def test_large_bodies_are_whole(tables, table, tmp_path, engine):
    noise = random.Random(0).randbytes(21 * MIB)
    bodies = {f"http://a/{size}": noise[:size] for size in (0, 4 * MIB, 21 * MIB)}
    records = [response(url, body, "video/mp4") for url, body in bodies.items()]
    tables.ingest([write_warc(tmp_path / "a.warc", records)], table, engine)
    assert {resource.url: resource.content for resource in resources(tables, table)} == bodies


def test_the_account_of_each_file_is_kept(tables, table, tmp_path, engine):
    folder = tmp_path / "crawl"
    write_warc(folder / "cut.warc", [b"".join(pages(2))[:-100]])
    write_warc(folder / "empty.warc", [])
    write_warc(folder / "log.txt", [b"a log"])
    report = tables.ingest([folder], table, engine)
    assert [account.state for account in report.files] == ["read", "failed", "skipped"]
    assert tables.accounts(table) == report.files[:2]
    assert report.files[0].faults == {"truncated": 1}
    assert [capture.truncated for capture in tables.captures(table)] == [False, True]
    assert tables.verify() > 0


def test_a_crawl_has_rows_too(tables, table, tmp_path, engine):
    records = [response("http://a/", gzip.compress(b"<p>a"), headers={"Content-Encoding": "gzip"})]
    tables.ingest([write_warc(tmp_path / "a.warc", records)], table, engine)
    [(key, columns)] = rows(tables, table)
    assert key.startswith("http://a/@20240301120000-")
    assert (columns["meta:url"], columns["meta:date"]) == (b"http://a/", b"2024-03-01T12:00:00Z")
    assert (columns["content:body"], len(columns)) == (b"<p>a", 13)
    with pytest.raises(ArcomemError, match="never replaces"):
        tables.replace(table, [])


def test_plain_rows_are_merged_sorted_and_replaced(tables, table, tmp_path, engine):
    first = row_file(tmp_path / "1", [("é", {"a:x": "1", "b:y": [2]}), ("z", {"a:": b"\xff"})])
    second = row_file(tmp_path / "2", [("é", {"a:x": 3}), ("none", {})])
    tables.replace(table, [first, second])
    assert rows(tables, table) == [("z", {"a:": b"\xff"}), ("é", {"a:x": b"3", "b:y": b"[2]"})]
    assert tables.accounts(table) == []
    with pytest.raises(ArcomemError, match="plain rows"):
        resources(tables, table)
    with pytest.raises(ArcomemError, match="plain rows"):
        tables.ingest([write_warc(tmp_path / "a.warc", pages(1))], table, engine)

    many = [(f"{n:04}", {"c:v": bytes(20_000)}) for n in range(1000)]
    tables.replace(table, [row_file(tmp_path / "3", reversed(many))])
    assert len(tables.splits(table)) > 1
    assert rows(tables, table) == many
    tables.replace(table, [])
    assert (tables.exists(table), rows(tables, table)) == (True, [])


def test_a_missing_table_is_an_error(tables, table, tmp_path, engine):
    assert tables.ingest([write_warc(tmp_path / "a.warc", [b"junk"])], table, engine).failed
    assert not tables.exists(table)
    for operation in (tables.splits, tables.captures, tables.accounts):
        with pytest.raises(ArcomemError, match=f"no table '{table}'"):
            operation(table)
    with pytest.raises(UsageError, match="not a table name"):
        tables.replace("../elsewhere", [])


KILLED_INGEST = """
import os, sys
from arcomem.engines import Engine, Outcome
from arcomem.tables import open_tables

class InProcess(Engine):
    def run(self, job):
        yield from (Outcome(number, task()) for number, task in enumerate(job.tasks))

def die_in_time(frame, event, function):
    global steps
    writes = event == "c_call" and function.__name__ in ("rename", "replace", "sendall", "mkdir")
    if writes and function.__self__.__class__ not in (str, bytes) and (steps := steps - 1) < 0:
        os.kill(os.getpid(), 9)

address, table, path, steps = *sys.argv[1:4], int(sys.argv[4])
tables = open_tables(address)
sys.setprofile(die_in_time)
tables.ingest([path], table, InProcess(), piece_bytes=2000)
"""


def test_a_killed_ingest_adds_all_or_nothing(tables, table, tmp_path, engine):
    tables.ingest([write_warc(tmp_path / "old.warc.gz", pages(2, "old"))], table, engine)
    new = write_warc(tmp_path / "new.warc", pages(6, "new"))
    seen = []
    for steps in range(0, 1000, 2):
        command = [sys.executable, "-c", KILLED_INGEST, tables.address, table, new, str(steps)]
        status = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}).returncode
        seen.append(len([resource.content for resource in resources(tables, table)]))
        if status != -signal.SIGKILL:
            break
    assert (status, set(seen), seen) == (0, {2, 8}, sorted(seen))
    assert seen.count(2) >= 4


@pytest.mark.parametrize(
    ("key", "columns"),
    [("", {}), (1, {}), ("k", "text"), ("k", {"bare": 1}), ("k", {"a:b": bytes(10 * MIB)})],
)
def test_rows_that_hbase_would_refuse_are_refused_at_once(key, columns):
    with pytest.raises(ValueError, match=r"a (row|column|cell)"):
        encode_row(key, columns)
