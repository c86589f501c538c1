"""The steps that treat archives as a table does, before they are parsed."""

import pickle
from collections.abc import Iterator
from itertools import islice

from arcomem import storage
from arcomem.index.steps.types import DocumentSplit
from arcomem.tupleflow import StandardStep


class _SplitStep(StandardStep):
    input_type = output_type = DocumentSplit
    input_order = output_order = "+number"
    self_contained = True


class ArchiveCataloguer(_SplitStep):
    """Catalogues the archives in each share, for an ArchiveLinker."""

    def process(self, split: DocumentSplit) -> Iterator[DocumentSplit]:
        from arcomem.archive.catalogue import catalogue
        from arcomem.index.parsers.shares import CatalogueShare

        catalogued = [
            CatalogueShare(self.context.location, *catalogue(piece, str(self.context.folder)))
            for piece in pickle.loads(split.share).pieces()
        ]
        yield split._replace(share=pickle.dumps((split.share, catalogued)))


class ArchiveLinker(_SplitStep):
    """Gives revisits their bodies and drops repeated records.

    A share with neither goes on as it came, so that an earlier parse of it can be reused.
    """

    def setup(self) -> None:
        self._splits: list[DocumentSplit] = []

    def process(self, split: DocumentSplit) -> None:
        self._splits.append(split)

    def close(self) -> Iterator[DocumentSplit]:
        from arcomem.archive.linking import link
        from arcomem.index.parsers.shares import ArchiveShare, CatalogueShare

        shares = [pickle.loads(split.share) for split in self._splits]
        found = [(each.folder, part) for _, some in shares for each in some for part in each.parts]
        files = {name: folder for folder, part in found for name in (part.name, part.copies)}
        for name in filter(None, files):
            with storage.fetched(storage.join(files[name], name)) as path:
                storage.link_or_copy(path, self.context.folder / name)
        linked = link([part for _, part in found], str(self.context.folder))
        if repeats := sum(part.records for _, part in found) - sum(p.records for p in linked):
            self.increment_counter("repeated records", repeats)

        remaining = iter(linked)
        for split, (original, catalogued) in zip(self._splits, shares, strict=True):
            if not catalogued:
                yield split._replace(share=original)
            for each in catalogued:
                parts = list(islice(remaining, len(each.parts)))
                is_same = parts == each.parts and not any(part.revisits for part in parts)
                if is_same and isinstance(pickle.loads(original), ArchiveShare):
                    yield split._replace(share=original)
                else:
                    share = CatalogueShare(self.context.location, parts, each.account)
                    yield split._replace(share=pickle.dumps(share))
