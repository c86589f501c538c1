"""A body's media type, from its first bytes; from its header only where they can't tell."""

import re
from functools import lru_cache

SNIFFED = 2048  # how many bytes of a body are looked at
HTML, TEXT, PDF, BINARY = "text/html", "text/plain", "application/pdf", "application/octet-stream"

_ZIP, _OLE, _XML = "application/zip", "application/x-ole-storage", "application/xml"
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/heic": rb"....ftyp(?:hei[cx]|mif1)",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/x-icon": rb"\0\0[\x01\x02]\0[^\0]\0",
    "audio/mpeg": rb"ID3[\x02-\x04]\0|\xff[\xfb\xfa\xf3\xf2]",
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC[\0\x80]",
    "audio/midi": rb"MThd\0\0\0\x06",
    "audio/mp4": rb"....ftypM4[AB] ",
    "video/quicktime": rb"....ftypqt  ",
    "video/mp4": rb"\0...ftyp",
    "video/webm": rb"\x1aE\xdf\xa3",
    "video/mpeg": rb"\0\0\x01[\xba\xb3]",
    "video/x-msvideo": rb"RIFF....AVI ",
    "video/x-flv": rb"FLV\x01",
    "video/ogg": rb"OggS\0.{23}\x80theora",
    "audio/ogg": rb"OggS\0",
    "font/woff": rb"wOFF",
    "font/woff2": rb"wOF2",
    "font/otf": rb"OTTO\0",
    "font/ttf": rb"\0\x01\0\0\0",
    PDF: rb"(?:\xef\xbb\xbf)?\s*%PDF-",
    "application/postscript": rb"%!PS",
    "application/rtf": rb"\{\\rtf",
    "application/gzip": rb"\x1f\x8b\x08",
    "application/x-bzip2": rb"BZh[1-9]1AY",
    "application/x-xz": rb"\xfd7zXZ\0",
    "application/x-7z-compressed": rb"7z\xbc\xaf\x27\x1c",
    "application/vnd.rar": rb"Rar!\x1a\x07",
    "application/wasm": rb"\0asm",
    "application/x-shockwave-flash": rb"[FCZ]WS[\x01-\x08\x0b-\x1f]",
    _ZIP: rb"PK\x03\x04",
    _OLE: rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
}
_SIGNED = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)
_SIGNED_TYPES = list(_SIGNATURES)
# Office documents, e-books and the like share two containers, which only the header tells apart.
_CONTAINED = re.compile(r"application/(?:vnd\..*|.*\+zip|msword|java-archive)")

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s+|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:\w+:)?([a-z][\w-]*)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)
_ROOT_TYPES = dict.fromkeys(
    b"html head body title meta script style link base div span p br a b h1 h2 h3 table ul font "
    b"center form img pre iframe frameset".split(),
    HTML,
) | {b"svg": "image/svg+xml", b"rss": "application/rss+xml", b"feed": "application/atom+xml"}
_PAGE = re.compile(rb"<(?:!doctype\s+html|html|head|body|title)[\s>]", re.IGNORECASE)
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_TEXTUAL = re.compile(r"text/.*|.*[/+-](?:xml|json|javascript|ecmascript|mpegurl)")
_TYPE = re.compile(r"[a-z][\w.+-]*/[\w.+-]+", re.ASCII)
_LONGEST_TYPE = 255


@lru_cache(maxsize=1024)
def declared_type(content_type: str) -> str:
    """The type in a header, lower-cased and without parameters; empty if it names none."""
    found = _TYPE.search(content_type[:_LONGEST_TYPE].partition(";")[0].lower())
    return found[0] if found else ""


def detect_type(opening: bytes, declared: str) -> str:
    """All pages are `text/html`, XHTML among them."""
    opening = opening[:SNIFFED]
    if declared == "application/xhtml+xml":
        declared = HTML
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        opening = opening.decode("utf-16", "ignore").encode()
    if (root := _ROOT.match(opening)) and (found := _markup_type(root, declared)):
        return found
    if signature := _SIGNED.match(opening):
        found = _SIGNED_TYPES[signature.lastindex - 1]  # type: ignore[operator]
        return declared if found in (_ZIP, _OLE) and _CONTAINED.fullmatch(declared) else found
    return _unsigned_type(opening, declared) if opening else declared or BINARY


def _markup_type(root: re.Match[bytes], declared: str) -> str | None:
    name = root[1].lower()
    found = _ROOT_TYPES.get(name)
    if name == b"html" or not root[0].startswith(b"<?xml"):
        return found
    if found == HTML and declared != HTML:  # XML of any kind may begin with <table> or <title>
        found = None
    return found or (declared if declared.endswith("xml") else _XML)


def _unsigned_type(opening: bytes, declared: str) -> str:
    textual = _TEXTUAL.fullmatch(declared)
    # A script, a feed or a plain text may well quote a page.
    if (declared == HTML or not textual) and _PAGE.search(opening):
        return HTML
    controls = len(opening) - len(opening.translate(None, _CONTROLS))
    if controls * 50 > len(opening):  # a stray one doesn't make text binary
        utf16 = opening[1::2].count(0) > len(opening) // 4 > opening[::2].count(0)
        return declared if declared and (utf16 or not textual) else BINARY
    return declared if textual else TEXT
