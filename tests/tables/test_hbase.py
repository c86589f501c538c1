"""What only HBase tables do, against a real server."""

import socket
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage.hbase import HBase
from arcomem.tables import MimetypeFilter, open_tables
from tests.tables.conftest import HBASE
from tests.tables.test_contract import PNG, pages, resources, rows
from tests.warcs import response, write_warc

SERVICES = Path(__file__).parents[2] / "cluster" / "services"


@pytest.fixture
def tables():
    return open_tables(HBASE)


@pytest.mark.cluster
def test_the_documented_schema_needs_no_archive(tables, table, hbase, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc", [response("http://a/", "<p>a")])
    tables.ingest([path], table, engine)
    path.unlink()
    [(key, cells)] = hbase.scan(table)
    assert (cells[b"meta:url"], cells[b"content:payload"]) == (b"http://a/", b"<p>a")
    assert cells[b"content:headers"].startswith(b"HTTP/1.1 200")
    assert [(found.id, found.text) for found in resources(tables, table)] == [(key.decode(), "a")]

    hbase.write(table, {key: {b"content:payload": b"<p>b"}})
    with pytest.raises(DamagedError, match="damaged"):
        _ = tables.find(table, "http://a/").content

    hbase.drop(table)
    tables.ingest([write_warc(tmp_path / "b.warc", pages(2))], table, engine)
    assert len(tables.accounts(table)) == 1


@pytest.mark.cluster
def test_only_wanted_bodies_are_fetched(tables, table, tmp_path, engine, monkeypatch):
    records = [*pages(5), response("http://a.org/image", PNG)]
    tables.ingest([write_warc(tmp_path / "a.warc", records)], table, engine)
    found, fetched, fetch = resources(tables, table, MimetypeFilter("image/.*")), [], HBase.rows
    monkeypatch.setattr(HBase, "rows", lambda *call: fetched.extend(call[2]) or fetch(*call))
    assert [resource.content for resource in found] == [PNG]
    assert fetched == [found[0].id.encode()]


@pytest.mark.cluster
def test_a_table_that_others_made_is_split_and_read(tables, table, hbase):
    hbase.create(table, ["f"])
    hbase.write(table, {b"%03d\xff" % n: {b"f:q": b"%d" % n} for n in range(200)})
    assert len(tables.splits(table)) >= 4
    assert rows(tables, table) == [(f"{n:03}\udcff", {"f:q": b"%d" % n}) for n in range(200)]


@pytest.mark.cluster
def test_of_two_ingests_at_once_one_is_told_to_try_again(tables, table, tmp_path, engine):
    paths = [write_warc(tmp_path / f"{n}.warc", pages(n + 1)) for n in range(3)]
    tables.ingest(paths[:1], table, engine)

    def overtaken():
        tables.ingest([paths[1]], table, engine)
        yield paths[2]

    with pytest.raises(ArcomemError, match="another run changed"):
        tables.ingest(overtaken(), table, engine)
    assert len(resources(tables, table)) == 2
    tables.ingest(paths, table, engine)
    assert len(resources(tables, table)) == 3


@pytest.mark.cluster
def test_a_scan_survives_a_restart_of_thrift(tables, table, tmp_path, engine):
    path = write_warc(tmp_path / "a.warc", pages(12_000, size=20))
    tables.ingest([path], table, engine)
    expected = [(resource.id, resource.content) for resource in resources(tables, table)]
    splits, found = tables.splits(table), []
    assert splits[0].records > 1000, "the restart must fall between two pages of one scan"
    for split in splits:
        for resource in split.resources():
            found.append((resource.id, resource.content))
            if len(found) == 10:
                subprocess.run([SERVICES, "--here", "restart", "thrift"], check=True)
    assert found == expected
    assert len(set(found)) == 12_000


@pytest.mark.cluster
def test_the_bundled_modules_give_the_same_on_both_kinds(table, hbase, crawl, cli, tmp_path):
    """HBase's splits come in the order of keys, and embedded ones in that of the files."""
    history = f"{table}_history"
    configuration = cli("build-conf", "--all", "--table", table).stdout
    (tmp_path / "conf.xml").write_text(configuration.replace("url_history", history))

    def results(workspace, *options):
        options = ["--workspace", workspace, *options]
        cli("run", "-c", "conf.xml", "--input", crawl, *options)
        lines = defaultdict(list)
        for path in (tmp_path / workspace).glob("output/*/[!_]*"):
            name = "parts" if path.name.startswith("part-") else path.name
            lines[path.parent.name, name] += path.read_bytes().splitlines()
        listed = cli("list", "--table", table, *options).stdout.splitlines()
        return {name: sorted(found) for name, found in lines.items()}, listed

    embedded, by_file = results("embedded")
    try:
        in_hbase, by_key = results("hbase", "--hbase", HBASE)
    finally:
        hbase.drop(history)
    assert by_key == sorted(by_file) != by_file
    assert len(embedded) > 10 and embedded["retrieval", "run.txt"]
    assert in_hbase == embedded


def test_an_unreachable_server_is_named(cli):
    with socket.socket() as unused:  # bound but not listening
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert address in cli("list", "--hbase", address, status=1).stderr
