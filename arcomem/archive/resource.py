"""A capture with its body, from which text, title and links are made once, on first use."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from arcomem.archive.capture import Capture, capture_id
from arcomem.archive.codings import decode, is_coded
from arcomem.archive.detection import HTML, PDF, declared_type, detect_type
from arcomem.archive.limits import BODY_LIMIT, MIB, TEXT_LIMIT, UnreadableBody
from arcomem.archive.links import Link
from arcomem.archive.syntax import Headers, http_fields, parse_fields

if TYPE_CHECKING:
    from arcomem.archive.html import Page
    from arcomem.archive.pdf import Pdf


class Body(NamedTuple):
    """A body as archived, with the head of the response that it came in."""

    head: str
    payload: Callable[[], Iterable[bytes]]


class Resource(Capture):
    """Where a body is past a limit, corrupt or absent, asking for it raises `UnreadableBody`."""

    _load: Callable[[], Body]
    _own_head: str

    def __init__(self, capture: Capture, load: Callable[[], Body], own_head: str = "") -> None:
        """A revisit has a head of its own, besides the one that came with its body."""
        vars(self).update(vars(capture), _load=load, _own_head=own_head)

    @classmethod
    def of(
        cls,
        url: str,
        content: bytes | str,
        mimetype: str = "",
        *,
        date: datetime = datetime(2024, 1, 1, tzinfo=UTC),
        status: int = 200,
        headers: Mapping[str, str] | None = None,
    ) -> "Resource":
        """A response that exists only in memory, as for a test."""
        body = content.encode() if isinstance(content, str) else content
        fields = ({"Content-Type": mimetype} if mimetype else {}) | dict(headers or {})
        head = "\r\n".join([f"HTTP/1.1 {status}", *map(": ".join, fields.items())])
        parsed = parse_fields(head)
        declared = declared_type(parsed.get("content-type", ""))
        detected = detect_type(next(decode([body], parsed), b""), declared)
        digest = xxhash.xxh3_128_hexdigest(body)
        id = capture_id(url, int(date.timestamp()), digest)
        capture = Capture(
            id, url, date, "response", status, declared, detected, len(body), digest, False, "", 0
        )
        return cls(capture, lambda: Body(head, lambda: [body]))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a resource is shared by modules, so '{name}' can't be set")

    def __repr__(self) -> str:
        return f"<Resource {self.id}>"

    @cached_property
    def archived(self) -> Body:
        return self._load()

    @property
    def head(self) -> str:
        """The status line and headers, as text."""
        return self._own_head or (self.archived.head if self.digest else "")

    @cached_property
    def headers(self) -> Headers:
        return Headers(parse_fields(self.head))

    def stream(self) -> Iterator[bytes]:
        """The decoded body in pieces, however large it is."""
        payload = self.archived.payload()
        return decode(payload, self._body_fields) if is_coded(self._body_fields) else iter(payload)

    @cached_property
    def content(self) -> bytes:
        pieces, size = [], 0
        if self.size <= BODY_LIMIT:
            for piece in self.stream():
                if (size := size + len(piece)) > BODY_LIMIT:
                    break
                pieces.append(piece)
            else:
                return b"".join(pieces)
        raise UnreadableBody(f"the body is larger than {BODY_LIMIT // MIB} MiB")

    @cached_property
    def markup(self) -> bytes:
        """A page or plain text in UTF-8, with no tree built."""
        from frostwork.encoding import autodetect_encoding
        from w3lib.encoding import html_encoding

        content = self._bounded_content()
        encoding = html_encoding(self._body_fields.get("content-type"), content, url=self.url)
        # Most pages are valid UTF-8 already, which is ten times quicker to tell than to decode.
        if encoding == "utf-8" and autodetect_encoding(content) == "UTF-8":
            return content.removeprefix(BOM_UTF8)
        return self._decoded().encode()

    @cached_property
    def text(self) -> str:
        """Empty for all but pages, plain text and PDF."""
        if self._document:
            return self._document.text()
        return self._decoded() if self.detected_mimetype.startswith("text/") else ""

    @cached_property
    def title(self) -> str:
        return self._document.title() if self._document else ""

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return tuple(self._document.links(self.url)) if self._document else ()

    @cached_property
    def _body_fields(self) -> Mapping[str, str]:
        return http_fields(self.archived.head)

    @cached_property
    def _document(self) -> "Page | Pdf | None":
        if self.detected_mimetype == HTML:
            from arcomem.archive.html import Page

            return Page(self.markup)
        if self.detected_mimetype == PDF:
            from arcomem.archive.pdf import Pdf

            return Pdf(self.content)
        return None

    def _bounded_content(self) -> bytes:
        if self.size > TEXT_LIMIT or len(self.content) > TEXT_LIMIT:
            raise UnreadableBody(f"the text is larger than {TEXT_LIMIT // MIB} MiB")
        return self.content

    def _decoded(self) -> str:
        from w3lib.encoding import html_to_unicode

        content_type = self._body_fields.get("content-type")
        return html_to_unicode(content_type, self._bounded_content(), url=self.url)[1]
