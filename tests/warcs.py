"""Builds small archives for tests."""

import base64
import gzip
import hashlib
import uuid

DATE = "2024-03-01T12:00:00Z"


def record(kind, url, block, date=DATE, fields=None, version="1.1"):
    """A WARC record. `fields` add to its header or replace what it has; None removes one."""
    header = {
        "WARC-Type": kind,
        "WARC-Record-ID": record_id(kind, url, date),
        "WARC-Date": date,
        "WARC-Target-URI": url,
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
    } | (fields or {})
    return _head(f"WARC/{version}", header) + block + b"\r\n\r\n"


def record_id(kind, url, date=DATE):
    return f"<urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, f'{kind} {url} {date}')}>"


def http(body, mimetype="text/html", status=200, headers=None):
    head = _head(f"HTTP/1.1 {status} Reason", {"Content-Type": mimetype} | (headers or {}))
    return head + _bytes(body)


def response(url, body, mimetype="text/html", date=DATE, status=200, headers=None, fields=None):
    fields = {"WARC-Payload-Digest": digest(body)} | (fields or {})
    return record("response", url, http(body, mimetype, status, headers), date, fields)


def revisit(url, body, mimetype="text/html", date="2024-04-01T12:00:00Z", fields=None):
    """A record that stands for any response with this body."""
    fields = {"WARC-Payload-Digest": digest(body)} | (fields or {})
    return record("revisit", url, http(b"", mimetype), date, fields)


def digest(body):
    return f"sha1:{base64.b32encode(hashlib.sha1(_bytes(body)).digest()).decode()}"


def arc_record(url, block, mimetype="text/html", date="20240301120000"):
    return f"{url} 192.0.2.1 {date} {mimetype} {len(block)}\n".encode() + block + b"\n"


ARC_HEADER = arc_record(
    "filedesc://test.arc",
    b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n",
    "text/plain",
)


def gzipped(records):
    return b"".join(gzip.compress(record, 6, mtime=0) for record in records)


def write_warc(path, records):
    """A gzip member for each record if the name ends in .gz, else plain. Returns the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzipped(records) if path.suffix == ".gz" else b"".join(records))
    return path


def _head(first_line, fields):
    lines = [f"{name}: {value}" for name, value in fields.items() if value is not None]
    return "\r\n".join([first_line, *lines, "", ""]).encode()


def _bytes(body):
    return body.encode() if isinstance(body, str) else body
