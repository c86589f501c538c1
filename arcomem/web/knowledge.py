"""What the pages ask of the knowledge base. All of it goes through the time-bounded endpoint."""

import json
from dataclasses import dataclass, field
from typing import Any

from arcomem.retrieval.filters import capture_query, docnos_of
from arcomem.triples.endpoint import Endpoint
from arcomem.triples.vocabulary import PREFIXES, capture_iri, page_iri

MOST_FACTS = 300

# Facts about a subject, each with the plain values of what it leads to or comes from.
_FACTS = """SELECT ?property ?inward ?value ?key ?detail {{
  {{ SELECT * {{
      {{ <{subject}> ?property ?value }} UNION {{ ?value ?property <{subject}> BIND(1 AS ?inward) }}
  }} LIMIT {limit} }}
  OPTIONAL {{ ?value ?key ?detail FILTER(isLiteral(?detail)) }}
}} ORDER BY ?inward ?property ?value ?key"""
_NAMES = ("schema:name", "rdfs:label", "dcterms:title")


@dataclass
class Term:
    """A cell of a result. `iri` is set if it is one, and `text` is then its short form."""

    text: str
    iri: str | None = None
    details: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, binding: dict[str, Any] | None) -> "Term":
        value = str(binding["value"]) if binding else ""
        return cls(shorten(value), value) if binding and binding["type"] == "uri" else cls(value)


def shorten(iri: str) -> str:
    for prefix, base in PREFIXES.items():
        if iri.startswith(base):
            return f"{prefix}:{iri.removeprefix(base)}"
    return iri


def captures_where(endpoint: Endpoint, pattern: str) -> frozenset[str]:
    rows = _select(endpoint, capture_query(pattern))
    return docnos_of(row["capture"]["value"] for row in rows if row)


def facts_on(endpoint: Endpoint, docno: str, url: str) -> dict[str, dict[str, list[Term]]]:
    """The values of each property of a capture, and of its page."""
    subjects = {"This capture": capture_iri(docno)} | ({"The page": page_iri(url)} if url else {})
    found = {heading: _facts(endpoint, subject) for heading, subject in subjects.items()}
    return {heading: facts for heading, facts in found.items() if facts}


def _facts(endpoint: Endpoint, subject: str) -> dict[str, list[Term]]:
    facts: dict[str, dict[str, Term]] = {}
    for row in _select(endpoint, _FACTS.format(subject=subject, limit=MOST_FACTS)):
        name = shorten(row["property"]["value"])
        values = facts.setdefault(f"is {name} of" if "inward" in row else name, {})
        term = values.setdefault(str(row["value"]), Term.of(row["value"]))
        if "key" not in row:
            continue
        key, detail = shorten(row["key"]["value"]), row["detail"]["value"]
        if key in _NAMES:
            term.text = detail
        else:
            term.details[key.rpartition(":")[2]] = detail
    return {name: list(values.values()) for name, values in facts.items()}


def _select(endpoint: Endpoint, sparql: str) -> list[dict[str, Any]]:
    return json.loads(endpoint.answer(sparql).body)["results"]["bindings"]
