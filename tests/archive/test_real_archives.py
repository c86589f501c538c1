"""Real crawlers' output."""

import csv
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from arcomem.archive import check_archive, read_resources
from arcomem.tables import open_tables

# The list gives 4 for this file, missing the three header lines that follow binary bodies. All
# seven records are also in aut_example.arc.gz, which is from the same crawl.
BLACKBOOK = "commons_IAH-20080430204825-00000-blackbook-truncated.arc"


def test_each_file_alone_gives_the_expected_captures(shared, tmp_path, engine):
    folder, tables = shared / "data" / "archives", open_tables(str(tmp_path))
    with (folder / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for number, row in enumerate(rows):
        [account] = tables.ingest([folder / row["file"]], f"t{number}", engine).files
        found = Counter(capture.record_type for capture in tables.captures(f"t{number}"))
        responses = 7 if row["file"] == BLACKBOOK else int(row["http_responses"])
        assert (found["response"], found["revisit"]) == (responses, int(row["revisits"])), account
        assert bool(account.faults["truncated"]) == ("TRUNCATED" in row["note"]), account
        assert not account.faults["lost"], account
    ids = [{found.id for found in read_resources(folder / n)} for n in (BLACKBOOK, rows[0]["file"])]
    assert len(ids[0] & ids[1]) == 7


def test_all_bodies_can_be_read(shared, tmp_path, engine):
    tables = open_tables(str(tmp_path))
    report = tables.ingest([shared / "data" / "archives"], "crawl", engine)
    assert not report.failed
    assert sum(account.unresolved for account in report.files) == 0
    resources = [resource for split in tables.splits("crawl") for resource in split.resources()]
    assert sum(bool(resource.text) for resource in resources) > 500
    assert sum(len(resource.links) for resource in resources) > 10_000
    coded = [r for r in resources if "swb_transfer" in r.file and not r.truncated]
    assert [len(resource.content) for resource in coded] == [246] * 3
    clueweb = [resource for resource in resources if "clueweb" in resource.file]
    assert len(clueweb[0].content) == 31293
    assert "ブリーフケース" in clueweb[0].title


def test_pages_have_the_text_and_title_that_a_browsers_parser_finds(shared):
    pages = [r for r in read_resources(shared / "data/archives") if r.digest]
    pages = [page for page in pages if page.detected_mimetype == "text/html"]
    assert len(pages) > 400
    for page in pages:
        tree = LexborHTMLParser(page.markup)
        title = tree.css_first("title:not(svg *)")
        assert page.title.split() == (title.text().split() if title else []), page.url
        tree.strip_tags(["script", "style", "title", "iframe", "noframes", "noembed"])
        expected = tree.body.text() if tree.body else ""
        # Not in order, as a browser moves stray text out of tables.
        assert sorted("".join(page.text.split())) == sorted("".join(expected.split())), page.url


def test_checking_blames_only_damaged_files(shared):
    accounts = check_archive(shared / "data/archives")
    assert {a.file.rpartition("/")[2]: set(a.faults) for a in accounts if not a.sound} == {
        "resiliparse_clipped.warc.gz": {"truncated"},
        "swb_transfer_compression_none_truncated.warc.gz": {"truncated"},
        "warcio_example-space-in-url.arc": {"repaired"},
        "warcio_example-trunc.warc": {"repaired"},
        "warcio_example-wrong-chunks.warc.gz": {"altered"},  # as `warcio check` finds too
    }
