"""Throwaway stores on the test cluster, and triples to fill them with."""

from contextlib import contextmanager
from urllib.request import Request, urlopen
from uuid import uuid4

from arcomem.storage.hbase import HBase
from arcomem.triples import TripleStoreConnector
from arcomem.triples.settings import H2RDF, SesameRemote
from arcomem.triples.vocabulary import Namespace

THRIFT = "127.0.0.1:9090"
RDF4J = "http://127.0.0.1:8090/rdf4j-server"
EX = Namespace("http://example.org/")
REPOSITORY = """
@prefix rep: <http://www.openrdf.org/config/repository#> .
@prefix sr: <http://www.openrdf.org/config/repository/sail#> .
@prefix sail: <http://www.openrdf.org/config/sail#> .
[] a rep:Repository ; rep:repositoryID "%s" ; rep:repositoryImpl [
    rep:repositoryType "openrdf:SailRepository" ;
    sr:sailImpl [ sail:sailType "openrdf:%s" ] ] .
"""


@contextmanager
def rdf4j_repository(sail="MemoryStore"):
    name = f"test-{uuid4().hex}"
    url = f"{RDF4J}/repositories/{name}"
    headers = {"Content-Type": "text/turtle"}
    urlopen(Request(url, (REPOSITORY % (name, sail)).encode(), headers, method="PUT")).close()
    try:
        yield SesameRemote(url)
    finally:
        urlopen(Request(url, method="DELETE")).close()


@contextmanager
def h2rdf_table():
    settings = H2RDF(THRIFT, "tester", f"test-{uuid4().hex}")
    try:
        yield settings
    finally:
        HBase(THRIFT).drop(settings.table)


def write_triples(folder, triples):
    path = folder / f"{uuid4().hex}.nt"
    connector = TripleStoreConnector(path, None, "scope")
    for triple in triples:
        connector.add(*triple)
    connector.close()
    return str(path)


def numbered(numbers):
    return [(EX[f"n{number}"], EX.value, number) for number in numbers]


def values(reader):
    """The objects of all the triples, with any repeats."""
    return sorted(row.o.toPython() for row in reader.query("SELECT ?o { ?s ?p ?o }"))
