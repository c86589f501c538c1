"""The link graph between pages, and between domains."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from arcomem import HDFSProcess, Option
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, RDF, SCHEMA, mint, page_iri
from arcomem_modules.links.extraction import parse_links
from arcomem_modules.links.gexf import write_gexf
from arcomem_modules.urls import domain_of

if TYPE_CHECKING:
    from rdflib import URIRef

_DETAILS = "Describe each edge in RDF too, with its weight and anchor text."


class _Graph(HDFSProcess):
    """An edge's weight is its number of links, and its label their commonest anchor text."""

    needs_output = True
    reducers = 1

    def node_of(self, url: str) -> str:
        raise NotImplementedError

    def iri_of(self, node: str) -> "URIRef":
        raise NotImplementedError

    def mapper(self, path: str, line: str) -> Iterator[Pair]:
        url, links = parse_links(line)
        if source := self.node_of(url):
            ends = [(self.node_of(target), text) for target, text in links]
            yield source, [end for end in ends if end[0] not in (source, "")]

    def reducer(self, key: str, values: Iterator[list[list[str]]]) -> Iterator[Pair]:
        anchors: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for links in values:
            for target, text in links:
                anchors[target][text] += 1
        edges = [
            (key, target, texts.total(), min(texts, key=lambda t: (not t, -texts[t], t)))
            for target, texts in sorted(anchors.items())
        ]
        source = self.iri_of(key)
        for edge in edges:
            self._describe(source, *edge)
        self.increment_counter("edges", len(edges))
        yield key, edges

    def write(self, pairs: Iterator[Pair], part: Path) -> None:
        write_gexf((edge for _, edges in pairs for edge in edges), part.with_name("graph.gexf"))

    def _describe(self, iri: "URIRef", source: str, target: str, weight: int, label: str) -> None:
        add, target_iri = self.triple_store.add, self.iri_of(target)
        add(iri, ARCOMEM.linksTo, target_iri)
        if self.config["edge.details"]:
            edge = mint("link", source, target)
            add(edge, ARCOMEM.source, iri)
            add(edge, ARCOMEM.target, target_iri)
            add(edge, ARCOMEM.weight, weight)
            if label:
                add(edge, SCHEMA.text, label)


class PageGraph(_Graph):
    """Writes the graph of links between pages to the knowledge base and to `graph.gexf`.

    It reads ExtractLinks's output, and holds each distinct URL in memory.
    """

    options = {"edge.details": Option(bool, False, _DETAILS)}

    def node_of(self, url: str) -> str:
        return url

    def iri_of(self, node: str) -> "URIRef":
        return page_iri(node)


class DomainGraph(_Graph):
    """Writes the graph of links between domains to the knowledge base and to `graph.gexf`.

    It reads ExtractLinks's output, and holds each distinct domain in memory.
    """

    options = {"edge.details": Option(bool, True, _DETAILS)}

    def node_of(self, url: str) -> str:
        return domain_of(url)

    def iri_of(self, node: str) -> "URIRef":
        iri = mint("domain", node)
        self.triple_store.add(iri, RDF.type, SCHEMA.WebSite)
        self.triple_store.add(iri, SCHEMA.name, node)
        return iri
