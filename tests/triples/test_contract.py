"""What all four stores must do alike."""

import itertools
import pickle
import random
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import pyoxigraph as ox
import pytest
from rdflib import BNode, Literal, URIRef

from arcomem.common.errors import DamagedError
from arcomem.triples import TripleStoreConnector, open_store
from arcomem.triples.embedded import index
from arcomem.triples.queries import QueryError
from arcomem.triples.settings import Embedded, SesameMemory
from arcomem.triples.vocabulary import RDF, SCHEMA, XSD, page_iri
from tests.triples.stores import EX, numbered, values

A, B = "urn:test:a", "urn:test:b%20c#d"
REMOTE = [pytest.param(name, marks=pytest.mark.cluster) for name in ("sesame", "h2rdf")]


@pytest.fixture(params=["embedded", "memory", *REMOTE])
def store(request, workspace, tmp_path):
    local = {"embedded": Embedded(), "memory": SesameMemory(str(tmp_path / "out.ttl"))}
    settings = local.get(request.param) or request.getfixturevalue(request.param)
    with open_store(settings, workspace) as store:
        store.check()
        yield store


def rows(store, sparql):
    return [tuple(term and term.value for term in row) for row in store.evaluate(sparql)]


def test_a_new_store_is_empty(store):
    assert values(store) == []
    assert not store.query("ASK { ?s ?p ?o }")
    assert store.describe(EX.s) == []


def test_literals_come_back_in_one_form(store, written):
    def typed(text, name):
        return Literal(text, datatype=XSD[name], normalize=False)

    def spelt(text, name):
        return f'"{text}"^^<{XSD}{name}>'

    cases = [
        ("", '""'),
        (
            ' a\n"b"\t\\ \r\0 é 😀 \u2028\x85 .',
            '" a\\n\\"b\\"\\t\\\\ \\r\\u0000 é 😀 \u2028\x85 ."',
        ),
        ("\\u0041", '"\\\\u0041"'),
        (Literal("colour", lang="en-GB"), '"colour"@en-gb'),
        (typed("text", "string"), '"text"'),
        (typed("+007", "int"), spelt("7", "integer")),
        (0, spelt("0", "integer")),
        (-(10**30), spelt(-(10**30), "integer")),
        (True, spelt("true", "boolean")),
        (typed("0", "boolean"), spelt("false", "boolean")),
        (0.1 + 0.2, spelt("0.30000000000000004", "double")),
        (float("inf"), spelt("INF", "double")),
        (typed("1.50", "float"), spelt("1.5", "float")),
        (Decimal("1.50"), spelt("1.5", "decimal")),
        (date(2012, 2, 29), spelt("2012-02-29", "date")),
        (datetime(2012, 2, 29, 1, 2, 3, tzinfo=UTC), spelt("2012-02-29T01:02:03Z", "dateTime")),
        (typed("2012-02-29T24:00:00Z", "dateTime"), spelt("2012-03-01T00:00:00Z", "dateTime")),
        (typed("PT90M", "duration"), spelt("PT1H30M", "duration")),
        (typed("many", "integer"), spelt("many", "integer")),
        (Literal("x y", datatype=EX.type), '"x y"^^<http://example.org/type>'),
    ]
    store.replace(A, written(*((EX.s, EX[f"p{n:02}"], case[0]) for n, case in enumerate(cases))))
    triples = store.describe(EX.s)
    assert [str(triple.object) for triple in triples] == [expected for _, expected in cases]
    assert set(store.evaluate("CONSTRUCT WHERE { ?s ?p ?o }")) == set(triples)
    assert list(store.owners(triples).values()) == [[A]] * len(cases)


def test_a_long_literal_is_kept_whole(store, written):
    text = "é word " * 500_000
    store.replace(A, written((EX.s, EX.p, text)))
    assert values(store) == [text]


def test_awkward_urls_are_found_again(store, written):
    urls = ["http://a.org/a b|c", "http://a.org/%zz?x[1]={2}#a#b", "http://é.fr/ü", "http://a:b/"]
    store.replace(A, written(*((URIRef(url), EX.url, url) for url in urls)))
    for url in urls:
        assert rows(store, f"SELECT ?url {{ <{page_iri(url)}> ?p ?url }}") == [(url,)]
        assert [triple.object.value for triple in store.describe(url)] == [url]


def test_a_blank_node_joins_across_files(store, written):
    node = BNode("named")
    store.replace(A, written((EX.s, EX.has, node)) + written((node, SCHEMA.name, "inner")))
    assert rows(store, f"SELECT ?name {{ ?s <{EX.has}> [ schema:name ?name ] }}") == [("inner",)]


