"""Opens the small text files that users save, in whichever encoding they saved them."""

import io
from pathlib import Path


def open_text(path: str | Path) -> io.StringIO:
    """The file's text, without a byte order mark and with every line ending as `\\n`."""
    import chardet

    data = Path(path).read_bytes()
    encoding = chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    return io.StringIO(data.decode(encoding or "utf-8", "replace"), newline=None)
