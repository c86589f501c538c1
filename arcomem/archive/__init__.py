"""WARC, ARC and WACZ files as captures, and a capture's type, text and links."""

from arcomem.archive.account import Account
from arcomem.archive.capture import Capture
from arcomem.archive.checking import check_archive
from arcomem.archive.limits import UnreadableBody
from arcomem.archive.links import Link
from arcomem.archive.reading import read_resources
from arcomem.archive.resource import Resource

__all__ = [
    "Account",
    "Capture",
    "Link",
    "Resource",
    "UnreadableBody",
    "check_archive",
    "read_resources",
]
