"""The modules that read no body."""

from datetime import UTC, datetime

from arcomem_modules.metadata import CaptureMetadata
from arcomem_modules.statistics import CrawlStatistics

from arcomem import Resource
from arcomem.testing import run_module
from arcomem.triples.vocabulary import ARCOMEM, DCTERMS, PROV, SCHEMA, capture_iri
from tests.projects import process
from tests.warcs import response, revisit, write_warc


def test_a_capture_is_described_and_tied_to_the_page_that_links_name():
    page = Resource.of("http://A.example:80", "<!doctype html><p>Hello", "text/plain")
    facts = dict(run_module(CaptureMetadata, [page]).triples[capture_iri(page.id)])
    assert str(facts[PROV.specializationOf]) == "http://a.example/"
    assert facts[SCHEMA.url].value == "http://A.example:80"
    assert facts[DCTERMS.date].value == page.date
    assert facts[DCTERMS.format].value == "text/html"
    assert facts[ARCOMEM.declaredFormat].value == "text/plain"
    assert (facts[ARCOMEM.status].value, facts[ARCOMEM.size].value) == (200, 23)
    assert ARCOMEM.truncated not in facts


def test_statistics_count_captures_and_bytes():
    may = datetime(2023, 5, 1, tzinfo=UTC)
    resources = [
        Resource.of("http://www.bbc.co.uk/", "abc", "text/plain"),
        Resource.of("https://news.bbc.co.uk:8443/", "abcd", "text/plain"),
        Resource.of("http://=1+1.example/", "a{}", "text/css", status=404, date=may),
    ]
    files = run_module(CrawlStatistics, resources).files
    assert {name: content.decode().split() for name, content in files.items()} == {
        "domain.csv": ["domain,captures,bytes", "'=1+1.example,1,3", "bbc.co.uk,2,7"],
        "type.csv": ["type,captures,bytes", "text/css,1,3", "text/plain,2,7"],
        "status.csv": ["status,captures,bytes", "200,2,7", "404,1,3"],
        "month.csv": ["month,captures,bytes", "2023-05,1,3", "2024-01,2,7"],
        "all.csv": [
            "domain,type,status,month,captures,bytes",
            "'=1+1.example,text/css,404,2023-05,1,3",
            "bbc.co.uk,text/plain,200,2024-01,2,7",
        ],
    }


def test_changes_and_vanished_pages_are_found_across_archives(project):
    url, date = "http://a.example/", "{}-01-01T00:00:00Z".format
    later = [response(url, "gone", date=date(year), status=404) for year in (2006, 2005)]
    write_warc(project.folder / "in/a.warc", [*later, response(url, "new", date=date(2004))])
    earlier = [
        response("http://a.example", "old", date=date(2001)),
        revisit(url, "old", date=date(2002)),
        response(url, "busy", date=date(2003), status=503),
    ]
    write_warc(project.folder / "in/b.warc", earlier)
    project.configure(
        process("metadata", "CaptureMetadata"),
        process("history", "UrlHistory", output="table:history"),
        process("changes", "PageChanges", "hbase", after=["history"], table="history"),
    )
    project.run(inputs=["in"])
    assert project.select(
        """SELECT ?page ?captures ?changes ?gone { ?page arcomem:captureCount ?captures;
        arcomem:changeCount ?changes; prov:invalidatedAtTime ?gone }"""
    ) == [(url, "6", "1", date(2005))]
    assert project.select(
        "SELECT ?old ?new { [] dcterms:date ?new; prov:wasRevisionOf/dcterms:date ?old }"
    ) == [(date(2002), date(2004))]
