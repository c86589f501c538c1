import io
import math
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pyoxigraph as ox
import pytest
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.compare import isomorphic

from arcomem.common.errors import ArcomemError
from arcomem.triples import TripleStoreConnector
from arcomem.triples.iris import valid_iri
from arcomem.triples.vocabulary import RDF, capture_id, capture_iri, mint, page_iri
from tests.triples.stores import EX, numbered


@pytest.fixture
def connector(tmp_path):
    connector = TripleStoreConnector(tmp_path / "task.nt", None, "scope")
    yield connector
    connector.close()


@pytest.fixture
def lines(connector, tmp_path):
    def read():
        connector.close()
        return (tmp_path / "task.nt").read_text("utf-8").splitlines()

    return read


def test_rollback_drops_one_record_however_large(connector, lines):
    for record, numbers in enumerate([[1], range(100, 20_000), [2]]):
        connector.mark(str(record))
        for triple in numbered(numbers):
            connector.add(*triple)
        if record == 1:
            connector.rollback()
    assert connector.count == 2
    assert [line.split()[0] for line in lines()] == [EX.n1.n3(), EX.n2.n3()]


def test_blank_nodes_depend_on_process_and_record_but_not_on_splits(tmp_path):
    def nodes(scope, *records):
        connector = TripleStoreConnector(tmp_path / "task.nt", None, scope)
        for record in records:
            connector.mark(record)
            node = BNode()
            connector.add(node, EX.same, node)
            connector.add(BNode(), EX.same, node)
            connector.add_document(io.StringIO("_:a <urn:p> [] ."), "turtle")
        connector.close()
        return [term for term in (tmp_path / "task.nt").read_text().split() if ":node:" in term]

    together = nodes("p", "r1", "r2")
    assert together == nodes("p", "r1") + nodes("p", "r2")
    assert len(set(together)) == 8
    assert not set(together) & set(nodes("q", "r1", "r2"))


