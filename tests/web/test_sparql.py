import socket

import pytest
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, TURTLE, XML, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed

COUNT = 'SELECT (COUNT(*) AS ?n) { ?capture dcterms:format "text/plain" }'
EVERYTHING = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"


@pytest.fixture
def ask(client):
    def ask(query, format=JSON, method=GET):
        wrapper = SPARQLWrapper(str(client.base_url.join("/sparql")), returnFormat=format)
        wrapper.setQuery(query)
        wrapper.setMethod(GET if method == GET else POST)
        if method == POSTDIRECTLY:
            wrapper.setRequestMethod(method)
        return wrapper.queryAndConvert()

    return ask


@pytest.mark.parametrize("method", [GET, POST, POSTDIRECTLY])
def test_sparqlwrapper_selects(ask, method):
    assert ask(COUNT, JSON, method)["results"]["bindings"][0]["n"]["value"] == "1"


@pytest.mark.filterwarnings("error::RuntimeWarning")  # as for a reply of an unexpected type
def test_sparqlwrapper_in_other_formats(ask):
    assert ask(COUNT, XML).getElementsByTagName("literal")[0].firstChild.data == "1"
    assert ask(COUNT, CSV).split() == [b"n", b"1"]
    assert ask("ASK { ?s a arcomem:Capture }")["boolean"] is True
    construct = 'CONSTRUCT WHERE { ?capture dcterms:format "text/plain" }'
    assert len(ask(construct, XML)) == 1
    assert b'"text/plain"' in ask(construct, TURTLE)
    with pytest.raises(QueryBadFormed, match="line 1"):
        ask("SELECT nothing")


def test_nothing_can_be_changed_or_fetched(client, ask):
    before = ask(EVERYTHING)
    with socket.create_server(("127.0.0.1", 0)) as other:
        url = f"http://127.0.0.1:{other.getsockname()[1]}/"
        service = f"SERVICE <{url}> {{ ?capture ?p ?o }}"
        for text in "DELETE WHERE { ?s ?p ?o }", f"LOAD <{url}>", f"SELECT * {{ {service} }}":
            assert client.get("/sparql", params={"query": text}).status_code == 400
            assert client.post("/sparql", data={"update": text}).status_code == 403
            as_update = {"content-type": "application/sparql-update"}
            assert client.post("/sparql", content=text, headers=as_update).status_code == 403
        assert client.get("/api/search", params={"q": "sea", "where": service}).status_code == 400
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert ask(EVERYTHING) == before


def test_an_endless_query_is_stopped_and_the_server_goes_on(serve, workspace):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
    with serve("--workspace", workspace, "--sparql-seconds", 2) as client:
        reply = client.get("/sparql", params={"query": endless})
        assert (reply.status_code, reply.text) == (503, "The query was stopped after 2 seconds.")
        assert client.get("/sparql", params={"query": "ASK {}"}).json()["boolean"] is True


def test_without_an_index_only_the_knowledge_base_is_served(serve, tmp_path):
    with serve("--workspace", tmp_path) as client:
        assert "Query the knowledge base" in client.get("/", follow_redirects=True).text
        assert "arcomem serve INDEX" in client.get("/search?q=a").text
