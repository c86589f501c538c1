"""The step that reads priors and anchor text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from arcomem import storage
from arcomem.index.layout import check_name
from arcomem.index.steps.types import TokenFile
from arcomem.storage.manifest import checksum
from arcomem.tupleflow import InputPath, Parameter, StandardStep

if TYPE_CHECKING:
    from arcomem.index.annotations import Annotation


class Annotator(StandardStep):
    """Gives each planned segment the priors and anchor text that files hold for its documents.

    Each <prior> file has a <prior-name>. A <pairs> folder is the output of a module.
    """

    input_type = output_type = TokenFile
    input_order = output_order = "+number"
    self_contained = True
    prior = InputPath(many=True)
    prior_name = Parameter(check_name, many=True)
    anchors = InputPath(many=True)
    pairs = InputPath(many=True)

    def check(self) -> None:
        if len(self.prior) != len(self.prior_name):
            raise ValueError("each <prior> needs one <prior-name>.")

    def setup(self) -> None:
        self._segments: dict[int, list[TokenFile]] = defaultdict(list)

    def process(self, file: TokenFile) -> None:
        self._segments[file.number].append(file)

    def close(self) -> Iterator[TokenFile]:
        if not self._segments:
            return
        from arcomem.index.dealing import deal
        from arcomem.index.token_files import read_token_file

        paths = [self.context.folder / f"annotations-{number}" for number in self._segments]
        described = (
            (each for f in files for _, each in read_token_file(f.location, f.checksum))
            for files in self._segments.values()
        )
        deal(self._annotations(), described, paths)
        for path, files in zip(paths, self._segments.values(), strict=True):
            path.touch()
            location, digest = storage.join(self.context.location, path.name), checksum(path)
            for file in files:
                yield file._replace(annotations=location, annotations_checksum=digest)

    def _annotations(self) -> Iterator["Annotation"]:
        from arcomem.index import annotations

        return chain(
            *map(annotations.read_module_output, self.pairs),
            *map(annotations.read_priors, self.prior_name, self.prior),
            *map(annotations.read_anchors, self.anchors),
        )
