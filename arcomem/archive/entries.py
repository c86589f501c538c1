"""A catalogue's line for one capture: what it is, and where its body lies."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

import xxhash

from arcomem.archive.capture import Capture, capture_id, clean_url, parse_date
from arcomem.archive.codings import decode, is_coded
from arcomem.archive.cursor import read_at
from arcomem.archive.damage import Damage
from arcomem.archive.detection import SNIFFED, declared_type, detect_type
from arcomem.archive.limits import MIB, UnreadableBody
from arcomem.archive.records import Record
from arcomem.archive.syntax import http_fields, http_head
from arcomem.archive.volume import OpenVolume, Volume

CAPTURE_TYPES = ("response", "resource", "conversion", "revisit")
_BOOKKEEPING = ("dns:", "urn:", "metadata:", "filedesc:")


class Place(NamedTuple):
    """A record's block."""

    volume: Volume
    offset: int
    skip: int
    length: int
    checksum: int
    head: tuple[int, int] | str  # a range of the block, or a head made up for a block with none


class Reference(NamedTuple):
    """What a revisit says of its original, and the head of its own response."""

    record_id: str
    url: str
    timestamp: int | None
    head: str


class Entry(NamedTuple):
    id: str
    url: str
    timestamp: int
    record_type: str
    status: int
    mimetype: str
    detected_mimetype: str
    size: int
    digest: str
    truncated: bool
    file: str
    offset: int
    record_id: str
    warc_digest: str
    place: Place | None  # a revisit has its original's, once that is found
    reference: Reference | None = None
    original: str = ""

    def capture(self) -> Capture:
        date = datetime.fromtimestamp(self.timestamp, UTC)
        return Capture(self.id, self.url, date, *self[3:12])

    @classmethod
    def from_json(cls, row: list[Any]) -> "Entry":
        if place := row[14]:
            row[14] = Place(Volume(*place[0]), *place[1:])
        if reference := row[15]:
            row[15] = Reference(*reference)
        return cls(*row)


def capture_url(record: Record) -> str | None:
    """None for a record that is no capture."""
    fields = record.header.fields
    if fields["warc-type"].lower() not in CAPTURE_TYPES:
        return None
    url = clean_url(fields.get("warc-target-uri", ""))
    return None if url.startswith(_BOOKKEEPING) else url


def describe(
    record: Record, url: str, source: OpenVolume, report: Callable[[Damage], None]
) -> Entry:
    fields, offset = record.header.fields, record.address.offset
    record_type = fields["warc-type"].lower()
    if (timestamp := parse_date(fields.get("warc-date", ""))) is None:
        report(Damage("repaired", offset, "a record has no valid date, and is dated 1970"))
        timestamp = 0

    address = record.address.after(len(record.header.raw))
    opening = record.block
    rest: Iterable[bytes | memoryview] = ()
    if opening is None:
        opening = b"".join(read_at(source, address, min(MIB, record.length)))
        rest = read_at(source, address.after(len(opening)), record.length - len(opening))

    head: tuple[int, int] | str
    if record_type in ("response", "revisit") and (response := http_head(opening)):
        status, start, body_start = response
        head, text = (start, body_start), opening[start:body_start].decode("latin-1")
    else:
        status, body_start = 200, 0
        head = text = _stand_in_head(fields.get("content-type", ""))
    headers = http_fields(text)
    mimetype = declared_type(headers.get("content-type", ""))

    payload = memoryview(opening)[body_start:]
    checksum, digest = _hash(opening, payload, rest)
    record_hash = xxhash.xxh3_64_hexdigest(record.header.raw, checksum)
    truncated = record.truncated or "warc-truncated" in fields or "warc-segment-number" in fields
    entry = Entry(
        capture_id(url, timestamp, record_hash),
        url,
        timestamp,
        record_type,
        status,
        mimetype,
        detect_type(_sniffed(payload, headers), mimetype),
        record.length - body_start,
        digest,
        truncated,
        source.volume.file,
        offset,
        fields.get("warc-record-id", "").strip("<>"),
        fields.get("warc-payload-digest", ""),
        Place(source.volume, *address, record.length, checksum, head),
    )
    return (
        _as_revisit(entry, fields, text if body_start else "")
        if record_type == "revisit"
        else entry
    )


def _as_revisit(entry: Entry, fields: dict[str, str], head: str) -> Entry:
    reference = Reference(
        fields.get("warc-refers-to", "").strip("<>"),
        clean_url(fields.get("warc-refers-to-target-uri", "")) or entry.url,
        parse_date(fields.get("warc-refers-to-date", "")),
        head,
    )
    if fields.get("warc-profile", "").endswith("server-not-modified"):
        entry = entry._replace(warc_digest="")  # crawlers give that of the empty reply
    return entry._replace(size=0, digest="", truncated=False, place=None, reference=reference)


def _stand_in_head(content_type: str) -> str:
    if not content_type or content_type.startswith("application/http"):
        return "HTTP/1.1 200 OK"
    return f"HTTP/1.1 200 OK\r\nContent-Type: {content_type.encode('ascii', 'ignore').decode()}"


def _hash(
    opening: bytes, payload: memoryview, rest: Iterable[bytes | memoryview]
) -> tuple[int, str]:
    """The block's checksum and the payload's digest."""
    if not rest:
        return xxhash.xxh3_64_intdigest(opening), xxhash.xxh3_128_hexdigest(payload)
    checksum, digest = xxhash.xxh3_64(opening), xxhash.xxh3_128(payload)
    for piece in rest:
        checksum.update(piece)
        digest.update(piece)
    return checksum.intdigest(), digest.hexdigest()


def _sniffed(payload: memoryview, headers: Mapping[str, str]) -> bytes:
    if not is_coded(headers):
        return bytes(payload[:SNIFFED])
    try:
        return next(filter(None, decode([bytes(payload[:MIB])], headers)), b"")
    except UnreadableBody:
        return b""
