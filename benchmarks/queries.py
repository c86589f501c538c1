"""Queries against Lucene, tantivy and bm25s: one thread each, parsing included.

The peers index the text that arcomem extracted. All get the same words, without stop words outside
phrases. Tokenizers, idf and the precision of lengths differ, so the results can't be identical: a
row fails unless its first ten documents mostly agree with the peer's.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from arcomem import open_index
from arcomem.retrieval.language.simple import STOP_WORDS
from benchmarks.harness import ARCOMEM, Measure, Row, measure, race
from benchmarks.peers.lucene import build_lucene
from benchmarks.peers.searchers import Bm25s, Lucene, Tantivy

QUERIES = 1000  # A shorter file is repeated up to this many, which no contender caches.


class Work(NamedTuple):
    title: str
    kind: str
    k: int
    options: dict[str, str]
    peers: tuple[type, ...]
    agreement: float = 0.75  # the least share of the first ten that a peer must have found too


BM25, DIRICHLET = {"scorer": "bm25"}, {"scorer": "dirichlet"}
# Lucene's Dirichlet gives nothing for an absent word, and nothing below 0 for a present one.
WORKS = [
    Work("BM25", "bm25", 10, BM25, (Lucene, Tantivy)),
    Work("BM25", "bm25", 1000, BM25, (Lucene, Tantivy)),
    Work("Binned BM25", "bm25", 10, {}, (Bm25s,)),
    Work("Binned BM25", "bm25", 1000, {}, (Bm25s,)),
    Work("Phrases", "phrase", 10, BM25, (Lucene, Tantivy)),
    Work("Dirichlet", "dirichlet", 10, DIRICHLET, (Lucene,), 0.4),
    Work("Dirichlet", "dirichlet", 1000, DIRICHLET, (Lucene,), 0.4),
    Work("#sdm", "sdm", 10, DIRICHLET | {"model": "sdm"}, (Lucene,), 0.4),
]


def run(data: Path, scratch: Path) -> Iterator[Row]:
    java = build_lucene(scratch)
    for name, source in collections(data):
        folder = scratch / name
        folder.mkdir()
        measure([ARCOMEM, "index", source, "-o", folder / "arcomem", "--binned"], cwd=folder)
        texts = export(folder)
        queries = read_queries(data / f"{name}.queries.tsv")
        with closing(Lucene(java, folder / "text", folder / "lucene")) as lucene:
            peers = [lucene, Tantivy(folder / "text", folder / "tantivy"), Bm25s(texts)]
            for work in WORKS:
                yield from api_rows(folder, work, queries, peers)
        yield batch_command_row(folder, queries, peers[:2])
        yield search_command_row(folder, queries[0])


def collections(data: Path) -> Iterator[tuple[str, Path]]:
    for source in [*data.glob("crawl"), *sorted(data.glob("*.trectext"))]:
        if (data / f"{source.stem}.queries.tsv").exists():
            yield source.stem, source


def read_queries(path: Path) -> list[list[str]]:
    """Each query's words, if it has any but stop words."""
    lines = path.read_text().lower().splitlines()
    queries = [re.findall(r"[^\W_]+", line.partition("\t")[2]) for line in lines]
    queries = [words for words in queries if not STOP_WORDS.issuperset(words)]
    return (queries * QUERIES)[:QUERIES]


def export(folder: Path) -> list[str]:
    """Writes the index's docnos, and its text as a TREC file. Returns that text."""
    documents = open_index(folder / "arcomem").collection
    docnos = documents.column("docno")
    texts = [text.replace("<", " ") for text in documents.column("text")]
    (folder / "docnos").write_text("".join(f"{docno}\n" for docno in docnos))
    with (folder / "text").open("w") as file:
        for number, text in enumerate(texts):
            file.write(f"<DOC>\n<DOCNO>{number}</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n")
    return texts


def written(words: list[str], kind: str) -> str:
    if kind == "phrase":
        return f'"{" ".join(words[:5])}"'
    return " ".join(word for word in words if word not in STOP_WORDS)


