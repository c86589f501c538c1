"""Captures with equal bodies."""

from collections.abc import Iterator

from arcomem import Resource, StandardProcess
from arcomem.process import Pair
from arcomem.triples.vocabulary import ARCOMEM, capture_iri
from arcomem_modules.selection import is_successful


class ExactDuplicates(StandardProcess):
    """Ties each capture to the earliest one with the same body, from the catalogue alone.

    A pair is the id of a duplicate and that of its original.
    """

    needs_output = True

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        if is_successful(resource.status) and resource.size and resource.digest:
            yield resource.digest, (resource.date, resource.id)

    def reducer(self, key: str, values: Iterator[list[str]]) -> Iterator[Pair]:
        original, *duplicates = (id for _, id in sorted(values))
        for id in duplicates:
            self.triple_store.add(capture_iri(id), ARCOMEM.duplicateOf, capture_iri(original))
            yield id, original
