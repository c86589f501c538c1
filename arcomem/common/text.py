"""Opens the small text files that users save, in whichever encoding they saved them."""

import io
from pathlib import Path


def open_text(path: str | Path) -> io.StringIO:
    """The file's text, without a byte order mark and with every line ending as `\\n`."""
    from w3lib.encoding import html_to_unicode

    return io.StringIO(html_to_unicode(None, Path(path).read_bytes())[1], newline=None)
