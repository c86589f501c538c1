"""Reads tab- and comma-separated files, whether they were typed or saved from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence

ID_KEYS = ("number", "id", "_id", "qid", "query_id", "topic", "topic_id")

_COMMENT = re.compile(r"#[^\t]*\s*$")
_CSV_ROW = re.compile(r"[^,;\n]+([,;])")
_SPREADSHEET = re.compile(r'^"[^"\s]+"\t|\t"[^"\n]*+(?:""[^"\n]*+)+"(?:\t|$)', re.MULTILINE)


def table_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that holds something."""
    lines = ["\n" if _COMMENT.match(line) else f"{line}\n" for line in text.split("\n")]
    separated = None if "\t" in text else _CSV_ROW.match("".join(lines).lstrip())
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    # In a typed file, quotes make a phrase. A spreadsheet quotes cells, and doubles those quotes.
    rows = csv.reader(
        lines,
        delimiter=separated[1] if separated else "\t",
        quoting=csv.QUOTE_MINIMAL if separated or _SPREADSHEET.search(text) else csv.QUOTE_NONE,
    )
    for row in rows:
        if any(cells := [cell.strip() for cell in row]):
            yield rows.line_num, cells


def named_columns(cells: Sequence[str], *wanted: Sequence[str]) -> list[int]:
    """If the row is a header, the column that has one of each wanted list of names."""
    names = [re.sub(r"[ -]", "_", cell.lower()) for cell in cells]
    found = [[names.index(key) for key in keys if key in names] for keys in wanted]
    return [columns[0] for columns in found] if all(found) else []
