"""The text, title and links of a page, as a browser reads them."""

import re

from selectolax.lexbor import LexborHTMLParser

from arcomem.archive.links import Link, resolve

_BLOCKS = (
    "p|li|d[dtl]|div|t[dhr]|br|h[1-6r]|[uo]l|pre|table|section|article|aside|nav|main|header|footer|"
    "blockquote|address|caption|center|figure|figcaption|form|fieldset|legend|details|summary|"
    "option|select|button|textarea|input|img"
)
# Marking the edges of blocks in the source costs a third of doing so in the tree. The first
# look-ahead only lets the commonest inline tags out early.
_BLOCK_EDGE = re.compile(rf"<(?<![\n ]<)(?=/?+(?!a[ >]|span|code)(?i:{_BLOCKS})[\s/>])".encode())
_UNSEEN = "script, style, iframe, noframes, noembed"
_LINKED = "a[href], area[href], frame[src], iframe[src]"


class Page:
    def __init__(self, markup: bytes) -> None:
        self._tree = LexborHTMLParser(_BLOCK_EDGE.sub(b"\n<", markup))

    def title(self) -> str:
        title = self._tree.css_first("title:not(svg *)")
        return " ".join(title.text().split()) if title else ""

    def text(self) -> str:
        """White space is the source's, and there is some wherever a block begins or ends."""
        if (body := self._tree.body) is None:
            return ""
        for node in body.css(_UNSEEN):
            if child := node.first_child:  # the element stays, as a frame is also a link
                child.decompose()
        return body.text().strip()

    def links(self, url: str) -> list[Link]:
        base = self._tree.css_first("base[href]")
        if base:
            url = resolve(url, base.attrs["href"] or "") or url
        links, resolved = [], dict[str, str | None]()
        for node in self._tree.css(_LINKED):
            attributes, tag = node.attributes, node.tag or ""
            reference = attributes.get("src" if "frame" in tag else "href") or ""
            reference = reference.partition("#")[0]
            if reference not in resolved:
                resolved[reference] = resolve(url, reference)
            if target := resolved[reference]:
                text = "" if "frame" in tag else " ".join(node.text().split())
                links.append(Link(target, text, tag, attributes.get("rel") or ""))
        return links
