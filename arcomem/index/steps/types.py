"""The tuple types of the text steps and of the index job."""

from typing import NamedTuple

from arcomem.tupleflow import Int32, tuple_type


@tuple_type("+number")
class DocumentSplit(NamedTuple):
    """Shares of the input that have one number are read by one instance, in order."""

    number: int
    share: bytes  # pickled

    def __repr__(self) -> str:
        return f"split {self.number}"


@tuple_type("+identifier", "+url")
class DocumentIdentifier(NamedTuple):
    identifier: str
    url: str
    length: Int32


@tuple_type("+document", "+document +word +position", "+word +document +position")
class DocumentWordPosition(NamedTuple):
    document: str
    word: str
    position: Int32


@tuple_type("+document", "+field +document +begin")
class DocumentIdentifierExtent(NamedTuple):
    document: str
    field: str
    begin: Int32
    end: Int32


@tuple_type("+number")
class TokenFile(NamedTuple):
    """The terms of consecutive documents, not yet inverted."""

    number: int  # the instance that wrote it, and after planning its segment
    location: str
    checksum: str
    cost: int  # of inverting it, in positions
    annotations: str = ""  # the file of its segment's priors and anchor text, if any
    annotations_checksum: str = ""


@tuple_type()
class IndexPart(NamedTuple):
    """Files of one name are joined, by number, as `parts/NAME` of the index.

    The stock steps' parts, `documents` and `segments`, are folders.
    """

    name: str
    location: str
    number: int = 0
