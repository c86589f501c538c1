"""Each operator's time for each posting, against a phrase's.

The words are the commonest of the collection's queries, paired by frequency, so that a phrase
reads both its lists and skips nothing. Their postings alone are counted, not fields or priors.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from arcomem import open_index
from arcomem.index.postings.writer import write_prior
from arcomem.index.reader import IndexReader
from arcomem.retrieval.language.simple import STOP_WORDS
from benchmarks.harness import ARCOMEM, Row, measure, race, timed
from benchmarks.queries import collections, read_queries

PAIRS = 20
WORDS, COUNTS = "#positions:{a}() #positions:{b}()", "#counts:{a}() #counts:{b}()"
FIRST, SECOND = "#feature:dirichlet( #counts:{a}() )", "#feature:dirichlet( #counts:{b}() )"
PHRASE = f"#ordered:width=1( {WORDS} )"


def scored(scorer: str) -> str:
    return f"#combine( #feature:{scorer}( #counts:{{a}}() ) #feature:{scorer}( #counts:{{b}}() ) )"


QUERIES = {
    "#ordered:width=5": f"#ordered:width=5( {WORDS} )",
    "#unordered:width=8": f"#unordered:width=8( {WORDS} )",
    "#synonym": f"#synonym( {WORDS} )",
    "#ordered of #synonym": f"#ordered:width=1( #positions:{{a}}() #synonym( {WORDS} ) )",
    "#inside, #extents": "#combine( #inside( #positions:{a}() #extents:title() ) #counts:{b}() )",
    "#band": f"#band( {COUNTS} )",
    "#combine, dirichlet": scored("dirichlet"),
    "#combine, bm25": scored("bm25"),
    "#combine, linear": scored("linear"),
    "#feature:field": f"#combine( #feature:bm25:field=title( #positions:{{a}}() ) {SECOND} )",
    "#binned": "#combine( #binned:{a}() #binned:{b}() )",
    "#scale": f"#combine( #scale:weight=-0.5( {FIRST} ) {SECOND} )",
    "#scores": f"#combine( #scores:random() {FIRST} {SECOND} )",
    "#wsum": f"#wsum:0=2( {FIRST} {SECOND} )",
    "#or": f"#or( {FIRST} {SECOND} )",
    "#not": f"#combine( {FIRST} #not( {SECOND} ) )",
    "#max": f"#max( {FIRST} {SECOND} )",
    "#filreq": f"#filreq( #counts:{{a}}() {SECOND} )",
    "#filrej": f"#filrej( #counts:{{a}}() {SECOND} )",
}


def run(data: Path, scratch: Path) -> Iterator[Row]:
    for name, source in collections(data):
        measure([ARCOMEM, "index", source, "-o", scratch / name, "--binned"], cwd=scratch)
        for segment in IndexReader(scratch / name).segments:
            write_prior(segment.folder, "random", -np.random.default_rng(1).random(segment.count))
        yield from rows(name, scratch / name, read_queries(data / f"{name}.queries.tsv"))


def rows(name: str, path: Path, queries: list[list[str]]) -> Iterator[Row]:
    index = open_index(path)
    words = sorted({word for query in queries for word in query} - STOP_WORDS)
    words = list({index.analyzer.terms(word)[0]: word for word in words}.values())
    df = {word: len(index.matches(word)) for word in words}
    common = sorted(words, key=df.get, reverse=True)[: 2 * PAIRS]
    pairs = list(zip(common[::2], common[1::2], strict=False))

    def contender(template: str) -> partial:
        trees = [index.compile(template.format(a=a, b=b), mode="explicit") for a, b in pairs]
        index.search(trees[0])
        return partial(timed, lambda: [index.search(tree) for tree in trees])

    def nanoseconds(template: str, seconds: float) -> float:
        postings = sum(template.count("{a}") * df[a] + df[b] for a, b in pairs)
        return seconds * 1e9 / postings

    has_titles = any("title" in s.postings.fields for s in IndexReader(path).segments)
    templates = {name: each for name, each in QUERIES.items() if has_titles or "title" not in each}
    times = race({each: contender(each) for each in [PHRASE, *templates.values()]}, rounds=5)
    phrase = nanoseconds(PHRASE, times[PHRASE].cpu)
    for title, template in templates.items():
        ours = nanoseconds(template, times[template].cpu)
        yield Row(f"`{title}`, a posting ({name})", ours, "a phrase", phrase, "ns", 0.1)
