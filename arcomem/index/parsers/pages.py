"""Gathers single documents, such as a crawl's pages, into batches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arcomem.common.errors import ArcomemError
from arcomem.engines import watch
from arcomem.index.document import METADATA, DocumentBatch
from arcomem.index.parsers.blocks import BLOCK_BYTES

if TYPE_CHECKING:
    from arcomem.archive import Capture, Resource

HTML, TEXT, PDF = "text/html", "text/plain", "application/pdf"


class Page(NamedTuple):
    identifier: str
    markup: bytes
    html: bool
    url: str = ""
    title: str = ""
    date: str = ""
    mimetype: str = ""
    digest: str = ""


def batches_of(pages: Iterable[Page]) -> Iterator[DocumentBatch]:
    held, size = [], 0
    for page in pages:
        held.append(page)
        size += len(page.markup) + len(page.identifier)
        if size >= BLOCK_BYTES:
            yield _batch(held)
            held, size = [], 0
    if held:
        yield _batch(held)


def plain_markup(text: str, title: str = "") -> bytes:
    """Markup that the tokenizer turns back into the text."""
    text, title = (part.replace("&", "&amp;").replace("<", "&lt;") for part in (text, title))
    return (f"<title>{title}</title>{text}" if title else text).encode(errors="replace")


def markup_of(resource: "Resource") -> bytes:
    if resource.detected_mimetype == HTML:
        return resource.markup
    return plain_markup(resource.text, resource.title)


def is_indexable(capture: "Capture") -> bool:
    return 200 <= capture.status < 300 and capture.detected_mimetype in (HTML, TEXT, PDF)


def pages_of(resources: Iterable["Resource"], counters: Counter[str]) -> Iterator[Page]:
    """A capture whose body can't be read is named and counted."""
    from arcomem.archive import UnreadableBody

    for resource in resources:
        if not resource.digest:
            counters["revisits without a body"] += 1
            continue
        try:
            with watch.Record(resource.id):
                markup = markup_of(resource)
        except watch.FatalRecord as error:
            counters[f"{watch.FAILED}{resource.id}: {error}"] += 1
            continue
        except UnreadableBody as error:
            pass_over(resource.id, error, counters)
            continue
        kind, date = resource.detected_mimetype, resource.date.isoformat()[:19] + "Z"
        yield Page(resource.id, markup, kind == HTML, resource.url, "", date, kind, resource.digest)


def pass_over(name: str, error: ArcomemError, counters: Counter[str]) -> None:
    from arcomem.common.tabulate import printable

    print(printable(f"Not indexed: {name}: {error}"))
    counters["unreadable"] += 1


def _batch(pages: Sequence[Page]) -> DocumentBatch:
    from arcomem.markup.texts import Texts

    identifiers, markups, html, *metadata = zip(*pages, strict=True)
    columns = dict(zip(METADATA, metadata, strict=True))
    return DocumentBatch(identifiers, Texts.of(markups), html, columns)
