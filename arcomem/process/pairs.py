"""Pairs as mrjob stores them: a JSON key, a tab and a JSON value on each line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from arcomem import storage
from arcomem.process.kinds import Pair

_CANONICAL = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
_decode = json.JSONDecoder().raw_decode


def to_json(value: Any) -> bytes:
    """Canonical JSON: equal values give equal bytes."""
    try:
        encoded = orjson.dumps(value, None, _CANONICAL)
    except TypeError:
        return _exact_json(value)
    return _exact_json(value) if b"null" in encoded and type(value) is not str else encoded


def from_json(encoded: bytes) -> Any:
    return _decode(encoded.decode())[0]


def parse_pair(line: str) -> Pair:
    """The key and value on one line of a process's output."""
    key, _, value = line.partition("\t")
    return json.loads(key), json.loads(value)


def read_pairs(output: storage.Location | Path) -> Iterator[Pair]:
    """All the pairs in a process's output folder, or in one of its parts."""
    for file in storage.walk(output):
        if file.location.rpartition("/")[2].startswith("part"):
            with storage.open_read(file.location) as part:
                yield from (parse_pair(line.decode()) for line in part)


def _exact_json(value: Any) -> bytes:
    """For what orjson refuses or would write as null: huge integers, infinities, surrogates."""
    text = json.dumps(
        value, default=_plain, sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return text.encode(errors="backslashreplace")


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    try:
        return orjson.loads(orjson.dumps(value, None, _CANONICAL))
    except TypeError:
        raise TypeError(f"Keys and values are JSON, which has no {type(value).__name__}.") from None
