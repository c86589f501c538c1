"""Links, resolved by the rules that browsers follow."""

from typing import NamedTuple


class Link(NamedTuple):
    url: str  # absolute, without its fragment
    text: str = ""
    tag: str = "a"  # a, area, frame or iframe
    rel: str = ""


def resolve(base: str, reference: str) -> str | None:
    """None for what isn't on the web, such as `mailto:` and `javascript:`."""
    from ada_url import join_url

    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None
