"""The guard on queries, the bounded endpoint, and `arcomem sparql`."""

import json
import multiprocessing
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from arcomem.triples import open_store
from arcomem.triples.endpoint import Endpoint, QueryTimeout
from arcomem.triples.queries import QueryError
from arcomem.triples.settings import Embedded
from arcomem.triples.vocabulary import SCHEMA
from tests.triples.stores import EX, numbered

NAMES = "SELECT ?s ?name { ?s schema:name ?name }"
COUNT = "SELECT (COUNT(*) AS ?n) { %s }"


@pytest.fixture
def store(workspace, written):
    with open_store(Embedded(), workspace) as store:
        store.replace("urn:a", written((EX.s, SCHEMA.name, "=é\x1b[2J"), *numbered(range(999))))
        yield store


@pytest.mark.parametrize(
    "sparql",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ask { service silent <URL> { ?s ?p ?o } }",
        "ASK { ?s ?p 1SERVICE<URL>{ ?s ?p ?o } }",
        "PREFIX : <URL> ASK { SERVICE: { ?s ?p ?o } }",
        "ASK { FILTER(1<'a>')SERVICE <URL> { ?s ?p 'b' } }",
        "ASK { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "ASK { # \\u000A SERVICE <URL> { ?s ?p ?o }\n}",
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "LOAD <URL>",
        "INSERT DATA { <URL> <URL> <URL> }",
    ],
)
def test_no_query_writes_or_reaches_out(store, sparql):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(QueryError):
            store.query(sparql.replace("URL", f"http://127.0.0.1:{server.getsockname()[1]}/"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_refused_keywords_are_fine_as_names_and_text(store):
    assert store.query(
        """PREFIX service: <urn:from:> # LOAD
        ASK { BIND("SERVICE <x> {" AS ?service) FILTER(service:graph != <urn:service>) }"""
    )


@pytest.mark.parametrize(
    "sparql, message",
    [
        ("SELECT *\n{ ?s ?p }", "line 2, column"),
        ("SELECT * { ?s foaf:name ?o }", "foaf:name': Prefix not found.$"),
        ("SELECT ?s { ?s ?p ?o } GROUP BY ?p", "': The SELECT contains a variable that is unbound"),
        ("\n", "is empty"),
        ("ASK { FILTER(<urn:function>(1)) }", "urn:function"),
        ("ASK { ?s ?p '\ud800' }", "not valid SPARQL"),
        ("DELETE WHERE { ?s ?p ?o }", "DELETE is not allowed"),
        ("SELECT * { GRAPH ?g { ?s ?p ?o } }", "one graph"),
        ("ASK " + "{" * 10_000 + "}" * 10_000, "nest"),
        ("ASK { FILTER(1" + " +1" * 100_000 + ") }", "operators"),
        ("ASK { FILTER(" + "!" * 100_000 + "true) }", "operators"),
        ("ASK {}" + " " * 1_000_000, "characters"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_bad_query_is_explained(store, sparql, message):
    with pytest.raises(QueryError, match=message):
        store.query(sparql)


def test_a_long_list_of_values_is_no_bad_query(store):
    numbers = " ".join(map(str, range(-20_000, 10)))
    assert len(store.query(f"SELECT * {{ VALUES ?o {{ {numbers} }} ?s ?p ?o }}")) == 10


def test_the_endpoint_answers_in_the_format_asked_for(store, workspace):
    with Endpoint(Embedded(), workspace) as endpoint:
        reply = endpoint.answer(NAMES, "text/html, */*;q=0.8")
        assert reply.media_type == "application/sparql-results+json"
        assert json.loads(reply.body)["results"]["bindings"][0]["s"]["value"] == str(EX.s)
        reply = endpoint.answer(NAMES, "application/json;q=0.5, text/csv")
        assert reply.body.decode() == f"s,name\r\n{EX.s},'=é\x1b[2J\r\n"
        assert b"<boolean>true" in endpoint.answer("ASK {}", "application/sparql-results+xml").body
        assert endpoint.answer(f"DESCRIBE <{EX.s}>").media_type == "text/turtle"
        with pytest.raises(QueryError, match="LOAD is not allowed"):
            endpoint.answer("LOAD <urn:a>")


def test_the_endpoint_follows_the_store_from_many_threads(store, workspace):
    def count(_):
        return endpoint.answer(COUNT % "?s ?p ?o", "text/csv").body.split()[1]

    before = set(multiprocessing.active_children())
    with Endpoint(Embedded(), workspace) as endpoint, ThreadPoolExecutor(6) as threads:
        assert set(threads.map(count, range(30))) == {b"1000"}
        store.replace("urn:a", [])
        assert set(threads.map(count, range(30))) == {b"0"}
    assert set(multiprocessing.active_children()) <= before


def test_the_endpoint_stops_an_endless_query_and_goes_on(store, workspace):
    with Endpoint(Embedded(), workspace, seconds=3, workers=1) as endpoint:
        with pytest.raises(QueryTimeout, match="after 3 seconds"):
            endpoint.answer(COUNT % "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l")
        assert json.loads(endpoint.answer("ASK {}").body)["boolean"]


def test_the_endpoint_refuses_a_huge_answer(store, workspace):
    with Endpoint(Embedded(), workspace, 300) as endpoint, pytest.raises(QueryError, match="LIMIT"):
        endpoint.answer(f"SELECT * {{ ?s ?p ?o BIND('{'x' * 100_000}' AS ?text) }}")


def test_the_command_prints_each_format(store, cli):
    assert cli("sparql", NAMES).stdout == f"s                     name\n{EX.s}  =é [2J\n"
    assert cli("sparql", COUNT % "?s ?p ?o", "--format", "csv").stdout == "n\n1000\n"
    assert json.loads(cli("sparql", "ASK {}", "--format", "json").stdout)["boolean"]
    assert "schema:name" in cli("sparql", f"DESCRIBE <{EX.s}>", "--format", "turtle").stdout
    assert "CONSTRUCT" in cli("sparql", NAMES, "--format", "turtle", status=2).stderr


def test_the_command_traces_triples_to_their_owners(store, written, cli):
    store.replace("urn:b", written(*numbered([7])))
    traced = cli("sparql", f"DESCRIBE <{EX.n7}>", "--trace", "--format", "json").stdout
    assert [(row["object"], row["owner"]) for row in json.loads(traced)] == [
        ("7", "urn:a"),
        ("7", "urn:b"),
    ]


def test_the_command_reads_a_query_file_as_windows_saves_it(store, cli, tmp_path):
    (tmp_path / "q.rq").write_bytes("# é\r\nASK { ?s ?p 7 }\r\n".encode("utf-16"))
    assert cli("sparql", "q.rq").stdout == "answer\ntrue\n"
    assert "r.rq: No such file" in cli("sparql", "r.rq", status=1).stderr


def test_the_command_takes_its_store_from_a_configuration(cli, tmp_path):
    (tmp_path / "out.nt").write_text('<urn:s> <https://schema.org/name> "kept" .\n')
    (tmp_path / "run.xml").write_text(
        """<offlineConfiguration>
          <tripleStore><sesameMemory>
            <destination>FILE</destination><filename>out.nt</filename>
          </sesameMemory></tripleStore>
          <processes><localProcess><id>a</id><class>gone.Module</class></localProcess></processes>
        </offlineConfiguration>"""
    )
    assert "kept" in cli("sparql", NAMES, "-c", "run.xml").stdout
    assert "no run has left triples" in cli("sparql", NAMES).stderr
