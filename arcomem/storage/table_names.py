"""What a table may be called, in HBase and in a folder alike."""

import re

from arcomem.common.errors import UsageError

DEFAULT_TABLE = "warc_contents"


def check_table_name(name: str) -> str:
    if not re.fullmatch(r"(?:\w+:)?[a-zA-Z\d][\w.-]{0,199}", name, re.ASCII):
        raise UsageError(
            f"'{name}' is not a table name: use letters and digits, and after the first "
            "character also '_', '-' and '.'."
        )
    return name
