"""A capture as the columns of a row."""

from contextlib import suppress
from datetime import datetime

from arcomem.archive import Capture, Resource, UnreadableBody

Row = tuple[str, dict[str, bytes]]

_TEXTS = ("url", "record_type", "mimetype", "detected_mimetype", "digest", "file")


def meta_columns(capture: Capture) -> dict[bytes, bytes]:
    values = {name: getattr(capture, name) for name in (*_TEXTS, "status", "size", "offset")}
    values["date"] = capture.date.isoformat().replace("+00:00", "Z")
    values["truncated"] = "true" if capture.truncated else "false"
    return {
        f"meta:{name}".encode(): str(value).encode(errors="surrogateescape")
        for name, value in values.items()
    }


def capture_in(key: bytes, columns: dict[bytes, bytes]) -> Capture:
    return Capture(
        key.decode(),
        columns[b"meta:url"].decode(),
        datetime.fromisoformat(columns[b"meta:date"].decode()),
        columns[b"meta:record_type"].decode(),
        int(columns[b"meta:status"]),
        columns[b"meta:mimetype"].decode(),
        columns[b"meta:detected_mimetype"].decode(),
        int(columns[b"meta:size"]),
        columns[b"meta:digest"].decode(),
        columns[b"meta:truncated"] == b"true",
        columns[b"meta:file"].decode(errors="surrogateescape"),
        int(columns[b"meta:offset"]),
    )


def crawl_row(resource: Resource) -> Row:
    """What an HBaseProcess sees of a crawl. An unreadable body is left out."""
    columns = {name.decode(): value for name, value in meta_columns(resource).items()}
    columns["content:headers"] = resource.head.encode("latin-1")
    with suppress(UnreadableBody):
        columns["content:body"] = resource.content
    return resource.id, columns
