"""The shares of the input: each is small, can be pickled, and reads its own documents."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote

from arcomem.archive import Account, Capture, Resource, UnreadableBody
from arcomem.archive.limits import TEXT_LIMIT
from arcomem.archive.reading import open_account, scan
from arcomem.archive.survey import Input, Piece
from arcomem.common.errors import ArcomemError
from arcomem.index.document import DocumentBatch
from arcomem.index.layout import UNLINKED
from arcomem.index.parsers import pages
from arcomem.index.parsers.blocks import FileRange, as_utf8
from arcomem.index.parsers.jsonl import is_jsonl, read_jsonl
from arcomem.index.parsers.pages import HTML, PDF, TEXT, Page
from arcomem.index.parsers.trec import document_tag, read_trec
from arcomem.storage import FileInfo, Location

if TYPE_CHECKING:
    from arcomem.archive.catalogue import Part
    from arcomem.tables import Split

OPENING_BYTES = 2**16  # of a file, by which its format is told

_XML = re.compile(r"(?:text|application)/(?:.*\+)?xml")
_PROSE = re.compile(r"text/(?!css|javascript).*")


class Share(ABC):
    """Equal pickles mean equal documents, so a share holds its file's size and time."""

    size: int  # roughly, once inflated
    strict = False  # whether to fail with UNLINKED, rather than to leave a revisit out

    @abstractmethod
    def read(self, counters: Counter[str]) -> Iterator[Page | DocumentBatch]: ...

    def pieces(self) -> list[Piece]:
        """Those of archives that it would read."""
        return []


@dataclass
class TableShare(Share):
    split: "Split"
    wanted: Callable[[Capture], bool] | None
    size: int

    def read(self, counters: Counter[str]) -> Iterator[Page]:
        return pages.pages_of(self.split.resources(self._is_wanted), counters)

    def _is_wanted(self, capture: Capture) -> bool:
        return pages.is_indexable(capture) and (not self.wanted or self.wanted(capture))


@dataclass
class ArchiveShare(Share):
    file: FileInfo
    piece: Piece

    def __post_init__(self) -> None:
        self.size = (self.piece.end - self.piece.start) * (
            4 if self.piece.volume.compression else 1
        )

    def read(self, counters: Counter[str]) -> Iterator[Page]:
        account = Account(self.file.location)
        resources = (found.resource() for found in scan(self.piece, account))
        yield from pages.pages_of(filter(self._is_wanted, resources), counters)
        _report_faults(account, counters)

    def pieces(self) -> list[Piece]:
        return [self.piece]

    def _is_wanted(self, capture: Capture) -> bool:
        if capture.record_type != "revisit":
            return pages.is_indexable(capture)
        if self.strict:
            raise ArcomemError(UNLINKED)
        return True  # to be counted


@dataclass
class CatalogueShare(Share):
    """A piece of an archive, read by way of its catalogue."""

    folder: Location
    parts: Sequence["Part"]
    account: Account

    def read(self, counters: Counter[str]) -> Iterator[Page]:
        for part in self.parts:
            yield from pages.pages_of(part.resources(self.folder, pages.is_indexable), counters)
        _report_faults(self.account, counters)


@dataclass
class FileShare(Share):
    """A file of any format, or a range of a collection."""

    file: FileInfo
    name: str  # the docno, if the file is a single document
    named: bool  # by the user, so that it is a fault if it can't be indexed
    start: int = 0
    end: int | None = None

    def __post_init__(self) -> None:
        self.size = (self.end or self.file.size) - self.start

    def read(self, counters: Counter[str]) -> Iterator[Page | DocumentBatch]:
        file = FileRange(self.file.location, self.start, self.end)
        if pieces := self.pieces():
            if self.strict:  # as nothing will look for repeated records
                raise ArcomemError(UNLINKED)
            for piece in pieces:
                yield from ArchiveShare(self.file, piece).read(counters)
            return
        opening = file.read(OPENING_BYTES)
        if tag := document_tag(opening):
            yield from read_trec(file, tag)
        elif is_jsonl(self.name, opening):
            yield from read_jsonl(file)
        else:
            yield from self._single_document(file, opening, counters)

    def pieces(self) -> list[Piece]:
        return [] if self.end else [each.piece for each in archive_shares(self.file, False)]

    def _single_document(
        self, file: FileRange, opening: bytes, counters: Counter[str]
    ) -> Iterator[Page]:
        import mimetypes

        guessed = mimetypes.guess_type(self.name)[0] or ""
        kind = Resource.of("", opening, guessed).detected_mimetype
        try:
            if kind in (HTML, PDF) or _PROSE.fullmatch(kind) or _XML.fullmatch(kind):
                yield self._page(file.read(TEXT_LIMIT + 1), kind)
            elif self.named:
                raise UnreadableBody(f"it is {kind}, rather than an archive, a page or text")
            else:
                counters["other files"] += 1
        except UnreadableBody as error:
            if self.named:
                raise ArcomemError(f"{self.file.location} can't be indexed: {error}.") from None
            pages.pass_over(self.file.location, error, counters)

    def _page(self, content: bytes, kind: str) -> Page:
        if len(content) > TEXT_LIMIT:
            raise UnreadableBody(f"it is larger than {TEXT_LIMIT >> 20} MiB")
        is_xml, kind = _XML.fullmatch(kind), kind if kind in (HTML, PDF) else TEXT
        resource = Resource.of("", content, kind)
        markup = as_utf8(content) if is_xml else pages.markup_of(resource)
        # A space would split the docno in a TREC run.
        docno = re.sub(r"[\s\ud800-\udfff]", _escaped, self.name)
        return Page(docno, markup, kind == HTML, mimetype=kind, digest=resource.digest)


def archive_shares(file: FileInfo, expected: bool, piece_bytes: int = 2**62) -> list[ArchiveShare]:
    """Nothing if the file is no archive, unless it was expected to be."""
    account, pieces = open_account(Input(file, expected), piece_bytes)
    if account.state == "failed":
        raise ArcomemError(str(account))
    return [ArchiveShare(file, piece) for piece in pieces]


def _report_faults(account: Account, counters: Counter[str]) -> None:
    if account.faults:
        print(account)
        counters["faults in archives"] += account.faults.total()


def _escaped(character: re.Match[str]) -> str:
    return quote(character[0], errors="surrogateescape")
