"""The two remote stores when their servers are absent, refuse, or go away for a moment."""

import pickle
import re
import socket
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.storage import hbase
from arcomem.storage.hbase import Address, HBase, HBaseError
from arcomem.triples import open_store
from arcomem.triples.h2rdf import layout
from arcomem.triples.sesame import client
from arcomem.triples.sesame import store as sesame_store
from arcomem.triples.settings import H2RDF, SesameRemote
from tests.projects import process
from tests.triples.stores import THRIFT, numbered, values


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(hbase, "PAUSES", (0,) * 20)
    monkeypatch.setattr(client, "PAUSES", (0,) * 5)


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@contextmanager
def replying(*replies):
    """A web server that gives each (status, type, body) in turn, and keeps the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, media_type, body = replies[len(requests)]
            requests.append(self.headers)
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            if status == 301:
                self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield SesameRemote(f"http://127.0.0.1:{server.server_port}/repositories/r"), requests
        finally:
            server.shutdown()


@contextmanager
def unreliable(port, cuts):
    """A relay to a local port that loses the replies with these numbers, and hangs up."""
    replies = []

    def relay(source, target, is_reply):
        with suppress(OSError):
            while data := source.recv(2**20):
                if is_reply:
                    replies.append(len(replies) in cuts)
                    if replies[-1]:
                        break
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def accept():
        with suppress(OSError):
            while True:
                near, far = server.accept()[0], socket.create_connection(("127.0.0.1", port))
                for arguments in (near, far, False), (far, near, True):
                    threading.Thread(target=relay, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield server.getsockname()[1]
        server.shutdown(socket.SHUT_RDWR)
    assert sum(replies) >= 2


@pytest.mark.parametrize(
    "text, address",
    [
        ("node", "hbase://node:9090"),
        ("node:9091", "hbase://node:9091"),
        ("http://test.url", "hbase://test.url:9090"),
        ("hbase://[::1]:1/", "hbase://[::1]:1"),
    ],
)
def test_hbase_addresses(text, address):
    assert str(Address.parse(text)) == address


@pytest.mark.parametrize(
    "settings", [H2RDF("node:port", "u", "t"), H2RDF("node", "u", "a b"), SesameRemote("node:80")]
)
def test_malformed_settings_are_refused(settings, workspace):
    with pytest.raises(UsageError):
        open_store(settings, workspace)


def test_an_absent_server_is_named(workspace, closed_port, written):
    address = f"127.0.0.1:{closed_port}"
    for settings in SesameRemote(f"http://{address}/r"), H2RDF(address, "user", "table"):
        store = open_store(settings, workspace)
        with pytest.raises(ArcomemError, match=address):
            store.check()
        with pytest.raises(ArcomemError, match=address):
            store.replace("urn:a", written(*numbered([1])))


def test_a_silent_server_is_given_up(workspace, monkeypatch):
    monkeypatch.setattr(hbase, "CHECK_SECONDS", 0.2)
    monkeypatch.setattr(sesame_store, "CHECK_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        for settings in SesameRemote(f"http://{address}/r"), H2RDF(address, "user", "table"):
            with pytest.raises(ArcomemError, match="not answer"):
                open_store(settings, workspace).check()


def test_credentials_come_from_the_environment_and_go_nowhere_else(workspace, monkeypatch):
    monkeypatch.setenv("ARCOMEM_SESAME_USER", "name")
    monkeypatch.setenv("ARCOMEM_SESAME_PASSWORD", "secret")
    with replying((401, "text/plain", b"no")) as (settings, requests):
        store = open_store(settings, workspace)
        with pytest.raises(ArcomemError, match="ARCOMEM_SESAME_USER") as error:
            store.check()
    assert requests[0]["Authorization"] == f"Basic {b64encode(b'name:secret').decode()}"
    assert "secret" not in str(error.value)
    assert b"secret" not in pickle.dumps(store.reader("scratch"))
    for url in "http://name:secret@node/r", "http://name:secret/2@node/r":
        assert "secret" not in SesameRemote(url).problem()


def test_a_redirect_is_not_followed_since_it_would_drop_the_upload(workspace, written):
    done, moved = (204, "text/plain", b""), (301, "text/plain", b"")
    with (
        replying(done, moved, done, done) as (settings, requests),
        pytest.raises(ArcomemError, match="redirects to /elsewhere"),
    ):
        open_store(settings, workspace).replace("urn:a", written(*numbered([1])))
    assert len(requests) == 2


def test_a_busy_server_is_asked_again_but_a_web_page_is_no_store(workspace):
    busy, true = (503, "text/plain", b""), (200, client.RESULTS_TYPE, b'{"head":{},"boolean":true}')
    with replying(busy, busy, true, (200, "text/html", b"<p>")) as (settings, _):
        store = open_store(settings, workspace)
        assert store.query("ASK {}")
        with pytest.raises(ArcomemError, match="not an RDF4J repository"):
            store.check()


def test_an_answer_that_stops_halfway_is_an_error(workspace):
    half = b'{"head":{"vars":["o"]},"results":{"bindings":[{"o":{"type":"literal","value":"1"}}'
    replies = [(200, client.RESULTS_TYPE, half)] * 6
    with replying(*replies) as (settings, _), pytest.raises(ArcomemError, match="broken"):
        values(open_store(settings, workspace))


@pytest.mark.cluster
def test_a_missing_repository_is_named(sesame, workspace):
    with pytest.raises(ArcomemError, match="no such repository"):
        open_store(SesameRemote(sesame.url + "-typo"), workspace).check()


@pytest.mark.cluster
@pytest.mark.parametrize(
    "kind, port, cuts", [("sesame", 8090, {2, 4, 9}), ("h2rdf", 9090, range(2, 10_000, 23))]
)
def test_lost_replies_lose_and_double_nothing(request, workspace, written, kind, port, cuts):
    settings = request.getfixturevalue(kind)
    with unreliable(port, cuts) as relay:
        relayed = replace(settings, url=settings.url.replace(f":{port}", f":{relay}"))
        with open_store(relayed, workspace) as store:
            for numbers in range(1500), range(1000, 2200):
                store.replace("urn:a", written(*numbered(numbers)))
                assert values(store) == list(numbers)


class Outage:
    """Holds every reply's number for as long as a file exists."""

    def __init__(self, sign):
        self.sign = sign

    def __contains__(self, reply):
        return self.sign.exists()


