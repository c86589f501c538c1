"""Reads TREC text and TREC web files."""

import re
from collections.abc import Iterator
from typing import NoReturn

from arcomem.index.document import DocumentBatch
from arcomem.index.parsers.blocks import FileRange, as_utf8
from arcomem.index.parsers.pages import HTML, TEXT, Page, batches_of

# A declaration, a comment or a root element may come first.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[^>]*>\s*){0,4}?<(doc)[\s>]", re.IGNORECASE)
_NUMBER = re.compile(rb"<docno>([^<]*)</docno>|\A\s[^>]*?\bid=[\"']?([^\s\"'<>]+)", re.IGNORECASE)
_HEADER = re.compile(rb"<DOCHDR>\s*(\S*)(.*?)</DOCHDR>", re.DOTALL)
_CONTENT_TYPE = re.compile(rb"^content-type:(.*)", re.IGNORECASE | re.MULTILINE)


def document_tag(opening: bytes) -> bytes | None:
    """DOC as a file that begins so spells it, or None if that is no TREC file."""
    found = _OPENING.match(opening)
    if found and (found[1] == b"DOC" or _NUMBER.search(opening[found.end(1) :])):
        return found[1]
    return None


def read_trec(file: FileRange, tag: bytes) -> Iterator[DocumentBatch]:
    from arcomem.markup.texts import Texts

    # A DOC begins a line or follows a tag. Nearly always its DOCNO is next, and is taken with it.
    start = re.compile(
        rb"<%s(?=[\s>])(?:>\s*<(?i:docno)>([^<]*)</(?i:docno)>|(?<![^\n>\xbf]<%s))" % (tag, tag)
    )
    for offset, block in file.blocks(b"</%s>" % tag):
        is_web = b"<DOCHDR>" in block  # whose pages each have an encoding of their own
        block = block if is_web else as_utf8(block)
        pieces = start.split(block)
        names, bodies = pieces[1::2], pieces[2::2]
        if None in names:
            _find_names(names, bodies)
        identifiers = _decoded(names)
        if not all(identifiers):
            _refuse(file, offset, block, [*start.finditer(block)][identifiers.index("")].start())
        if is_web:
            yield from batches_of(map(_web_page, identifiers, bodies))
        elif identifiers:
            yield DocumentBatch(identifiers, Texts.of(bodies), [False] * len(bodies))


def _decoded(names: list[bytes]) -> list[str]:
    """All at once, which is quicker. No name holds a `<`."""
    return [*map(str.strip, b"<".join([*names, b""]).decode(errors="replace").split("<"))][:-1]


def _find_names(names: list[bytes | None], bodies: list[bytes]) -> None:
    """Takes the missing names from a later DOCNO, or from the DOC's `id`."""
    for number, body in enumerate(bodies):
        if names[number] is None:
            found = _NUMBER.search(body)
            names[number] = found[1] or found[2] or b"" if found else b""
            if found and found[1]:
                body = body.replace(found[0], b" ", 1)
            bodies[number] = body.partition(b">")[2]


def _web_page(identifier: str, body: bytes) -> Page:
    header = _HEADER.match(body, max(0, body.find(b"<DOCHDR>")))
    if not header:
        return Page(identifier, as_utf8(body), True)
    declared = _CONTENT_TYPE.search(header[2])
    content_type = declared[1].decode("latin-1").strip() if declared else ""
    kind = TEXT if content_type.lower().startswith(TEXT) else HTML
    markup = as_utf8(body[header.end() :], content_type)
    return Page(identifier, markup, kind == HTML, header[1].decode(errors="replace"), mimetype=kind)


def _refuse(file: FileRange, offset: int, block: bytes, at: int) -> NoReturn:
    raise file.fault(offset, block.count(b"\n", 0, at), "this <DOC> has no <DOCNO>.")
