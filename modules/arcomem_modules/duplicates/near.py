"""Documents with nearly the same words."""

from collections.abc import Iterator, Mapping
from typing import Any

from arcomem import ArcomemError, Option, Resource, StandardProcess
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, capture_iri
from arcomem_modules.selection import is_document


class NearDuplicates(StandardProcess):
    """Ties each document to the earlier one that is most like it, if any is alike enough.

    Similarity is the share of runs of words that two texts have in common, estimated by MinHash.
    The one reducer needs 1.5 kB of memory for each distinct text.
    """

    needs_output = True
    reducers = 1
    options = {
        "threshold": Option(float, 0.8, "The least similarity, from 0.1 to 1."),
        "shingle": Option(int, 5, "The number of words in a run, up to 20."),
    }

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        for key, least, most in [("threshold", 0.1, 1), ("shingle", 1, 20)]:
            if not least <= config[key] <= most:
                raise ArcomemError(f"option '{key}' must be from {least} to {most}.")

    def setup(self) -> None:
        self._earliest: dict[bytes, str] = {}  # the first capture with each signature

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        from arcomem_modules.duplicates.minhash import signature

        if is_document(resource):
            if signed := signature(resource.text, self.config["shingle"]):
                yield (resource.date, resource.id), signed.hex()
            else:
                self.increment_counter("texts too short to compare")

    def reducer(self, key: list[str], values: Iterator[str]) -> Iterator[Pair]:
        _, id = key  # keys come sorted, and so by date
        original = self._earliest.setdefault(bytes.fromhex(next(values)), id)
        if original != id:
            yield self._tie(id, original, 1.0)

    def teardown(self) -> Iterator[Pair]:
        from arcomem_modules.duplicates.minhash import nearest_earlier

        if ids := list(self._earliest.values()):  # which only the reducer has
            found = nearest_earlier(b"".join(self._earliest), self.config["threshold"])
            for later, earlier, similarity in found:
                yield self._tie(ids[later], ids[earlier], similarity)

    def _tie(self, id: str, original: str, similarity: float) -> Pair:
        self.triple_store.add(capture_iri(id), ARCOMEM.nearDuplicateOf, capture_iri(original))
        self.triple_store.add(capture_iri(id), ARCOMEM.similarity, similarity)
        return id, {"original": original, "similarity": similarity}
