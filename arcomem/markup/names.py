"""Tables in which the markup kernel looks up the names of tags and entities."""

import functools
from collections.abc import Mapping
from html.entities import html5

import numpy as np

from arcomem.common.jit import inner_loop
from arcomem.markup import tags

# A tag's entry is a set of these flags, with one more than its field's number above them.
INLINE, HIDDEN, LITERAL, PREFORMATTED, FIELD_SHIFT = 1, 2, 4, 8, 4
# An entity's entry is its character, with its second one, if any, above it.
SECOND_SHIFT = 21

_KINDS = (
    dict.fromkeys(tags.INLINE_TAGS, INLINE)
    | dict.fromkeys(tags.HIDDEN_TAGS, HIDDEN)
    | dict.fromkeys(tags.LITERAL_TAGS, LITERAL)
)
_KINDS_AS_SHOWN = (
    _KINDS
    | dict.fromkeys(tags.FALLBACK_TAGS, HIDDEN)
    | dict.fromkeys(tags.PREFORMATTED_TAGS, PREFORMATTED)
)


def tag_table(field_of_tag: Mapping[str, int], as_shown: bool) -> np.ndarray:
    entries = dict(_KINDS_AS_SHOWN if as_shown else _KINDS)
    for tag, field in field_of_tag.items():
        entries[tag] = entries.get(tag, 0) | field + 1 << FIELD_SHIFT
    # The kernel lowers a name's case by setting bit 5 of every byte, an underscore's too.
    return _table({bytes(b | 32 for b in tag.encode()).decode(): e for tag, e in entries.items()})


@functools.cache
def entity_table() -> np.ndarray:
    """HTML's named entities. The old ones are there both with and without their semicolon."""
    entries = {
        name: ord(text[0]) | ord(text[1:] or "\0") << SECOND_SHIFT for name, text in html5.items()
    }
    return _table(entries)


@inner_loop
def extend_key(key: int, byte: int) -> int:
    """A name's key is this function folded over its bytes, from 0."""
    return (key * 131 + byte) & (1 << 55) - 1


@inner_loop
def look_up(table: np.ndarray, key: int) -> int:
    """A name's entry, or 0."""
    slot = key & len(table) - 1
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = slot + 1 & len(table) - 1
    return table[slot, 1]


def _table(entries: Mapping[str, int]) -> np.ndarray:
    size = 4 << len(entries).bit_length()
    slots: dict[int, tuple[int, int]] = {}
    for name, entry in entries.items():
        key = functools.reduce(extend_key.source, name.encode(), 0)
        slot = key % size
        while slot in slots:
            slot = (slot + 1) % size
        slots[slot] = key, entry
    table = np.zeros((size, 2), np.int64)
    table[list(slots)] = list(slots.values())
    return table
