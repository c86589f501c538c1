"""Every format of document, as it is distributed and as people save it."""

import bz2
import gzip
import json
import lzma
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from arcomem import ArcomemError
from tests.index.reading import docnos, found, texts
from tests.warcs import response, revisit, write_warc

LONG_ID = "clueweb-" + "0123456789" * 30
TREC = f"""<DOC>
<DOCNO> FT911-1 </DOCNO>
<HEADLINE>Café prices</HEADLINE>
<BYLINE>By Reuters</BYLINE>
<TEXT>
R&D costs < 5 &amp; x<y
</TEXT>
</DOC>
<DOC><DOCID>7</DOCID><DOCNO>{LONG_ID}</DOCNO>second</DOC>
"""
TEXTS = {"FT911-1": "Café prices By Reuters R&D costs < 5 & x<y", LONG_ID: "7 second"}
JSONL = "".join(
    json.dumps({"id": docno, "contents": text}, ensure_ascii=False) + "\n"
    for docno, text in TEXTS.items()
)
SAVED = {
    "plain": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines and no last newline": lambda text: f"\n{text}".replace("\n", "\n\n")[:-2].encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("collection", [TREC, JSONL], ids=["TREC", "JSONL"])
def test_a_collection_however_it_is_saved(build, collection, saved):
    Path("collection").write_bytes(SAVED[saved](collection))
    index = build("collection")
    assert texts(index) == TEXTS
    assert found(index, "cafe") == ["FT911-1"]


@pytest.mark.parametrize(
    "collection",
    [
        "<doc>\n<docno>a</docno>\n<text>one</text>\n</doc>\n<doc><docno>b</docno>two</doc>",
        '<DOC id="a" type="story">\n<TEXT>one</TEXT></DOC>\n<DOC id=b>two</DOC>',
        "<?xml ?>\n<all><DOC><DOCNO>a</DOCNO>one</DOC><DOC><DOCNO>b</DOCNO>two</DOC></all>",
        "<DOC><DOCNO>a</DOCNO>one\n<DOC><DOCNO>b</DOCNO>two",
    ],
)
def test_dialects_of_trec(build, collection):
    Path("collection").write_text(collection)
    assert texts(build("collection")) == {"a": "one", "b": "two"}


def test_trec_web_pages_have_urls_and_charsets_of_their_own(build):
    def page(docno, charset, text):
        header = f"http://a.example/{docno} 192.0.2.1\nContent-Type: text/html; charset={charset}"
        body = f"<title>{text}</title><script>hidden</script><a href=x>link"
        trec = f"<DOC>\n<DOCNO>{docno}</DOCNO>\n<DOCHDR>\n{header}\n</DOCHDR>\n{body}\n</DOC>\n"
        return trec.encode(charset)

    Path("web").write_bytes(page("r", "koi8-r", "Москва") + page("j", "shift_jis", "東京"))
    index = build("web")
    assert texts(index) == {"r": "Москва link", "j": "東京 link"}
    [hit] = index.search("title:東京")
    assert (hit.url, hit.title) == ("http://a.example/j", "東京")


def test_jsonl_members(build):
    records = [
        {
            "_id": 0,
            "date": "3/2/2020",
            "title": "A <b> title",
            "text": "1 &lt; 2",
            "metadata": {"by": "nobody"},
        },
        {"url": "http://a.example/", "date": "2020-02-03T04:05:06+01:00", "parts": ["x", ["y"]]},
    ]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
    index = build("a.jsonl")
    assert texts(index) == {"0": "A <b> title 1 &lt; 2", "http://a.example/": "x y"}
    assert index.counters["dates left out as not ISO 8601"] == 1
    assert index.document("0").title == "A <b> title"
    assert index.search("y")[0].date == datetime(2020, 2, 3, 3, 5, 6, tzinfo=UTC)


def test_a_folder_of_pages_and_texts(build):
    files = {
        "a page.html": "<meta charset=iso-8859-1><title>Été</title><p>page".encode("latin-1"),
        "deep/notes.txt": b"if a <b> &amp; c",
        "deep/packed.txt.gz": gzip.compress(b"packed"),
        "feed.xml": b"<?xml version='1.0'?><notes><note>tagged</note></notes>",
        "logo.png": b"\x89PNG\r\n\x1a\n",
        ".git/config": b"hidden",
    }
    for name, content in files.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_bytes(content)
    index = build("site")
    assert texts(index) == {
        "site/a%20page.html": "Été page",
        "site/deep/notes.txt": "if a <b> &amp; c",
        "site/deep/packed.txt.gz": "packed",
        "site/feed.xml": "tagged",
    }
    assert index.counters["other files"] == 1


def test_an_index_within_its_input_is_not_indexed(build):
    Path("a.txt").write_text("text")
    assert docnos(build(".")) == docnos(build(".")) == [f"{Path.cwd().name}/a.txt"]


def test_of_a_crawl_only_successful_pages_and_texts(build):
    records = [
        response("http://a.example/page", "<p>word"),
        response("http://a.example/text", "word", "text/plain"),
        response("http://a.example/false", "<html>word", "image/png"),
        response("http://a.example/gone", "<p>word gone", status=404),
        response("http://a.example/style", "word {}", "text/css"),
        revisit("http://a.example/again", "<p>word"),
    ]
    write_warc(Path("crawl/a.warc.gz"), records)
    Path("crawl/crawl.log").write_text("word")

    def names(index):
        return {hit.url.rpartition("/")[2] for hit in index.search("word")}

    assert names(build("crawl")) == {"page", "text", "false", "again"}


def test_the_real_archives(build, shared):
    index = build(shared / "data/archives")
    assert {hit.mimetype for hit in index.search("the", 10_000)} >= {"text/html", "application/pdf"}
    assert any("numérique" in hit.text.lower() for hit in index.search("numerique"))
    hits = index.search("中文", 100)
    assert hits and all(re.search(r"中\W*文", hit.text) for hit in hits)


@pytest.mark.parametrize(("name", "count"), [("cacm", 3204), ("cranfield", 1400)])
def test_the_test_collections_are_read_whole(build, shared, name, count):
    assert len(set(docnos(build(shared / "data/ir" / name / "docs.trectext.gz")))) == count


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", b"<DOC><DOCNO>a</DOCNO></DOC>\n\n<DOC>\nx</DOC>", r"a:3: this <DOC> has no <DOCNO>"),
        ("a.jsonl", b'{"id": 1}\n\n{"id": ', r"a.jsonl:3: this is not JSON"),
        ("a.jsonl", b'{"text": "x"}', r"a.jsonl:1: expected an object with one of the members id"),
        ("a.gz", gzip.compress(TREC.encode())[:-20], "a.gz can't be decompressed"),
        ("a.png", b"\x89PNG\r\n\x1a\n", "a.png can't be indexed: it is image/png"),
        ("a.warc", b"junk", "a.warc"),
        ("a.jsonl", b"", "the input holds no documents"),
        ("a.gz", gzip.compress(b"<DOC>" + b" " * 2**26, 1), "larger than the limit of 32 MiB"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(build, name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(ArcomemError, match=message):
        build(name)
    assert not Path("index").exists()
