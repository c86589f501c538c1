import csv
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree, html

from arcomem import open_index
from arcomem.index import IndexOptions, build_index
from arcomem.web.api import FullDocument, Results, Snippet
from arcomem.web.guard import MAX_BODY
from tests.manual import blocks, shell
from tests.web.hostile import FORMULA, MARKUP


def search(client, q, **parameters):
    reply = client.get("/api/search", params={"q": q, **parameters})
    assert reply.status_code == 200, reply.text
    Results.model_validate(reply.json(), extra="forbid")
    return reply.json()


@pytest.mark.parametrize("query", ["sea wall", "#uw8(sea wall)", "#feature:bm25(#counts:sea())"])
def test_search_gives_what_the_library_gives(client, workspace, query):
    hits = open_index(workspace / "index").search(query, 1000, fold=True)
    reply = search(client, query, start=1, n=2)
    assert reply["results"] == [hit.as_dict() for hit in hits[1:3]]
    assert reply["total"] == len(hits)
    assert reply["captures"] == sum(len(hit.dates) for hit in hits) > len(hits)


def test_each_facet_counts_what_its_filter_leaves(client):
    facets = search(client, "sea trojan", facets=True)["facets"]
    assert list(facets["year"]) == ["2020", "2021", "2022", "2023", "2024"]
    assert facets["mimetype"]["text/plain"] == 1
    for name, counts in facets.items():
        for value, count in counts.items():
            chosen = (
                {name: value} if name in ("site", "mimetype") else {"since": value, "until": value}
            )
            assert search(client, "sea trojan", **chosen)["captures"] == count


def test_search_joined_to_the_knowledge_base(client):
    where = '?capture schema:mentions/schema:name "entity Measuring sea level"'
    (result,) = search(client, "sea", where=where)["results"]
    assert result["title"] == "Measuring sea level"


def test_snippet_and_document(client):
    (result,) = search(client, "logbooks", snippets=True)["results"]
    assert "Its <strong>logbooks</strong> record" in result["snippet"]
    asked = {"docno": result["docno"]}
    reply = client.get("/api/snippet", params=asked | {"q": "volunteer", "words": 11})
    assert "<strong>volunteers</strong>" in Snippet.model_validate(reply.json()).snippet
    document = FullDocument.model_validate(client.get("/api/document", params=asked).json())
    assert "every storm since 1871" in document.text
    assert [capture.date[:4] for capture in document.captures] == ["2022", "2023", "2024"]


def test_the_examples_in_the_manual_run(client, tmp_path):
    (script,) = blocks("docs/web.md", "sh")
    printed = shell(script.replace(":8080", f":{client.base_url.port}"), tmp_path)
    assert "<strong>storm surge</strong>" in printed
    assert int(printed.split()[-1]) > 100


def test_galago_services(client):
    response = etree.fromstring(client.get("/searchxml", params={"q": "horse"}).content)
    (result,) = response
    assert [part.tag for part in result] == [
        *("identifier", "title", "url", "snippet", "rank", "metadata")
    ]
    assert result.findtext("title") == f"trojan {MARKUP}"
    assert result.xpath("metadata/item[key='mimetype']/value/text()") == ["text/html"]
    asked = {"identifier": result.findtext("identifier")}
    reply = client.get("/snippet", params=asked | {"term": ["trojan", "horses"]})
    snippet = html.fragment_fromstring(etree.fromstring(reply.content).findtext("snippet"), "p")
    assert [(mark.tag, mark.text) for mark in snippet] == [
        ("strong", "trojan"),
        ("strong", "horse"),
    ]
    page = html.fromstring(client.get("/document", params=asked).text.replace("\x01", ""))
    assert MARKUP in page.findtext(".//main")
    assert not page.xpath("//script | //img")


def test_the_export_holds_every_result_and_no_formula(client):
    reply = client.get("/search.csv", params={"q": "sea trojan", "n": 1})
    rows = list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))
    results = search(client, "sea trojan", n=1000)["results"]
    assert [row["docno"] for row in rows] == [result["docno"] for result in results]
    assert [row["dates"].split() for row in rows] == [result["dates"] for result in results]
    assert f"'{FORMULA}" in [row["title"] for row in rows]


@pytest.mark.parametrize(
    ("url", "status", "message"),
    [
        ("/api/search?q=%23combine(sea", 400, '"offset":8'),
        ("/api/search?q=%23feature:class=this.X(sea)", 400, "turned off"),
        ("/api/search?q=sea&n=0", 400, "n: "),
        ("/api/search?q=sea&since=soon", 400, "not a date"),
        ("/api/search?q=sea&where=%3Fcapture+is", 400, "not valid SPARQL"),
        ("/api/document?docno=absent", 404, "no document"),
        ("/snippet?identifier=absent&term=a", 404, "no document"),
        ("/search?q=sea&scorer=best", 400, "unknown scorer"),
        ("/search?q=sea&start=900", 200, "no results this far"),
        ("/search?q=%00%ff%3F", 200, "Nothing matches"),
        ("/static/..%2Fapp.py", 404, "Not Found"),
        ("/docs", 404, "Not Found"),
        ("/openapi.json", 200, '"/api/snippet"'),
    ],
)
def test_statuses(client, url, status, message):
    reply = client.get(url)
    assert reply.status_code == status
    assert message in reply.text
    assert "default-src 'none'" in reply.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("GET /search HTTP/1.1\r\nHost: rebound.example", b"400"),
        ("GET /search HTTP/1.1\r\nHost: localhost:1", b"200"),
        (f"GET /search?q={'a' * 70_000} HTTP/1.1\r\nHost: localhost", b"414"),
        (f"POST /sparql HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_BODY + 1}", b"413"),
        ("POST /sparql HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked", b"411"),
    ],
    ids=lambda value: value[:14],
)
def test_limits_on_requests(client, head, status):
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(12).split()[1] == status


def test_a_port_in_use_is_a_clear_error(client, cli):
    assert "can't listen" in cli("serve", "--port", client.base_url.port, status=1).stderr


def test_replacing_the_index_fails_no_request(serve, engine, tmp_path):
    def build(version):
        (tmp_path / "docs").mkdir(exist_ok=True)
        (tmp_path / f"docs/{version}.txt").write_text(f"edition number{version}")
        options = IndexOptions(binned="bm25" if version % 2 else None)
        build_index(tmp_path / "docs", tmp_path / "index", options, engine)

    def keep_asking():
        while not done.is_set():
            reply = search(client, "edition", snippets=True, facets=True)
            assert len(reply["results"]) == reply["total"]
            assert client.get("/search?q=edition").status_code == 200
            with changed:
                totals.add(reply["total"])
                changed.notify()

    build(1)
    done, changed, totals = threading.Event(), threading.Condition(), set()
    with serve(tmp_path / "index") as client, ThreadPoolExecutor() as threads:
        askers = [threads.submit(keep_asking) for _ in range(3)]
        try:
            for version in range(2, 6):
                build(version)
                with changed:
                    assert changed.wait_for(lambda wanted=version: wanted in totals, timeout=300)
        finally:
            done.set()
            for asker in askers:
                asker.result()
