"""The files in which tokens wait to be inverted. They last only as long as their job's folder.

A file holds its tokens' numbers, then a pickle of all else, then the offset of that pickle. So the
numbers are written as they come and mapped when they are read, and are never all in memory twice.
"""

import mmap
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from arcomem import storage
from arcomem.common.errors import DamagedError
from arcomem.index.analysis import Analyzer
from arcomem.index.document import DocumentBatch
from arcomem.index.layout import check_name
from arcomem.index.tokens import Backlog, Tokens
from arcomem.markup.texts import Texts
from arcomem.storage.manifest import checksum

_OFFSET_BYTES = 8


class Description(NamedTuple):
    """What a segment needs of a batch of documents, beside its tokens."""

    docnos: Texts
    urls: Texts
    scores: Mapping[str, Sequence[float | None]]
    analyzer: Analyzer


class TokenFileWriter:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.backlog = Backlog()  # of tokens without their numbers
        self._descriptions: list[Description] = []

    def add(self, batch: DocumentBatch) -> None:
        with self.path.open("ab") as file:
            file.write(batch.tokens.numbers.data)
        self.backlog.add(replace(batch.tokens, numbers=np.empty(0, np.int32)))
        docnos, urls = map(Texts.of_strings, [batch.identifiers, batch.column("url")])
        scores = {check_name(name): values for name, values in batch.scores.items()}
        self._descriptions.append(Description(docnos, urls, scores, batch.analyzer))

    def finish(self) -> str:
        """Returns the file's checksum."""
        packed = {id(part.vocabulary): part.vocabulary for part in self.backlog.parts}
        packed = {key: pa.array(vocabulary, pa.string()) for key, vocabulary in packed.items()}
        parts = [replace(t, vocabulary=packed[id(t.vocabulary)]) for t in self.backlog.parts]
        with self.path.open("ab") as file:
            offset = file.tell()
            pickle.dump([*zip(parts, self._descriptions, strict=True)], file, protocol=5)
            file.write(offset.to_bytes(_OFFSET_BYTES))
        return checksum(self.path)


@contextmanager
def intact(location: storage.Location, expected: str) -> Iterator[BufferedReader]:
    """Opens a file that an earlier stage wrote, if it has that checksum."""
    with storage.fetched(location) as path, path.open("rb") as file:
        if checksum(path) != expected:
            storage.remove(location)  # so that its maker runs again
            raise DamagedError(f"{location} was damaged. Run the job again to remake it.")
        yield file


def read_token_file(
    location: storage.Location, expected: str
) -> Iterator[tuple[Tokens, Description]]:
    with intact(location, expected) as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    offset = int.from_bytes(content[-_OFFSET_BYTES:])
    numbers = np.frombuffer(content[:offset], np.int32)
    for tokens, description in pickle.loads(content[offset:]):
        own, numbers = np.split(numbers, tokens.starts[-1:])
        yield replace(tokens, numbers=own), description
