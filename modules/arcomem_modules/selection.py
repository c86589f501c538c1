"""Which captures the modules take for content, rather than for errors or furniture."""

from arcomem import Resource

HTML = "text/html"
_DOCUMENTS = {HTML, "text/plain", "application/pdf"}


def is_successful(status: int) -> bool:
    return 200 <= status < 300


def is_document(resource: Resource) -> bool:
    """Whether it is a page, plain text or PDF that the server gave without complaint."""
    return resource.detected_mimetype in _DOCUMENTS and is_successful(resource.status)