@pytest.mark.parametrize("format", ["turtle", "xml", "nt", "json-ld", "n3", "text/turtle"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_document_in_any_format_gives_its_triples(connector, lines, format, mark):
    graph = Graph()
    for value in Literal("été\n", lang="fr"), Literal(3), EX.o:
        graph.add((EX.s, EX.p, value))
    connector.add_document(io.BytesIO(mark + graph.serialize(format=format).encode()), format)
    assert isomorphic(Graph().parse(data="\n".join(lines()), format="nt"), graph)


def rdf_xml(declarations, value):
    return (
        f'{declarations}<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}">'
        f'<rdf:Description rdf:about="{EX}s"><p>{value}</p></rdf:Description></rdf:RDF>'
    )


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1", None])
def test_rdf_xml_may_have_any_encoding_and_entities(connector, lines, encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding or "iso-8859-1"}"?>'
    text = rdf_xml(declaration + '<!DOCTYPE r [<!ENTITY e "été">]>', "&e;")
    connector.add_document(
        io.BytesIO(text.encode(encoding)) if encoding else io.StringIO(text), "xml"
    )
    assert lines() == [f'<{EX}s> <{EX}p> "été" .']


def test_a_broken_or_explosive_document_adds_nothing(connector, lines):
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(25))
    for text, format in [
        ("<a:s> <a:p> 1 . <a:s> <a:p>", "ttl"),
        (rdf_xml(f'<!DOCTYPE r [<!ENTITY e0 "ha">{doubling}]>', "&e25;"), "xml"),
    ]:
        with pytest.raises(SyntaxError):
            connector.add_document(io.StringIO(text), format)
    assert lines() == []


def test_a_documents_relative_iris_need_a_base(connector, lines):
    with pytest.raises((ValueError, SyntaxError)):
        connector.add_document(io.StringIO("<a> <b> <c> ."), "ttl")
    connector.add_document(io.StringIO("<a> <b> <c> ."), "ttl", base="http://x.org/")
    assert lines() == ["<http://x.org/a> <http://x.org/b> <http://x.org/c> ."]


@pytest.mark.parametrize(
    "triple, message",
    [
        (("http://a.org/", EX.p, 1), "subject must be"),
        ((EX.s, BNode(), 1), "predicate must be"),
        ((EX.s, EX.p, None), "object must be"),
        ((EX.s, EX.p, [1]), "object must be"),
        ((EX.s, EX.p, b"\xff"), "object must be"),
        ((URIRef("relative"), EX.p, 1), "not an absolute IRI"),
        ((EX.s, EX.p, "x" * 2**23), "A triple may take"),
    ],
)
def test_what_is_no_triple_is_refused_at_once(connector, lines, triple, message):
    with pytest.raises((TypeError, ValueError), match=message):
        connector.add(*triple)
    assert lines() == []


def test_a_plain_value_is_stored_as_its_literal_is(connector, lines):
    chance = random.Random(1)
    values = [-0.0, 5.0, math.inf, -math.inf, math.nan, "é", -7, 0]
    for _ in range(200):
        values.append(chance.uniform(-1, 1) * 10.0 ** chance.randint(-300, 300))
        zone = chance.choice([None, UTC, timezone(timedelta(minutes=-210))])
        seconds = round(chance.uniform(0, 2e9), chance.randrange(4))
        values.append(datetime.fromtimestamp(seconds, zone))
    for value in values:
        connector.add(EX.s, EX.p, value)
        connector.add(EX.s, EX.p, Literal(value))
    assert lines()[::2] == lines()[1::2]


def test_numpy_scalars_are_numbers(connector, lines):
    numpy = pytest.importorskip("numpy")
    for value in numpy.int32(3), numpy.float32(0.5), numpy.float64(0.25), numpy.bool_(True):
        connector.add(EX.s, EX.p, value)
    assert [line.split('"')[1] for line in lines()] == ["3", "0.5", "0.25", "true"]


def test_half_a_surrogate_pair_is_replaced(connector, lines):
    connector.add(EX.s, EX.p, "a\ud800b")
    assert lines()[0].endswith('"a?b" .')


def test_a_query_without_a_store_says_what_to_do(connector):
    with pytest.raises(ArcomemError, match="dependencies"):
        connector.query("ASK {}")


@pytest.mark.parametrize(
    "url, iri",
    [
        ("http://a.org/é?q=%20", "http://a.org/é?q=%20"),
        ("http://a.org/a b|{c}", "http://a.org/a%20b%7C%7Bc%7D"),
        ("http://a.org/é b", "http://a.org/é%20b"),
        ("http://a.org/100%?%41", "http://a.org/100%25?%41"),
        ("http://[::1]:80/a[1]#x#y", "http://[::1]:80/a%5B1%5D#x%23y"),
        ("http://a.org:x/", "http://a.org%3Ax/"),
    ],
)
def test_only_what_an_iri_forbids_is_escaped(url, iri):
    assert valid_iri(url) == iri


def test_any_text_gives_a_valid_and_stable_iri():
    chance = random.Random(3)
    pieces = [*"a1:/?#[]@% <>\\^`{|}\"'\n\0é\ue000\ufffe\ud800😀", "//", "%41", "::1"]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randrange(8)))
        iri = page_iri(chance.choice(["http://", "dns:", ""]) + text)
        ox.NamedNode(iri)
        assert page_iri(iri) == iri
        ox.NamedNode(mint("thing", text, "x"))


def test_a_captures_iri_gives_back_its_id():
    assert capture_id(capture_iri("2012/a b:é%41")) == "2012/a b:é%41"
    assert capture_id("http://a.org/") is None


def test_a_run_without_triples_loads_no_rdflib_and_writes_nothing(tmp_path):
    script = """
import sys
from arcomem.storage.workspace import Workspace
from arcomem.triples import TripleStoreConnector, open_store, settings, vocabulary
with open_store(settings.Embedded(), Workspace.find("work")) as store:
    store.check()
    TripleStoreConnector("task.nt", store.reader("scratch"), "scope").close()
    store.replace("urn:owner", ["task.nt"])
assert "rdflib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["task.nt"]
