"""PageRank (Brin and Page, 1998), by power iteration over arrays."""

from array import array
from collections.abc import Iterator, Mapping
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_intdigest

from arcomem import ArcomemError, LocalProcess, Option, storage
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, page_iri
from arcomem_modules.links.extraction import parse_links

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TOLERANCE = 1e-10  # on the sum of all the changes in one iteration


class PageRank(LocalProcess):
    """Ranks every URL in the link graph. Index stores the ranks as `#scores:pagerank()`.

    It reads ExtractLinks's output, and needs up to 100 bytes of memory for each link.
    """

    needs_output = True
    options = {"damping": Option(float, 0.85, "The chance of following a link, up to 0.99.")}

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        if not 0 <= config["damping"] <= 0.99:
            raise ArcomemError(f"option 'damping' must be from 0 to 0.99, not {config['damping']}.")

    def run(self) -> Iterator[Pair]:
        import numpy as np

        # URLs might not fit in memory: their hashes stand for them until the second reading.
        hashes, lengths = array("Q"), array("q")
        for urls in self._pages():
            hashes.extend(map(xxh3_64_intdigest, map(str.encode, urls)))
            lengths.append(len(urls))
        self.increment_counter("records", len(lengths))
        _, firsts, nodes = np.unique(hashes, return_index=True, return_inverse=True)
        sources = nodes[np.cumsum(lengths) - np.asarray(lengths)]
        ranks = _ranks(np.repeat(sources, lengths), nodes, len(firsts), self.config["damping"])
        is_first = np.zeros(len(nodes), bool)
        is_first[firsts] = True
        nodes = nodes[is_first]
        distinct = compress(chain.from_iterable(self._pages()), is_first.data)
        columns = distinct, ranks[nodes].data, np.isin(nodes, sources).data
        for url, rank, is_captured in zip(*columns, strict=True):
            if is_captured:
                self.triple_store.add(page_iri(url), ARCOMEM.pageRank, rank)
            yield url, {"pagerank": rank}

    def _pages(self) -> Iterator[list[str]]:
        """For each capture, its URL and then the others that it links to, once each."""
        if not self.dependencies:
            raise ArcomemError("PageRank needs ExtractLinks's process among its <dependencies>.")
        for output in self.dependencies.values():
            for file in storage.walk(output):
                if file.location.rpartition("/")[2].startswith("part"):
                    with storage.open_read(file.location) as part:
                        for source, links in (parse_links(line.decode()) for line in part):
                            yield list(dict.fromkeys([source, *(target for target, _ in links)]))


def _ranks(sources: "NDArray", targets: "NDArray", count: int, damping: float) -> "NDArray":
    """Repeated links count once, and loops not at all. A dead end leads to all pages alike."""
    import numpy as np

    if not count:
        return np.zeros(0)
    edges = np.sort((sources * count + targets)[sources != targets])
    sources, targets = np.divmod(edges[np.diff(edges, prepend=-1) > 0], count)
    shares = damping / np.maximum(np.bincount(sources, minlength=count), 1)
    ranks, change = np.full(count, 1 / count), 1.0
    while change > _TOLERANCE:
        followed = np.bincount(targets, (ranks * shares)[sources], count)
        ranks, previous = followed + (1 - followed.sum()) / count, ranks
        change = np.abs(ranks - previous).sum()
    return ranks