def api_rows(folder: Path, work: Work, queries: list[list[str]], peers: list) -> Iterator[Row]:
    index, texts = open_index(folder / "arcomem"), [written(q, work.kind) for q in queries]
    numbered, k, options = dict(enumerate(texts)), work.k, work.options

    def ours(search: Callable[[], list]) -> tuple[float, list[list[int]]]:
        start = time.process_time()
        found = search()
        return time.process_time() - start, [hits.numbers[:10].tolist() for hits in found]

    calls = {
        "search": lambda: [index.search(text, k, **options) for text in texts],
        "batch_search": lambda: index.batch_search(numbered, k, **options).values(),
    }
    if Bm25s in work.peers:
        del calls["search"]
    rivals = {
        p.name: partial(p.search, texts, work.kind, k) for p in peers if type(p) in work.peers
    }
    contenders = {name: partial(ours, call) for name, call in calls.items()} | rivals

    tops = {name: contender()[1] for name, contender in contenders.items()}
    if tops.get("search", tops["batch_search"]) != tops["batch_search"]:
        raise RuntimeError(f"{work.title}: a batch and single searches disagree")
    for rival in rivals:
        check_agreement(f"{work.title}, {rival}", tops["batch_search"], tops[rival], work.agreement)
    for call in calls:  # apart, or one of ours would warm the caches for the other
        times = race(
            {name: partial(warmed, contenders[name]) for name in (call, *rivals)}, rounds=5
        )
        micros = {name: times[name].cpu * 1e6 / len(texts) for name in times}
        fastest = min(rivals, key=micros.get)
        title = f"{work.title}, top {k}, `{call}` ({folder.name})"
        yield Row(title, micros[call], fastest, micros[fastest], "µs", 2)


def warmed(contender: Callable[[], tuple[float, list]]) -> Measure:
    """Times a second pass, as the contender before has filled the processor's caches."""
    contender()
    return Measure(0, contender()[0], 0)


def check_agreement(what: str, ours: list[list], theirs: list[list], least: float) -> None:
    pairs = zip(map(set, ours), map(set, theirs), strict=True)
    share = mean(len(a & b) / max(len(a), len(b)) if a or b else 1 for a, b in pairs)
    print(f"{what}: {share:.0%} of the first ten agree", file=sys.stderr)
    if share < least:
        raise RuntimeError(f"{what}: the results disagree")


def batch_command_row(folder: Path, queries: list[list[str]], peers: list) -> Row:
    topics = folder / "topics.tsv"
    topics.write_text("".join(f"{n}\t{written(q, 'bm25')}\n" for n, q in enumerate(queries)))
    commands = {peer.name: [*peer.run_command, folder / "docnos", topics] for peer in peers}
    commands["ours"] = [ARCOMEM, "batch-search", folder / "arcomem", topics, "--scorer", "bm25"]
    times = race({name: partial(measure, command) for name, command in commands.items()})
    ours = times.pop("ours")
    for name, theirs in times.items():
        tops = [first_ten(measured.output, len(queries)) for measured in (ours, theirs)]
        check_agreement(f"batch-search, {name}", *tops, WORKS[0].agreement)
    fastest = min(times, key=lambda name: times[name].wall)
    title = f"BM25, top 1000, `arcomem batch-search`, whole command ({folder.name})"
    return Row(title, ours.wall, fastest, times[fastest].wall, "s", 2, ours.peak)


def first_ten(trec_run: str, topics: int) -> list[list[str]]:
    tops: list[list[str]] = [[] for _ in range(topics)]
    for topic, docno in re.findall(r"^(\d+) Q0 (\S+) (?:\d|10) ", trec_run, re.MULTILINE):
        tops[int(topic)].append(docno)
    return tops


def search_command_row(folder: Path, words: list[str]) -> Row:
    commands = {
        "ours": [ARCOMEM, "search", folder / "arcomem", " ".join(words)],
        "numba": [sys.executable, "-c", "import numba"],
    }
    times = race({name: partial(measure, command) for name, command in commands.items()}, rounds=5)
    title, ours = f"One `arcomem search` ({folder.name})", times["ours"]
    return Row(title, ours.wall, "importing numba", times["numba"].wall, "s", 0.5, ours.peak)
