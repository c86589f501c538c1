"""Lucene, tantivy and bm25s, each holding an index of one TREC file.

`search(queries, kind, k)` gives the CPU seconds taken, and each query's first ten documents by
number. No peer is made to look up docnos, or to make an object for each hit.
"""

import json
import subprocess
import sys
import time
from functools import cached_property

import bm25s
import Stemmer
import tantivy

from benchmarks.harness import PEERS, measure


class Lucene:
    name = "Lucene"
    WARMING = 2.0  # CPU seconds for each kind of query

    def __init__(self, java, trectext, folder):
        self.folder, self.run_command = folder, [*java, "Run", folder]
        self._java, self._warm = java, set()
        measure([*java, "Index", trectext, folder, "merge"])

    @cached_property
    def _process(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([*self._java, "Search", self.folder], text=True, **pipes)

    def search(self, queries, kind, k):
        file = self.folder.with_suffix(".queries")
        file.write_text("".join(f"{query}\n" for query in queries))
        request, spent = f"{file}\t{kind}\t{k}", 0.0
        while request not in self._warm and spent < self.WARMING:
            spent += self._ask(request)[0]
        self._warm.add(request)
        return self._ask(request)

    def close(self):
        self._process.communicate()

    def _ask(self, request):
        print(request, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


class Tantivy:
    name = "tantivy"

    def __init__(self, trectext, folder):
        self.folder, self.run_command = folder, [sys.executable, PEERS / "tantivy_run.py", folder]
        measure([sys.executable, PEERS / "tantivy_text.py", trectext, folder])

    def search(self, queries, kind, k):
        searcher, parse = self._searcher, self._index.parse_query
        start = time.process_time()
        found = [searcher.search(parse(query, ["text"]), k, count=False) for query in queries]
        seconds = time.process_time() - start
        return seconds, [[address.doc for _, address in result.hits[:10]] for result in found]

    @cached_property
    def _index(self):
        return tantivy.Index.open(str(self.folder))

    @cached_property
    def _searcher(self):
        searcher = self._index.searcher()
        if searcher.num_segments != 1:
            raise RuntimeError("tantivy's documents are numbered as ours only in one segment")
        return searcher


class Bm25s:
    name = "bm25s, numba"

    def __init__(self, texts):
        self._options = {
            "token_pattern": r"[^\W_]+",
            "stopwords": None,
            "stemmer": Stemmer.Stemmer("english"),
            "show_progress": False,
        }
        self._retriever = bm25s.BM25(k1=1.2, backend="numba")
        self._retriever.index(bm25s.tokenize(texts, **self._options), show_progress=False)

    def search(self, queries, kind, k):
        start = time.process_time()
        tokens = bm25s.tokenize(queries, return_ids=False, **self._options)
        documents, scores = self._retriever.retrieve(tokens, k=k, n_threads=1, show_progress=False)
        seconds = time.process_time() - start
        rows = zip(documents[:, :10], scores[:, :10], strict=True)
        return seconds, [numbers[values > 0].tolist() for numbers, values in rows]
