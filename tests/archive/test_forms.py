"""Every form of archive gives the same captures, whatever the file is called."""

import gzip
import io
import random
import struct
import zipfile
from datetime import UTC, datetime

import pytest
import zstandard as zstd

from arcomem.archive import check_archive, read_resources
from arcomem.archive.reading import open_account
from arcomem.archive.survey import find_inputs
from tests.warcs import ARC_HEADER, arc_record, gzipped, http, record, response, write_warc

PAGES = {f"http://example.org/{n}": f"<p>Page {n}</p>\r\n\r\n".encode() * 40 for n in range(5)}
BLOCKS = {url: http(body) for url, body in PAGES.items()}
WARC = [record("warcinfo", None, b"software: test\r\n")]
WARC += [record("response", url, block) for url, block in BLOCKS.items()]
ARC = [ARC_HEADER, *(arc_record(url, block) for url, block in BLOCKS.items())]


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr("datapackage.json", "{}")
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def wacz(method=zipfile.ZIP_STORED):
    return zipped({"archive/a.warc.gz": gzipped(WARC[:3]), "archive/b": b"".join(WARC[3:])}, method)


def zstd_with_dictionary(compress_it):
    samples = [response(f"http://example.org/{n}", f"page {n}") for n in range(200)]
    dictionary = zstd.train_dictionary(1000, samples)
    stored = zstd.compress(dictionary.as_bytes()) if compress_it else dictionary.as_bytes()
    frames = map(zstd.ZstdCompressor(dict_data=dictionary).compress, WARC)
    return struct.pack("<II", 0x184D2A5D, len(stored)) + stored + b"".join(frames)


def in_members_of(size, data):
    return gzipped(data[at : at + size] for at in range(0, len(data), size))


def arc_version_2():
    lines = (
        f"{url} 192.0.2.1 20240301120000 text/html 200 - - 0 test.arc {len(block)}\n".encode()
        + block
        for url, block in BLOCKS.items()
    )
    return ARC_HEADER + b"\n".join(lines)


