"""Reads files that hold a document on each line, as a JSON object."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from arcomem.index.parsers.blocks import FileRange
from arcomem.index.parsers.pages import Page, plain_markup

_IDENTIFIERS = ("id", "docno", "_id", "docid", "doc_id", "url")  # the first that is there counts
_METADATA = ("url", "date", "mimetype", "digest")
_NOT_TEXT = {*_IDENTIFIERS, *_METADATA, "title", "language", "metadata"}
# The name of a member follows at once, whereas other JSON is mostly laid out over several lines.
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ *"')
_NAMES_AN_ID = re.compile(rb'"(?:%s)" *:' % "|".join(_IDENTIFIERS).encode())
_NAME = re.compile(r"\.(?:jsonl|ndjson)(?:\.\w{2,3})?$", re.IGNORECASE)


def is_jsonl(name: str, opening: bytes) -> bool:
    return bool(_NAME.search(name) or (_OPENING.match(opening) and _NAMES_AN_ID.search(opening)))


def read_jsonl(file: FileRange) -> Iterator[Page]:
    for offset, number, line in file.lines():
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            message = f"this is not JSON: {error.msg}, at column {error.colno}."
            raise file.fault(offset, number, message) from None
        if not isinstance(record, dict) or not (identifier := _identifier(record)):
            message = f"expected an object with one of the members {', '.join(_IDENTIFIERS)}."
            raise file.fault(offset, number, message)
        text = "\n".join(_strings([value for key, value in record.items() if key not in _NOT_TEXT]))
        markup = plain_markup(text, " ".join(_strings(record.get("title"))))
        metadata = {key: str(record[key]) for key in _METADATA if record.get(key)}
        yield Page(identifier, markup, False, **metadata)


def _identifier(record: dict[str, Any]) -> str:
    return next((str(record[key]) for key in _IDENTIFIERS if record.get(key) is not None), "")


def _strings(value: Any) -> list[str]:
    """All the strings in a value, in order, at any depth."""
    strings, pending = [], [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)
    return strings
