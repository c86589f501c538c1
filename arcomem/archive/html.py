"""The text, title and links of a page, as a browser reads them."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from arcomem.archive.links import Link, resolve
from arcomem.markup.tags import HIDDEN_TAGS, INLINE_TAGS

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

    from arcomem.markup.scanner import MarkupScanner

_LINKED = "a[href], area[href], frame[src], iframe[src]"
_WITHIN_WORDS = INLINE_TAGS | {"-comment"}


class Page:
    """Only links need a tree, which takes many times longer to build than text does to scan."""

    def __init__(self, markup: bytes) -> None:
        self._markup = markup

    def title(self) -> str:
        return self._title_and_text[0]

    def text(self) -> str:
        """A line for each block, with single spaces within it."""
        return self._title_and_text[1]

    def links(self, url: str) -> list[Link]:
        from selectolax.lexbor import LexborHTMLParser

        tree = LexborHTMLParser(self._markup)
        if base := tree.css_first("base[href]"):
            url = resolve(url, base.attrs["href"] or "") or url
        links, resolved = [], dict[str, str | None]()
        for node in tree.css(_LINKED):
            attributes, tag = node.attributes, node.tag or ""
            reference = attributes.get("src" if "frame" in tag else "href") or ""
            reference = reference.partition("#")[0]
            if reference not in resolved:
                resolved[reference] = resolve(url, reference)
            if target := resolved[reference]:
                text = _anchor_text(node) if tag == "a" else ""
                links.append(Link(target, text, tag, attributes.get("rel") or ""))
        return links

    @cached_property
    def _title_and_text(self) -> tuple[str, str]:
        from arcomem.markup.texts import Texts

        scanner = _scanner()
        texts, elements = scanner.scan(Texts.of([self._markup]), [True])
        titles, parts, at, drawing_end = [], [], 0, 0
        for field, _, begin, end in elements.tolist():
            if scanner.fields[field] == "svg":
                drawing_end = max(drawing_end, end)
                continue
            if begin >= drawing_end:  # or it is the drawing's title
                titles.append(texts.between(begin, end))
            parts.append(texts.between(at, begin))
            at = end
        parts.append(texts.between(at, texts.offsets[1] - 1))
        return " ".join(next(filter(None, titles), "").split()), "".join(parts).strip()


@cache
def _scanner() -> "MarkupScanner":
    from arcomem.markup.scanner import MarkupScanner

    return MarkupScanner({"title": "title", "svg": "svg"}, as_shown=True)


def _anchor_text(anchor: "LexborNode") -> str:
    separator = ""
    if not _WITHIN_WORDS.issuperset([node.tag for node in anchor.traverse()]):
        separator = " "
        for node in anchor.css(", ".join(HIDDEN_TAGS)):
            if child := node.first_child:
                child.decompose()
    return " ".join(anchor.text(separator=separator).split())
