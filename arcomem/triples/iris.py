"""Turns URLs as crawlers recorded them into valid IRIs."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

_PARTS = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*:)(?://([^/?#]*))?([^#]*)(?:#(.*))?", re.DOTALL)
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_DELIMITERS = "%!$&'()*+,;="


def valid_iri(url: str) -> str:
    """The URL itself if it is an IRI, else with what IRIs forbid percent-encoded."""
    if _is_iri(url):
        return url
    parts = _PARTS.fullmatch(url)
    if not parts:
        raise ValueError(f"{url[:200]!r} is not an absolute IRI: it has no scheme such as http:")
    iri, authority, path, fragment = parts.groups()
    if authority is not None:
        iri += "//" + (authority if _is_iri(f"{iri}//{authority}") else _escape(authority, ""))
    iri += _escape(path, ":@/?")
    return iri if fragment is None else f"{iri}#{_escape(fragment, ':@/?')}"


def _escape(part: str, safe: str) -> str:
    def escaped(character: str) -> str:
        if not character.isascii() and _is_iri(f"a:{character}"):
            return character
        return quote(character, _DELIMITERS + safe, errors="surrogatepass")

    return "".join(map(escaped, _STRAY_PERCENT.sub("%25", part)))


def _is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
