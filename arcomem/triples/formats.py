"""The RDF syntaxes, by the names that people give them."""

from collections.abc import Iterator

import pyoxigraph as ox

from arcomem.common.errors import UsageError

_NAMES = {
    ox.RdfFormat.TURTLE: ("ttl", "turtle"),
    ox.RdfFormat.N_TRIPLES: ("nt", "ntriples", "n-triples"),
    ox.RdfFormat.RDF_XML: ("rdf", "xml", "owl", "rdfxml", "rdf/xml"),
    ox.RdfFormat.JSON_LD: ("jsonld", "json-ld", "json"),
    ox.RdfFormat.N_QUADS: ("nq", "nquads", "n-quads"),
    ox.RdfFormat.TRIG: ("trig",),
    ox.RdfFormat.N3: ("n3",),
}


def rdf_format(name: str) -> ox.RdfFormat:
    """The syntax with this name, file extension or media type."""
    key = name.lower().removeprefix(".").partition(";")[0].strip()
    for format, names in _NAMES.items():
        if key in names or key == format.media_type:
            return format
    extensions = ", ".join(f".{names[0]}" for names in _NAMES.values())
    raise UsageError(f"Expected an RDF format's extension ({extensions}), not '{name}'.")


def parse_document(content: str | bytes, format: str, base: str | None) -> Iterator[ox.Triple]:
    """The triples of all the document's graphs. Their IRIs are as written, valid or not."""
    syntax = rdf_format(format)
    data = content.encode() if isinstance(content, str) else content
    if syntax == ox.RdfFormat.RDF_XML:
        from lxml import etree

        # Oxigraph reads only UTF-8, and would expand entities without any limit.
        parser = etree.XMLParser(encoding="utf-8" if isinstance(content, str) else None)
        data = etree.tostring(etree.fromstring(data, parser), encoding="utf-8")
    quads = ox.parse(data.removeprefix(b"\xef\xbb\xbf"), syntax, base_iri=base, lenient=True)
    return (quad.triple for quad in quads)
