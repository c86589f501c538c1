"""The page and the domain that a URL belongs to."""

import ipaddress
from functools import cache, lru_cache
from typing import Any

from arcomem.archive.links import resolve


def page_of(url: str) -> str:
    """A capture's URL as a link to it is spelt."""
    return resolve(url, "") or url


def domain_of(url: str) -> str:
    """The registered domain: bbc.co.uk for news.bbc.co.uk. Empty if the URL has no host."""
    return _domain("/".join(url.split("/", 3)[:3]))


@lru_cache(2**16)
def _domain(origin: str) -> str:
    from ada_url import URL

    try:
        host = URL(origin).hostname.rstrip(".")
    except ValueError:
        return ""
    try:
        return str(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return _public_suffixes().privatesuffix(host) or host


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