def test_a_triple_of_two_owners_counts_once_and_outlives_either(store, written):
    store.replace(A, written(*numbered([1, 2, 2])))
    store.replace(B, written(*numbered([2, 3])))
    assert rows(store, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [("3",)]
    shared = store.describe(EX.n2)
    absent = ox.Triple(ox.NamedNode(EX.s), ox.NamedNode(EX.p), ox.Literal("never written"))
    assert store.owners([*shared, absent]) == {shared[0]: [A, B], absent: []}

    store.replace(A, written(*numbered([4])))
    assert values(store) == [2, 3, 4]
    assert store.owners(shared) == {shared[0]: [B]}
    store.replace(B, [])
    assert values(store) == [4]


def test_replacements_agree_with_a_dictionary_of_sets(store, written, monkeypatch):
    monkeypatch.setattr(index, "REMOVAL_COST", 1)  # so that small stores are patched too
    chance, model = random.Random(1), {}
    tasks = [chance.sample(range(20), chance.randrange(6)) for _ in range(6)]
    for _ in range(20):
        owner = f"urn:test:{chance.randrange(3)}"
        model[owner] = chance.sample(tasks, chance.randrange(3))
        store.replace(owner, [file for task in model[owner] for file in written(*numbered(task))])
        assert values(store) == sorted({n for own in model.values() for task in own for n in task})


def test_a_failed_replacement_changes_nothing(store, written, tmp_path):
    store.replace(A, written(*numbered([1])))
    cut = tmp_path / "cut.nt"
    cut.write_text("<urn:a> <urn:b> <urn:")
    with pytest.raises(DamagedError, match="cut short"):
        store.replace(A, [*written(*numbered([2])), str(cut)])
    assert values(store) == [1]
    store.replace(A, written(*numbered([3])))
    assert values(store) == [3]


def test_every_pattern_of_bound_terms_matches_as_a_scan_does(store, written):
    chance, nodes = random.Random(2), [EX[name] for name in "abcd"]
    triples = {tuple(chance.choices(nodes, k=3)) for _ in range(30)}
    store.replace(A, written(*triples))
    for pattern in itertools.product([None, *nodes[:2]], repeat=3):
        text = " ".join(term.n3() if term else f"?v{n}" for n, term in enumerate(pattern))
        found = store.query(f"CONSTRUCT {{ {text} }} WHERE {{ {text} }}")
        assert set(found) == {
            triple
            for triple in triples
            if all(bound in (None, term) for bound, term in zip(pattern, triple, strict=True))
        }


def test_joins_grouping_options_and_paths(store, written):
    sizes = {EX[f"page{n}"]: n for n in range(1200)}
    store.replace(A, written(*((page, EX.site, f"site{n % 7}") for page, n in sizes.items())))
    store.replace(
        B,
        written(
            *((page, EX.size, n) for page, n in sizes.items() if n % 2),
            *((EX[f"page{n}"], EX.next, EX[f"page{n + 1}"]) for n in range(3)),
        ),
    )
    totals = Counter()
    for n in range(101, 1200, 2):
        totals[f"site{n % 7}"] += n
    ex = f"PREFIX : <{EX}> PREFIX rdf: <{RDF}> "
    assert rows(
        store,
        ex + "SELECT ?site (SUM(?n) AS ?total) { ?page :site ?site ; :size ?n FILTER(?n > 100) } "
        "GROUP BY ?site ORDER BY DESC(?total) LIMIT 3",
    ) == [(site, str(total)) for site, total in totals.most_common(3)]
    assert rows(
        store, ex + "SELECT ?n { :page0 :next+ ?page OPTIONAL { ?page :size ?n } } ORDER BY ?page"
    ) == [("1",), (None,), ("3",)]
    assert rows(store, ex + "SELECT ?n { :page0 :size ?n }") == []
    assert rows(store, ex + "SELECT * { :page1 :size 1 }") == [()]
    assert len(list(store.evaluate(ex + "DESCRIBE :page9"))) == 2


@pytest.mark.parametrize(
    "sparql, columns",
    [
        ("SELECT * { ?s ?p ?o }", "s p o"),
        ("select distinct*{ ?z ?y $x FILTER(?unbound) BIND(2 * 3 AS ?a) }", "z y x a"),
        ("# SELECT * ?a\nPREFIX n: <urn:*?a> SELECT * { ?b n:p '?a'; n:q ?a }", "b a"),
        ("SELECT * { ?z ?y [] { SELECT ?b { ?b ?hidden ?z } } }", "z y b"),
        ("SELECT ?o ?s { { SELECT * { ?s ?p ?o } } }", "o s"),
    ],
)
def test_a_star_gives_the_columns_in_the_order_they_were_written(store, sparql, columns):
    assert [str(variable) for variable in store.query(sparql).vars] == columns.split()


def test_a_task_queries_what_was_committed(store, written, tmp_path):
    store.replace(A, written(*numbered([1, 2])))
    reader = pickle.loads(pickle.dumps(store.reader(str(tmp_path / "scratch"))))
    connector = TripleStoreConnector(tmp_path / "task.nt", reader, B)
    connector.add(*numbered([3])[0])
    assert values(connector) == [1, 2]
    connector.close()


@pytest.mark.parametrize("sparql", ["CLEAR ALL", "SELECT * { ?s ?p }"])
def test_only_valid_queries_run(store, written, sparql):
    store.replace(A, written(*numbered([1])))
    with pytest.raises(QueryError):
        store.query(sparql)
    assert values(store) == [1]
