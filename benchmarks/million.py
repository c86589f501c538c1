"""`python -m benchmarks.million DATA OUT` makes a folder with over a million short documents.

They are real passages, cut from the pages of DATA's crawl and from its text collections. No two
have the same text. The queries are runs of adjacent words, so that phrases have matches too.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from arcomem.archive import read_resources

PASSAGE_WORDS, QUERIES = 16, 1000


def texts(data: Path) -> Iterator[str]:
    for resource in read_resources(data / "crawl"):
        if resource.detected_mimetype == "text/html":
            yield resource.text
    for collection in sorted(data.glob("*.trectext")):
        yield from re.findall(r"<TEXT>(.*?)</TEXT>", collection.read_text("utf-8"), re.DOTALL)


def passages(text: str) -> Iterator[str]:
    """Whole lines, gathered until there are enough words. Long lines are cut at sentences."""
    words: list[str] = []
    for piece in re.split(r"\n|\. ", re.sub(r"[<>&]", " ", text)):
        words += piece.split()
        if len(words) >= PASSAGE_WORDS:
            yield " ".join(words)
            words = []
    if words:
        yield " ".join(words)


def queries(documents: list[str]) -> list[str]:
    chance, found = random.Random(1), {}
    while len(found) < QUERIES:
        text = chance.choice(documents).lower()
        if runs := re.findall(r"\b[a-z]{3,}(?: [a-z]{3,}){1,4}\b", text):
            found[chance.choice(runs)] = None
    return list(found)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.million", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    documents = list(dict.fromkeys(p for text in texts(arguments.data) for p in passages(text)))
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "million.trectext").open("w", encoding="utf-8") as file:
        for number, text in enumerate(documents):
            file.write(f"<DOC>\n<DOCNO>p{number}</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n")
    lines = (f"{number}\t{query}\n" for number, query in enumerate(queries(documents), 1))
    (arguments.out / "million.queries.tsv").write_text("".join(lines))
    print(f"{len(documents):,} documents in {arguments.out}")


if __name__ == "__main__":
    main()