FORMS = {
    "plain": b"".join(WARC),
    "version 0.18": b"".join(record("response", *item, version="0.18") for item in BLOCKS.items()),
    "bare line feeds": b"".join(
        record("response", url, b"?" * len(block))
        .replace(b"\r\n", b"\n")
        .replace(b"?" * len(block), block)
        for url, block in BLOCKS.items()
    ),
    "lower-case fields": b"".join(WARC).replace(b"WARC-Type:", b"warc-type:"),
    "folded field": b"".join(WARC).replace(b"Target-URI: ", b"Target-URI:\r\n  "),
    "byte-order mark": b"\xef\xbb\xbf" + b"".join(WARC),
    "blank lines": b"\r\n" + b"\n\n".join(WARC),
    "padded with zeros": b"".join(WARC) + bytes(512),
    "gzip per record": gzipped(WARC),
    "gzip of the whole": gzip.compress(b"".join(WARC)),
    "gzip across records": in_members_of(700, b"".join(WARC)),
    "gzip in crumbs": in_members_of(3, b"".join(WARC)),
    "gzip both ways": gzipped(WARC[:2]) + gzip.compress(b"".join(WARC[2:])),
    "gzip with an empty member": gzipped([b"", *WARC]),
    "zstd per record": b"".join(map(zstd.compress, WARC)),
    "zstd of the whole": zstd.compress(b"".join(WARC)),
    "zstd with a dictionary": zstd_with_dictionary(compress_it=False),
    "zstd with a compressed dictionary": zstd_with_dictionary(compress_it=True),
    "arc": b"".join(ARC),
    "arc without separators": b"".join(record[:-1] for record in ARC),
    "arc version 2": arc_version_2(),
    "arc gzip per record": gzipped(ARC),
    "arc gzip of the whole": gzip.compress(b"".join(ARC)),
    "wacz": wacz(),
    "wacz deflated": wacz(zipfile.ZIP_DEFLATED),
    "wacz nested": zipped({"inner.wacz": wacz()}),
    "wacz nested and deflated": zipped(
        {"a.wacz": wacz(zipfile.ZIP_DEFLATED)}, zipfile.ZIP_DEFLATED
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_known_by_its_bytes(form, tmp_path, engine):
    from arcomem.tables import open_tables

    (tmp_path / "crawl").mkdir()
    (tmp_path / "crawl" / "notes.txt").write_bytes(FORMS[form])
    tables = open_tables(str(tmp_path / "tables"))
    [account] = tables.ingest([tmp_path / "crawl"], "crawl", engine).files
    assert account.sound, str(account)
    stored = [resource for split in tables.splits("crawl") for resource in split.resources()]
    for resources in (list(read_resources(tmp_path / "crawl")), stored):
        assert {resource.url: resource.content for resource in resources} == PAGES
        assert {resource.date for resource in resources} == {datetime(2024, 3, 1, 12, tzinfo=UTC)}


def test_a_wet_file_gives_conversions(tmp_path):
    conversion = record(
        "conversion", "http://a.org/", "Café".encode(), fields={"Content-Type": "text/plain"}
    )
    [found] = read_resources(write_warc(tmp_path / "a.warc.wet.gz", [WARC[0], conversion]))
    assert (found.record_type, found.status, found.text) == ("conversion", 200, "Café")


def test_a_resource_record_is_read_without_http(tmp_path):
    fields = {"Content-Type": "text/plain; charset=iso-8859-7"}
    body = "HTTP/1.1 404 αβγ".encode("iso-8859-7")
    [found] = read_resources(
        write_warc(tmp_path / "a.warc", [record("resource", "ftp://a.org/", body, fields=fields)])
    )
    assert (found.status, found.mimetype, found.text) == (200, "text/plain", "HTTP/1.1 404 αβγ")


def test_bookkeeping_records_are_no_captures(tmp_path):
    urls = ["dns:a.org", "urn:pageinfo:http://a.org/", "metadata://a.org/log", "filedesc://a.arc"]
    records = [record("response", url, b"data") for url in urls]
    records += [record(kind, "http://a.org/", b"data") for kind in ("request", "metadata")]
    [account] = check_archive(write_warc(tmp_path / "a.warc", records))
    assert account.sound
    assert account.records == {"other": 6}


def test_an_interim_response_is_passed_over(tmp_path):
    block = b"HTTP/1.1 100 Continue\r\n\r\n" + http("made", status=201)
    [found] = read_resources(write_warc(tmp_path / "a", [record("response", "http://a/", block)]))
    assert (found.status, found.content) == (201, b"made")


@pytest.mark.parametrize("url", ["<http://a.org/x y>", " http://a.org/x y", "http://a.org/x%20y"])
def test_urls_are_cleaned(url, tmp_path):
    write_warc(tmp_path / "a.warc", [response(url, "page")])
    write_warc(tmp_path / "a.arc", [ARC_HEADER, arc_record(url.strip("<> "), http("page"))])
    assert [found.url for found in read_resources(tmp_path)] == ["http://a.org/x%20y"] * 2


def test_a_url_that_is_not_utf_8_keeps_its_bytes(tmp_path):
    latin = response("http://a.org/caf?", "page").replace(b"caf?", b"caf\xe9")
    [found] = read_resources(write_warc(tmp_path / "a.warc", [latin]))
    assert found.url == "http://a.org/caf%E9"


@pytest.mark.parametrize(
    "date",
    [
        "2024-03-05T12:30Z",
        "2024-03-05T12:30",
        "2024-03-05T12:30:00.123456Z",
        "2024-03-05T12:30:00.123456789Z",
        "2024-03-05T05:30:00-0700",
        "2024-03-05T13:30:00+01:00",
        "2024-03-05 12:30:00",
        "2024-03-65T12:30:00Z",
        "20240305123000",
    ],
)
def test_dates_are_read_to_the_second(date, tmp_path):
    [found] = read_resources(write_warc(tmp_path / "a", [response("http://a/", "page", date=date)]))
    assert found.date == datetime(2024, 3, 5, 12, 30, tzinfo=UTC)


@pytest.mark.parametrize("date", ["", "yesterday", "2024-13-45T99:00:00Z", "0001-01-01T00:00+01"])
def test_a_record_without_a_date_is_kept_and_reported(date, tmp_path):
    path = write_warc(tmp_path / "a", [response("http://a/", "page", date=date)])
    assert [found.date.year for found in read_resources(path)] == [1970]
    assert check_archive(path)[0].faults == {"repaired": 1}


def test_zip_files_nest_only_so_deep(tmp_path):
    data = gzipped(WARC)
    for _ in range(5):
        data = zipped({"inner": data})
    (tmp_path / "a.wacz").write_bytes(data)
    [account] = check_archive(tmp_path / "a.wacz")
    assert account.state == "failed"
    assert "nested more than 4 deep" in str(account)


@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstd.compress])
def test_a_file_is_never_cut_within_an_archive_that_it_holds(compress, tmp_path):
    noise = random.Random(1).randbytes
    inner = [compress(response(f"http://inner/{n}", noise(3000))) for n in range(100)]
    outer = [
        response(f"http://outer/{n}", b"".join(inner[: 100 if n % 3 else 2])) for n in range(9)
    ]
    (path := tmp_path / "a").write_bytes(b"".join(map(compress, outer)))
    starts = {sum(len(compress(record)) for record in outer[:n]) for n in range(9)}
    _, pieces = open_account(*find_inputs([path]), piece_bytes=10_000)
    assert len(pieces) >= 6
    assert {piece.start for piece in pieces} <= starts
