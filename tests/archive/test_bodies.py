"""A body is decoded whatever its headers claim, within the stated limits."""

import gzip
import random
import tracemalloc
import zlib
from contextlib import contextmanager

import brotli
import pytest
import zstandard as zstd
from isal import igzip

from arcomem.archive import Resource, UnreadableBody, read_resources
from arcomem.archive.limits import BODY_LIMIT, MIB, TEXT_LIMIT
from arcomem.tables import open_tables
from tests.warcs import gzipped, http, record, response, write_warc

PAGE = b"<html><p>%s</p></html>\n" % random.Random(0).randbytes(3000).hex().encode()
CHUNKED = {"Transfer-Encoding": "chunked"}


def chunked(body, size=1000, line=b"%x\r\n"):
    parts = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(line % len(part) + part + b"\r\n" for part in [*parts, b""])


CODINGS = {
    "gzip": ("gzip", gzip.compress),
    "x-gzip in capitals": ("X-GZIP", gzip.compress),
    "gzip in two members": ("gzip", lambda body: gzipped([body[:99], body[99:]])),
    "gzip with padding": ("gzip", lambda body: gzip.compress(body) + b"\r\n\0"),
    "gzip without its trailer": ("gzip", lambda body: gzip.compress(body)[:-8]),
    "zlib": ("deflate", zlib.compress),
    "raw deflate": ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    "gzip called deflate": ("deflate", gzip.compress),
    "brotli": ("br", lambda body: brotli.compress(body, quality=4)),
    "zstd": ("zstd", zstd.compress),
    "two codings": ("gzip, zstd", lambda body: zstd.compress(gzip.compress(body))),
    "no coding at all": ("UTF-8", bytes),
}


def resource(body, headers):
    return Resource.of("http://a.org/", body, "text/html", headers=headers)


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("transfer", [bytes, chunked])
@pytest.mark.parametrize("really", [True, False])
def test_the_body_is_decoded_whether_or_not_it_is_coded(coding, transfer, really, tmp_path):
    name, encode = CODINGS[coding]
    body, headers = transfer(encode(PAGE) if really else PAGE), CHUNKED | {"Content-Encoding": name}
    path = write_warc(tmp_path / "a.warc", [response("http://a/", body, None, headers=headers)])
    [found] = read_resources(path)
    assert (found.content, found.detected_mimetype, found.size) == (PAGE, "text/html", len(body))


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_plain_text_is_never_taken_for_a_coding(coding):
    rng = random.Random(coding)
    for _ in range(3000):
        text = bytes(rng.choices(range(32, 127), k=rng.choice([3, 5, 30, 300])))
        assert resource(text, CHUNKED | {"Content-Encoding": coding}).content == text


@pytest.mark.parametrize("body", [b"12\nmonths in a year, and more\n", b"404\n", b"0\nzero\n", b""])
def test_text_that_begins_with_a_number_is_not_chunked(body):
    assert resource(body, CHUNKED).content == body


@pytest.mark.parametrize("line", [b"%X\r\n", b"%x \r\n", b"%x;name=value\r\n", b"%08x\n"])
def test_chunk_sizes_may_be_written_in_any_way(line):
    assert resource(chunked(PAGE, line=line) + b"Trailer: x\r\n", CHUNKED).content == PAGE


def test_a_gzip_file_that_is_not_a_coding_stays_as_it_is():
    found = resource(gzip.compress(PAGE), {})
    assert (gzip.decompress(found.content), found.detected_mimetype) == (PAGE, "application/gzip")


@pytest.mark.parametrize("coding", ["gzip", "zlib", "brotli"])
def test_a_body_that_stops_early_gives_its_beginning(coding):
    name, encode = CODINGS[coding]
    content = resource(chunked(encode(PAGE))[:2500], CHUNKED | {"Content-Encoding": name}).content
    assert len(content) > 2000
    assert PAGE.startswith(content)


def test_a_corrupt_body_is_refused(tmp_path):
    body = bytearray(gzip.compress(PAGE))
    body[500] ^= 1
    records = [response("http://a/", bytes(body), headers={"Content-Encoding": "gzip"})]
    [found] = read_resources(write_warc(tmp_path / "a.warc", records))
    with pytest.raises(UnreadableBody, match="corrupt"):
        _ = found.content


@contextmanager
def memory_within(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


def brotli_bomb():
    compressor = brotli.Compressor(quality=1)
    return b"".join(compressor.process(bytes(MIB)) for _ in range(400)) + compressor.finish()


@pytest.mark.parametrize(
    ("coding", "bomb"),
    [
        ("gzip", lambda: igzip.compress(bytes(20 * MIB)) * 500),
        ("zstd", lambda: zstd.compress(bytes(20 * MIB)) * 500),
        ("br", brotli_bomb),
    ],
)
def test_a_body_that_inflates_past_the_limit_is_refused(coding, bomb, tmp_path):
    records = [response("http://a/", bomb(), headers={"Content-Encoding": coding})]
    path = write_warc(tmp_path / "a.warc", records)
    with memory_within(BODY_LIMIT + 50 * MIB), pytest.raises(UnreadableBody, match="128 MiB"):
        _ = next(read_resources(path)).content


def test_codings_nest_only_so_deep(tmp_path):
    records = [response("http://a/", PAGE, headers={"Content-Encoding": "gzip, " * 5})]
    with pytest.raises(UnreadableBody, match="more than 4 codings"):
        _ = next(read_resources(write_warc(tmp_path / "a.warc", records))).content


def test_a_page_past_the_limit_has_content_but_no_text():
    found = resource(b"<p>" + b"a" * TEXT_LIMIT, {})
    assert len(found.content) == TEXT_LIMIT + 3
    with pytest.raises(UnreadableBody, match="32 MiB"):
        _ = found.text


@pytest.mark.parametrize("seekable", [True, False])
def test_a_huge_record_is_catalogued_and_streamed_in_flat_memory(seekable, tmp_path, engine):
    size, head = 300 * MIB, http(b"", "video/mp4")
    opening = record("response", "http://a/", head, fields={"Content-Length": len(head) + size})
    with igzip.open(path := tmp_path / "a.warc.gz", "wb") as file:
        file.write((b"" if seekable else response("dns:a", "")) + opening[:-4])
        file.writelines([bytes(MIB)] * 300)
        file.write(b"\r\n\r\n" + response("http://b/", "after"))
    tables = open_tables(str(tmp_path / "tables"))
    assert tables.ingest([path], "crawl", engine).files[0].sound
    with memory_within(40 * MIB):
        assert [found.size for found in read_resources(path)] == [size, 5]
        huge = tables.find("crawl", "http://a/")
        assert sum(map(len, huge.stream())) == size
        with pytest.raises(UnreadableBody, match="128 MiB"):
            _ = huge.content


def test_a_long_coded_body_is_decoded_across_pieces(tmp_path):
    body = random.Random(0).randbytes(MIB) * 18
    headers = CHUNKED | {"Content-Encoding": "gzip"}
    records = [response("http://a/", chunked(igzip.compress(body), 97), headers=headers)]
    [found] = read_resources(write_warc(tmp_path / "a.warc", records))
    assert found.content == body
