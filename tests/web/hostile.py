"""Archived pages that try to become markup, script or formulas, and a module that repeats them."""

import html

MARKUP = "\"'></title></textarea><script>document.title='ran'</script><img src=x onerror=alert(1)>"
FORMULA = '=HYPERLINK("x","trojan")'

PAGES = [
    (
        f"http://trap.example/{MARKUP}",
        f"<!doctype html><title>trojan {html.escape(MARKUP)}</title>"
        f"<script>alert('archived')</script><p>trojan {html.escape(MARKUP)} \x01 horse</p>",
    ),
    ("http://trap.example/sheet", f"<!doctype html><title>{FORMULA}</title><p>a sheet</p>"),
    ("http://trap.example/notes", f"trojan notes {MARKUP}", "text/plain"),
]

MODULE = """
from arcomem import StandardProcess
from arcomem.triples.vocabulary import SCHEMA, capture_iri, mint

class Titles(StandardProcess):
    def mapper(self, resource):
        entity = mint("thing", resource.title)
        self.triple_store.add(capture_iri(resource.id), SCHEMA.mentions, entity)
        self.triple_store.add(entity, SCHEMA.name, "entity " + resource.title)
"""

CONFIGURATION = """<offlineConfiguration><processes>
  <standardProcess><id>metadata</id><class>CaptureMetadata</class></standardProcess>
  <standardProcess><id>titles</id><class>titles.Titles</class></standardProcess>
  <standardProcess><id>i</id><class>Index</class><output>work/index</output></standardProcess>
</processes></offlineConfiguration>"""
