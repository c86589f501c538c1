"""What other pages call a page."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from arcomem import ArcomemError, HDFSProcess, Option
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, page_iri
from arcomem_modules.links.extraction import parse_links


class AnchorText(HDFSProcess):
    """Gathers the texts of the links to each URL. Index makes them the `anchor` field.

    It reads ExtractLinks's output. Each text is kept once, the commonest first.
    """

    needs_output = True
    options = {"max.texts": Option(int, 50, "How many different texts to keep for a URL.")}

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        if config["max.texts"] < 1:
            raise ArcomemError("option 'max.texts' must be at least 1.")

    def mapper(self, path: str, line: str) -> Iterator[Pair]:
        _, links = parse_links(line)
        return ((target, text) for target, text in links if text)

    def reducer(self, key: str, values: Iterator[str]) -> Iterator[Pair]:
        counts = Counter(values)
        texts = sorted(counts, key=lambda text: (-counts[text], text))[: self.config["max.texts"]]
        for text in texts:
            self.triple_store.add(page_iri(key), ARCOMEM.anchorText, text)
        yield key, {"anchor": "\n".join(texts)}
