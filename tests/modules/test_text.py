import io
import json
from datetime import UTC, datetime

import pyarrow.parquet as pq
from arcomem_modules.text import ExtractText

from arcomem import Resource
from arcomem.archive import read_resources
from arcomem.testing import run_module
from arcomem.triples.vocabulary import DCTERMS, capture_iri

STORY = "A winter storm closed the harbour, and the ferries stayed in port for the whole week."
FRENCH = "Le musée conserve une archive numérique des cartes marines de la région."
PAGE = Resource.of(
    "http://a.example/",
    f"<!doctype html><title>Storm</title><nav><a href=/>Home</a></nav><main><p>{STORY}</main>",
)
OTHERS = [
    Resource.of("http://a.example/fr", FRENCH.encode("latin-1"), "text/plain; charset=latin-1"),
    Resource.of("http://a.example/numbers", "1 2 3", "text/plain"),
    Resource.of("http://a.example/lost", "<p>Not found", "text/html", status=404),
    Resource.of("http://a.example/style", "p { margin: 0 }", "text/css"),
]


def rows(resources, config=None):
    lines = run_module(ExtractText, resources, config).files["part.jsonl"].splitlines()
    return [json.loads(line) for line in lines]


def test_each_document_is_a_line_with_its_title_and_language():
    page, french, numbers = rows([PAGE, *OTHERS])
    assert page.pop("text").split() == ["Home", *STORY.split()]
    assert page == {
        "id": PAGE.id,
        "url": "http://a.example/",
        "date": "2024-01-01T00:00:00Z",
        "mimetype": "text/html",
        "title": "Storm",
        "language": "en",
    }
    assert (french["text"], french["language"], numbers["language"]) == (FRENCH, "fr", None)


def test_titles_and_languages_become_triples_unless_turned_off():
    facts = run_module(ExtractText, [PAGE]).triples.predicate_objects(capture_iri(PAGE.id))
    assert {p: o.value for p, o in facts} == {DCTERMS.title: "Storm", DCTERMS.language: "en"}
    assert not run_module(ExtractText, [PAGE], {"triples": False}).triples


def test_main_content_leaves_out_the_menu():
    page, french, _ = rows([PAGE, *OTHERS], {"main.content": True})
    assert (page["text"], french["text"]) == (STORY, FRENCH)


def test_parquet_holds_the_same_rows_with_typed_dates():
    files = run_module(ExtractText, [PAGE, *OTHERS], {"format": "parquet"}).files
    expected = [row | {"date": datetime(2024, 1, 1, tzinfo=UTC)} for row in rows([PAGE, *OTHERS])]
    assert pq.read_table(io.BytesIO(files["part.parquet"])).to_pylist() == expected


def test_a_real_pdf_is_read(shared):
    found = rows(read_resources(shared / "data/archives/aut_example.pdf.warc.gz"))
    pdf = next(row for row in found if row["mimetype"] == "application/pdf")
    assert pdf["language"] == "en"
    assert "web archiv" in pdf["text"].lower()