@pytest.mark.cluster
@pytest.mark.parametrize("kind, port", [("sesame", 8090), ("h2rdf", 9090)])
def test_a_store_that_goes_away_in_a_run_loses_nothing(
    request, project, workspace, monkeypatch, kind, port
):
    monkeypatch.setenv("ARCOMEM_SESAME_USER", "name")
    monkeypatch.setenv("ARCOMEM_SESAME_PASSWORD", "secret")
    settings, lines, sign = request.getfixturevalue(kind), Path("lines"), Path("outage").absolute()
    project.code(f"""
    class Note(HDFSProcess):
        def mapper(self, path, line):
            self.triple_store.add(URIRef("urn:s"), URIRef("urn:p"), line)
            if line == "last":
                open("{sign}", "w").close()
    """)

    def stored():
        with open_store(settings, workspace) as store:
            return sorted(str(row.o) for row in store.query("SELECT ?o { <urn:s> ?p ?o }"))

    with unreliable(port, Outage(sign)) as relay:
        fields = vars(settings) | {"url": settings.url.replace(f":{port}", f":{relay}")}
        element = {"sesame": "sesameRemote", "h2rdf": "H2RDF"}[kind]
        children = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
        top = f"<tripleStore><{element}>{children}</{element}></tripleStore>"
        project.configure(process("note", "mine.Note", "hdfs", input=lines), top=top)
        lines.write_text("old\n")
        project.run()
        lines.write_text("new\nlast\n")
        with pytest.raises(ArcomemError) as failure:
            project.run()
        assert str(failure.value).count(f"127.0.0.1:{relay}") == 1
        assert "Traceback" not in str(failure.value)
        assert stored() == ["old"]
        sign.unlink()
        project.run(resume=True)  # had it run the task again, the store would have gone again
    assert stored() == ["last", "new"]
    for path in filter(Path.is_file, project.workspace.rglob("*")):
        assert not re.search(b"secret|" + b64encode(b"name:secret"), path.read_bytes())


@pytest.mark.cluster
def test_h2rdf_shows_old_or_new_wherever_a_write_stops(h2rdf, workspace, written, monkeypatch):
    store, write = open_store(h2rdf, workspace), HBase.write
    for allowed in range(8):
        store.replace("urn:a", written(*numbered([1, 2])))
        permits = iter(range(allowed))
        with monkeypatch.context() as patch, pytest.raises(StopIteration):
            patch.setattr(HBase, "write", lambda *a, left=permits: (next(left), write(*a)))
            store.replace("urn:a", written(*numbered([2, 3])))
        assert values(store) == ([2, 3] if allowed > 4 else [1, 2])

    store.replace("urn:a", [])
    rows = dict(HBase(THRIFT).scan(h2rdf.table))
    assert {key[:1] for key in rows} == {layout.VERSION_ROW, layout.TERM, layout.OWNER}
    assert rows[layout.OWNER + layout.id_of(b"urn:a")][layout.USER] == b"tester"


@pytest.mark.cluster
def test_h2rdf_leaves_another_kind_of_table_alone(h2rdf, workspace):
    connection = HBase(THRIFT)
    with pytest.raises(HBaseError, match="refused"):
        list(connection.scan(h2rdf.table))
    connection.create(h2rdf.table, ["meta"])
    connection.write(h2rdf.table, {b"row": {b"meta:a": b"1"}})
    with pytest.raises(ArcomemError, match="name another table"):
        open_store(h2rdf, workspace).check()
