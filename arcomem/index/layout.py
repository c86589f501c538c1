"""What an index's folder holds, and which folders an index may replace."""

import re
from contextlib import suppress
from pathlib import PurePath

from arcomem import storage
from arcomem.common.errors import DamagedError, UsageError
from arcomem.storage.manifest import MANIFEST, Format, format_of

INDEX = Format("index", 1)
PIECE = Format("piece of an index", 1)  # what one instance of the job hands to the last stage
DOCUMENTS, SEGMENTS, PARTS = "documents", "segments", "parts"

# How a job that reads its archives only once says that this won't do.
UNLINKED = "the archives may hold revisits or repeated records, and must be linked first."

_RUNNER_MARKS = ("_SUCCESS", "_process")


def check_name(name: str) -> str:
    """The name of a field, a prior or a part, which a query must be able to spell."""
    if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII):
        raise UsageError(f"'{name}' is not a name of letters, digits, '_' and '-'.")
    return name


def check_replaceable(location: storage.Location) -> None:
    """Refuses a place that holds anything but an index, which may be a damaged one."""
    if not storage.exists(location):
        return
    files = [PurePath(file.location).relative_to(location) for file in storage.walk(location)]
    names = {file.parts[0] if file.parts else "" for file in files}
    is_index = MANIFEST in names
    with suppress(DamagedError):
        is_index = is_index and format_of(location) == INDEX.name
    if names and not is_index:
        raise UsageError(f"{location} exists and is not an index, so it won't be replaced.")
    if foreign := names - {MANIFEST, DOCUMENTS, SEGMENTS, PARTS, *_RUNNER_MARKS}:
        raise UsageError(
            f"{storage.join(location, min(foreign))} is not part of the index, and would be lost "
            "with it. Move it, or choose another folder."
        )
