"""The text, title and links of a PDF."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2
from pypdfium2 import raw

from arcomem.archive.limits import TEXT_LIMIT, UnreadableBody
from arcomem.archive.links import Link, resolve


class Pdf:
    def __init__(self, content: bytes) -> None:
        self._content = content

    def title(self) -> str:
        with self._open() as document:
            try:
                return " ".join(document.get_metadata_value("Title").split())
            except UnicodeDecodeError:
                return ""

    def text(self) -> str:
        texts, size = [], 0
        with self._open() as document:
            for page in document:
                with closing(page), closing(page.get_textpage()) as characters:
                    texts.append(characters.get_text_range())
                if (size := size + len(texts[-1])) > TEXT_LIMIT:
                    raise UnreadableBody(f"the PDF has more than {TEXT_LIMIT:,} characters")
        # PDFium marks the hyphen of a word that was broken across lines.
        return "\n".join(texts).replace("\r\n", "\n").replace("\ufffe", "").strip()

    def links(self, url: str) -> list[Link]:
        with self._open() as document:
            targets = [resolve(url, uri) for page in document for uri in _uris(document, page)]
        return [Link(target) for target in targets if target]

    @contextmanager
    def _open(self) -> Iterator[pypdfium2.PdfDocument]:
        try:
            with closing(pypdfium2.PdfDocument(self._content)) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            raise UnreadableBody(f"the PDF can't be read ({error})") from None


def _uris(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    with closing(page):
        while raw.FPDFLink_Enumerate(page, position, link):
            action = raw.FPDFLink_GetAction(link)
            if size := raw.FPDFAction_GetURIPath(document, action, None, 0):
                uri = ctypes.create_string_buffer(size)
                raw.FPDFAction_GetURIPath(document, action, uri, size)
                yield uri.value.decode(errors="replace")
