"""How WARC and ARC files, and the HTTP responses in them, spell their headers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from arcomem.archive.limits import HEADER_LIMIT

# A URL in a header may end as a version line does, which the look-behind rules out.
_WARC_VERSION = rb"WARC/(?<!/WARC/)\d\.\d{1,2}[ \t]{0,8}\r?\n"
_ARC_LINE = (
    rb"([a-zA-Z][\w+.-]{1,15}:.{0,16384}?) [\da-fA-F.:-]{1,45} "  # a URL may hold spaces
    rb"(\d{8,17}) (.{0,512}) (\d{1,18})\r?\n"
)

_END_OF_FIELDS = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(  # or as much of one as a cut has left
    rb"\s{0,8}HTTP/\d(?:\.\d)? +(\d{3})|(?:H|HT|HTT|HTTP/?[\d. ]*)\Z", re.IGNORECASE
)
_FOLD = re.compile(r"\r?\n[ \t]+")


class Header(NamedTuple):
    """A record's header, in WARC's terms whatever the format."""

    raw: bytes
    fields: dict[str, str]
    length: int | None


class Warc:
    start = re.compile(_WARC_VERSION + rb"(?=[\w-]{1,64}:)")
    terminator = re.compile(rb"\r\n\r\n|\n\n")  # what follows a record's block
    _header = re.compile(_WARC_VERSION + rb"(?:[^\r\n].*+\n){1,256}+\r?\n")

    @staticmethod
    def header(data: bytes, at: int) -> Header | None:
        found = Warc._header.match(data, at, at + HEADER_LIMIT)
        # A header that was cut off must not borrow the rest from the next one.
        if not found or Warc.start.search(raw := found[0], 1):
            return None
        fields = parse_fields(raw.decode("utf-8", "surrogateescape"))
        return Header(raw, fields, _length(fields)) if "warc-type" in fields else None


class Arc:
    start = re.compile(rb"(?m)^" + _ARC_LINE)
    terminator = re.compile(rb"\n")
    _line = re.compile(_ARC_LINE)

    @staticmethod
    def header(data: bytes, at: int) -> Header | None:
        if not (line := Arc._line.match(data, at)):
            return None
        url, date, mimetype, length = (
            field.decode("utf-8", "surrogateescape") for field in line.groups()
        )
        fields = {
            "warc-type": "response",
            "warc-target-uri": url,
            "warc-date": date,
            "content-type": mimetype,  # version 2 has more fields after it
        }
        return Header(line[0], fields, int(length))


Syntax = type[Warc] | type[Arc]
SYNTAXES: dict[str, Syntax] = {"WARC": Warc, "ARC": Arc}


def begins_record(data: bytes) -> bool:
    return bool(Warc.start.match(data) or Arc.start.match(data))


def parse_fields(head: str) -> dict[str, str]:
    """The fields after the first line, by lower-cased name. Repeated ones are joined."""
    if "\n " in head or "\n\t" in head:
        head = _FOLD.sub(" ", head)
    fields: dict[str, str] = {}
    for line in head.split("\n")[1:]:
        name, colon, value = line.partition(":")
        if colon:
            name, value = name.lower().rstrip(), value.strip()
            known = fields.setdefault(name, value)
            if known != value:
                fields[name] = f"{known}, {value}"
    return fields


@lru_cache(maxsize=1)
def http_fields(head: str) -> Mapping[str, str]:
    """A response's head is parsed to describe it, and at once again to read its body."""
    return parse_fields(head)


def http_head(block: bytes) -> tuple[int, int, int] | None:
    """The status, start and end of the final response's head, if the block begins with one."""
    found, at = None, 0
    while at < HEADER_LIMIT and (line := _STATUS_LINE.match(block, at)):
        end = _END_OF_FIELDS.search(block, line.end(), HEADER_LIMIT)
        found = int(line[1] or 0), at, end.end() if end else min(len(block), HEADER_LIMIT)
        if found[0] >= 200:  # as opposed to an interim one, such as 100 Continue
            break
        at = found[2]
    return found


def http_length(block: bytes) -> int | None:
    """How long a block should be, going by the response in it."""
    if not (head := http_head(block)):
        return None
    _, start, end = head
    length = _length(parse_fields(block[start:end].decode("latin-1")))
    return None if length is None else end + length


def _length(fields: dict[str, str]) -> int | None:
    length = fields.get("content-length", "")
    return int(length) if length.isdecimal() and len(length) < 19 else None


class Headers(Mapping[str, str]):
    """HTTP headers, whose names may be asked for in any case."""

    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> str:
        return self._fields[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return repr(self._fields)
