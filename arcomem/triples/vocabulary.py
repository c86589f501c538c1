"""The namespaces of the knowledge base, and the IRIs of the things that it describes."""

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from arcomem.triples.iris import valid_iri

if TYPE_CHECKING:
    from rdflib import URIRef


class Namespace:
    """Gives rdflib IRIs, as SCHEMA.name or SCHEMA["name"], but imports rdflib only then."""

    def __init__(self, base: str) -> None:
        self._base = base

    def __str__(self) -> str:
        return self._base

    def __getitem__(self, name: str) -> "URIRef":
        return _uri_ref()(self._base + name)

    def __getattr__(self, name: str) -> "URIRef":
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term


ARCOMEM = Namespace("urn:arcomem:vocabulary:")
DCTERMS = Namespace("http://purl.org/dc/terms/")
PROV = Namespace("http://www.w3.org/ns/prov#")
RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
SCHEMA = Namespace("https://schema.org/")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")

#: Every query may use these without declaring them.
PREFIXES = {
    "arcomem": str(ARCOMEM),
    "dcterms": str(DCTERMS),
    "prov": str(PROV),
    "rdf": str(RDF),
    "rdfs": str(RDFS),
    "schema": str(SCHEMA),
    "xsd": str(XSD),
}

_CAPTURE = "urn:arcomem:capture:"


def mint(kind: str, *parts: str) -> "URIRef":
    """A stable IRI for any text: mint("place", "New York") is urn:arcomem:place:New%20York."""
    return _uri_ref()(
        ":".join(["urn:arcomem", kind, *(quote(part, errors="replace") for part in parts)])
    )


def capture_iri(capture_id: str) -> "URIRef":
    return mint("capture", capture_id)


def capture_id(iri: str) -> str | None:
    """The id of the capture that an IRI names, or None if it names something else."""
    iri = str(iri)
    return unquote(iri.removeprefix(_CAPTURE)) if iri.startswith(_CAPTURE) else None


def page_iri(url: str) -> "URIRef":
    """The IRI of a page, whenever it was captured: its URL, escaped where it has to be."""
    try:
        return _uri_ref()(valid_iri(url))
    except ValueError:
        return mint("page", url)


@cache
def _uri_ref() -> "type[URIRef]":
    from rdflib import URIRef

    return URIRef
