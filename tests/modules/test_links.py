import io
import json
import random

import networkx as nx
import pytest
from arcomem_modules.links.anchors import AnchorText
from arcomem_modules.links.extraction import ExtractLinks
from arcomem_modules.links.graphs import DomainGraph, PageGraph
from arcomem_modules.links.pagerank import PageRank
from networkx.algorithms.link_analysis.pagerank_alg import _pagerank_python
from rdflib import URIRef

from arcomem import ArcomemError, Resource
from arcomem.testing import run_module
from arcomem.triples.vocabulary import ARCOMEM, SCHEMA, mint

A, NEWS, WWW = "http://a.example/", "http://news.bbc.co.uk/", "http://www.bbc.co.uk/"
LINKS = [
    (A, [[NEWS, "News"], [NEWS, 'B&B <"C">\x01'], [WWW, "News"], [f"{A}2", ""]]),
    (f"{A}2", [[NEWS, "News"], ["http://192.0.2.1:81/", "Box"]]),
    (NEWS, [[WWW, "Home"]]),
]


def lines(pairs):
    return [f"{json.dumps(source)}\t{json.dumps(links)}" for source, links in pairs]


def edges(result):
    graph = nx.read_gexf(io.BytesIO(result.files["graph.gexf"]), relabel=True)
    return {(a, b): (edge["weight"], edge.get("label")) for a, b, edge in graph.edges(data=True)}


def ranked(pairs, folder, **config):
    (folder / "part-00000").write_text("".join(f"{line}\n" for line in lines(pairs)))
    return run_module(PageRank, config=config, dependencies={"links": folder})


def test_links_and_redirects_are_listed_once_under_the_url_that_links_use():
    markup = "<a href=x#1>X</a><a href=/x#2>X</a><a href=#top>Top</a><a href=mailto:a@b>Mail</a>"
    resources = [
        Resource.of("http://A.example:80", markup, "text/html"),
        Resource.of(f"{A}old", "", status=301, headers={"Location": "new"}),
        Resource.of(f"{A}lost", markup, "text/html", status=404),
    ]
    assert run_module(ExtractLinks, resources).pairs == [
        (A, [[f"{A}x", "X"]]),
        (f"{A}old", [[f"{A}new", ""]]),
    ]


def test_the_page_graph_is_written_as_gexf_and_rdf():
    result = run_module(PageGraph, lines(LINKS))
    found = edges(result)
    assert set(found) == {(source, target) for source, links in LINKS for target, _ in links}
    assert found[A, NEWS] == (2, 'B&B <"C"> ')
    assert {(str(a), str(b)) for a, b in result.triples[: ARCOMEM.linksTo]} == set(found)


def test_the_domain_graph_joins_subdomains_and_weighs_its_edges():
    result = run_module(DomainGraph, lines(LINKS))
    assert edges(result) == {
        ("a.example", "bbc.co.uk"): (4, "News"),
        ("a.example", "192.0.2.1"): (1, "Box"),
    }
    edge = result.triples.value(None, ARCOMEM.target, mint("domain", "bbc.co.uk"))
    assert result.triples.value(edge, ARCOMEM.weight).value == 4
    assert result.triples.value(edge, SCHEMA.text).value == "News"


def test_the_commonest_anchor_texts_are_kept():
    result = run_module(AnchorText, lines(LINKS), {"max.texts": 1})
    assert dict(result.pairs)[NEWS] == {"anchor": "News"}
    assert dict(result.pairs)[WWW] == {"anchor": "Home"}  # a tie goes by the alphabet
    assert result.triples.value(URIRef(NEWS), ARCOMEM.anchorText).value == "News"


@pytest.mark.parametrize("module", [AnchorText, PageGraph, DomainGraph])
def test_the_order_of_the_links_makes_no_difference(module):
    backwards = [(source, links[::-1]) for source, links in LINKS[::-1]]
    first, second = (run_module(module, lines(pairs)) for pairs in (LINKS, backwards))
    assert (first.files, set(first.triples)) == (second.files, set(second.triples))


@pytest.mark.parametrize("line", ["plain text", '"a"\t3', '"a"\t[1, 2]'])
def test_another_input_is_refused(line):
    with pytest.raises(ArcomemError, match="reads what ExtractLinks writes"):
        run_module(AnchorText, [line])


@pytest.mark.parametrize(("seed", "damping"), [(0, 0.85), (1, 0.85), (2, 0.5), (3, 0.99), (4, 0)])
def test_pagerank_equals_that_of_networkx(tmp_path, seed, damping):
    """There are dead ends, loops, repeated links and pages that were captured twice."""
    rng = random.Random(seed)
    urls = [f"{A}{number}" for number in range(300)]
    pairs = [
        (source, [[target, ""] for target in rng.choices(urls, k=rng.randrange(8))])
        for source in rng.choices(urls, k=250)
    ]
    graph = nx.DiGraph((a, b) for a, links in pairs for b, _ in links if a != b)
    graph.add_nodes_from(source for source, _ in pairs)
    expected = _pagerank_python(graph, damping, max_iter=9999, tol=1e-14)  # needs no SciPy
    result = ranked(pairs, tmp_path, damping=damping)
    ranks = {url: value["pagerank"] for url, value in result.pairs}
    assert len(ranks) == len(result.pairs)
    assert ranks == pytest.approx(expected, abs=1e-9)
    stored = {str(page): rank.value for page, rank in result.triples[: ARCOMEM.pageRank]}
    assert stored == {source: ranks[source] for source, _ in pairs}
    assert dict(ranked(pairs[::-1], tmp_path, damping=damping).pairs) == dict(result.pairs)


def test_pagerank_of_no_pages_is_empty(tmp_path):
    assert ranked([], tmp_path).pairs == []
