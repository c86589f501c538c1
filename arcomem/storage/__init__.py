"""Files on a local disk or on HDFS, which appear whole or not at all."""

from arcomem.storage.files import (
    exists,
    fetched,
    is_remote,
    join,
    move,
    open_read,
    read_bytes,
    remove,
    staged_file,
    staging,
    walk,
)
from arcomem.storage.filesystem import FileInfo, Location
from arcomem.storage.local import link_or_copy

__all__ = [
    "FileInfo",
    "Location",
    "exists",
    "fetched",
    "is_remote",
    "join",
    "link_or_copy",
    "move",
    "open_read",
    "read_bytes",
    "remove",
    "staged_file",
    "staging",
    "walk",
]
