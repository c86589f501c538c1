"""Prints a TREC run of BM25's best 1000 documents in a tantivy index of one segment.

Usage: tantivy_run.py INDEX DOCNOS TOPICS. A list of docnos is much quicker than stored fields.
"""

import sys
from pathlib import Path

import tantivy

index = tantivy.Index.open(sys.argv[1])
searcher = index.searcher()
docnos = Path(sys.argv[2]).read_text().splitlines()
for line in Path(sys.argv[3]).read_text().splitlines():
    topic, text = line.split("\t")
    hits = searcher.search(index.parse_query(text, ["text"]), 1000, count=False).hits
    lines = [
        f"{topic} Q0 {docnos[address.doc]} {rank} {score:.8f} tantivy\n"
        for rank, (score, address) in enumerate(hits, 1)
    ]
    sys.stdout.write("".join(lines))
