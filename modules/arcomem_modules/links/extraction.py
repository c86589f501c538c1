"""Takes the links out of a crawl, for the other link modules to read."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from arcomem import ArcomemError, Resource, StandardProcess
from arcomem.archive.links import resolve
from arcomem.process import Pair
from arcomem_modules.selection import is_document
from arcomem_modules.urls import page_of

_ANCHOR_CHARACTERS = 200  # an unclosed <a> can hold the rest of its page


class ExtractLinks(StandardProcess):
    """Lists the links of each page and PDF, with their anchor text. A redirect is a link too.

    A pair is a capture's URL and a list of `[target, text]`. Links within a page are left out.
    """

    needs_output = True

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        if is_document(resource):
            found = [(link.url, link.text[:_ANCHOR_CHARACTERS]) for link in resource.links]
        elif 300 <= resource.status < 400 and "location" in resource.headers:
            found = [(resolve(resource.url, resource.headers["location"]) or "", "")]
        else:
            return
        source = page_of(resource.url)
        links = [link for link in dict.fromkeys(found) if link[0] not in (source, "")]
        self.increment_counter("links", len(links))
        yield source, links


def parse_links(line: str) -> tuple[str, list[list[str]]]:
    """The source and the links on one line of ExtractLinks's output."""
    with suppress(ValueError):
        match [*map(orjson.loads, line.split("\t"))]:
            case [str(source), [] | [[str(), str()], *_] as links]:
                return source, links
    raise ArcomemError(f"This module reads what ExtractLinks writes, not {line[:80]!r}.")
