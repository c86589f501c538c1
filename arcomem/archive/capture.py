"""What is known of an archived record without reading its body."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from time import gmtime, strftime
from urllib.parse import quote

_ID_URL = 2000  # characters of a URL in an id, which must fit a row key
_UNSAFE = re.compile(r"[\s\0-\x1f\x7f-\x9f\udc80-\udcff]")
_DATE = re.compile(
    r"(\d{4})(?:-?(\d\d)(?:-?(\d{1,3}(?=T)|\d\d)(?:[T ]?(\d\d)(?::?(\d\d)(?::?(\d\d)[.,]?\d*)?)?"
    r" ?(?:([+-])(\d\d):?(\d\d)?)?)?)?)?Z?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Capture:
    id: str
    url: str
    date: datetime  # in UTC, to the second
    record_type: str  # response, resource, conversion or revisit
    status: int  # 200 for a record that holds content without HTTP
    mimetype: str  # as the server gave it
    detected_mimetype: str
    size: int  # of the body as archived, before any decoding
    digest: str  # equal for equal bodies; empty for a revisit whose original is missing
    truncated: bool
    file: str
    offset: int


def clean_url(url: str) -> str:
    """Drops enclosing brackets, and escapes spaces, controls and bytes that aren't UTF-8."""
    url = url.strip()
    if url.startswith("<") and url.endswith(">"):
        url = url[1:-1]
    return _UNSAFE.sub(lambda found: quote(found[0], errors="surrogateescape"), url)


def id_prefix(url: str) -> str:
    return f"{url[:_ID_URL]}@"


def capture_id(url: str, timestamp: int, record_hash: str) -> str:
    return f"{id_prefix(url)}{strftime('%Y%m%d%H%M%S', gmtime(timestamp))}-{record_hash[:10]}"


def parse_date(text: str) -> int | None:
    """Seconds since 1970, from an ISO 8601 date or a 14-digit timestamp, or the start of one."""
    try:
        if len(text) == 20 and text[10::9] == "TZ":  # the usual form, and much quicker
            return int(datetime.fromisoformat(text).timestamp())
    except ValueError:
        pass
    if not (found := _DATE.fullmatch(text.strip())):
        return None
    year, month, day = (int(part or 1) for part in found.groups()[:3])
    hour, minute, second, _, *zone = (
        int(p) if p and p.isdigit() else 0 for p in found.groups()[3:]
    )
    offset = timedelta(hours=zone[0], minutes=zone[1]) * (-1 if found[7] == "-" else 1)
    try:
        date = datetime(year, month, 1, hour, minute, min(second, 59), tzinfo=UTC)
        if day > 31:  # ClueWeb09 gives the day of the year
            date = date.replace(month=1) + timedelta(days=day - 1)
        else:
            date = date.replace(day=day)
        return int((date - offset).timestamp()) if date.month == month else None
    except (ValueError, OverflowError):
        return None
