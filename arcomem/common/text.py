"""Opens the small text files that users save, in whichever encoding they saved them."""

import io
from pathlib import Path


def open_text(path: str | Path) -> io.StringIO:
    """The file's text, without a byte order mark and with every line ending as `\\n`."""
    from frostwork.encoding import autodetect_encoding
    from w3lib.encoding import html_to_unicode

    data = Path(path).read_bytes()
    # Given no charset, it would heed a <meta> tag that the file merely quotes.
    _, text = html_to_unicode(f"text/plain; charset={autodetect_encoding(data)}", data)
    return io.StringIO(text, newline=None)
