"""The triples of each line of `arcomem list --json`, for both contenders.

Usage: describe_captures.py LISTING QUERY. Adds them to rdflib's memory store and runs the query.
Prints the time at which the store was full, the number of triples, and the answer's rows.
"""

import json
import sys
import time
from datetime import datetime
from urllib.parse import quote, urlsplit

from rdflib import RDF, Graph, Literal, Namespace, URIRef

EX = Namespace("http://example.org/")
CAPTURE, PAGE, OF, SITE, DATE = EX.Capture, EX.Page, EX.of, EX.site, EX.date
PLAIN = {name: EX[name] for name in ("url", "status", "size", "detected_mimetype", "digest")}


def triples(line):
    fields = json.loads(line)
    capture = EX[f"capture/{quote(fields['id'])}"]
    page = URIRef(quote(fields["url"], ":/?=&"))
    yield capture, RDF.type, CAPTURE
    yield capture, OF, page
    yield capture, DATE, Literal(datetime.fromisoformat(fields["date"]))
    for name, predicate in PLAIN.items():
        yield capture, predicate, Literal(fields[name])
    yield page, RDF.type, PAGE
    yield page, SITE, Literal(urlsplit(fields["url"]).netloc)


def main(listing, query):
    graph = Graph()
    with open(listing, encoding="utf-8") as lines:
        for line in lines:
            for triple in triples(line):
                graph.add(triple)
    print(time.monotonic(), len(graph))
    for row in graph.query(query):
        print(*row, sep=",")


if __name__ == "__main__":
    main(*sys.argv[1:])
