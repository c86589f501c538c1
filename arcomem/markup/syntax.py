"""Finds where each piece of markup ends: tags, comments and entities.

HTML is read as browsers read it. Other markup, such as TREC's, is full of bare `<` and `&`, so
there only well-formed tags and entities count.
"""

import numpy as np

from arcomem.common.jit import inner_loop
from arcomem.common.jit.instructions import lowest_bit
from arcomem.markup.names import extend_key, look_up
from arcomem.markup.vectors import WIDTH, eight_bytes, equal, find, first, wide_within

LT, GT, SLASH, EQUALS, AMPERSAND, SEMICOLON, HASH, DASH, BANG, QUESTION = b"<>/=&;#-!?"
QUOTE, APOSTROPHE, SPACE, NEWLINE, COLON, UNDERSCORE = b"\"' \n:_"
NOT_MARKUP = -1

_LONGEST_STRICT_TAG, _LONGEST_ENTITY, _LONGEST_OLD_ENTITY = 1024, 32, 6
_COMMENT, _CDATA = (int.from_bytes(start, "little") for start in (b"<!--", b"![CDATA["))
_REPLACEMENT = 0xFFFD
# Browsers take the numbers 128 to 159 for characters of Windows-1252.
_WINDOWS = np.array([*map(ord, bytes(range(128, 160)).decode("cp1252", "replace"))])


@inner_loop
def is_letter(byte: int) -> bool:
    return 97 <= byte | 32 <= 122


@inner_loop
def is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@inner_loop
def tag_name(source: np.ndarray, at: int, end: int) -> tuple[int, int]:
    """The key of the name that begins here, in lower case, and where the name ends."""
    key = 0
    while at < end and source[at] > SPACE and source[at] != GT and source[at] != SLASH:
        key = extend_key(key, source[at] | 32)
        at += 1
    return key, at


@inner_loop
def html_tag_end(source: np.ndarray, at: int, end: int) -> int:
    """Passes the attributes after a tag's name, and the `>` that no quoted value holds."""
    if at < end and source[at] == GT:
        return at + 1
    plain = _plain_tag_size(source, at)
    if 0 < plain <= end - at:
        return at + plain
    attribute = at
    while at < end:
        step = first(equal(source, at, GT) | equal(source, at, EQUALS))
        at += step
        if step == WIDTH:
            continue
        if source[at] == GT:
            return min(at + 1, end)
        name_end, at = at, at + 1
        while name_end > attribute and source[name_end - 1] <= SPACE:
            name_end -= 1
        if name_end == attribute or source[name_end - 1] == SLASH:  # then the `=` begins a name
            continue
        while at < end and source[at] <= SPACE:
            at += 1
        attribute = at = _value_end(source, at, end)
    return end


@inner_loop
def strict_tag_end(source: np.ndarray, name: int, end: int) -> int:
    """Passes `name attribute=value ...>`, so that `a<b and c>d` and `<me@home>` stay text."""
    end = find(source, name, min(end, name + _LONGEST_STRICT_TAG), LT)
    at = _strict_name_end(source, name, end)
    while at < end:
        if source[at] == GT:
            return at + 1
        if source[at] <= SPACE or (source[at] == SLASH and source[at + 1] == GT):
            at += 1
            continue
        at = _strict_name_end(source, at, end)
        if at >= end or source[at] != EQUALS:
            break
        at += 1
        at = _value_end(source, at, end)
    return NOT_MARKUP


@inner_loop
def closing_tag(source: np.ndarray, at: int, end: int, key: int) -> int:
    """Where the end tag of an element that can hold no other tags begins, or `end`."""
    at = find(source, at, end, LT)
    while at < end:
        # A name is cut short here, or a long run of `</` would be read once for each.
        if source[at + 1] == SLASH and tag_name(source, at + 2, min(end, at + WIDTH))[0] == key:
            break
        at = find(source, at + 1, end, LT)
    return at


@inner_loop
def declaration_end(source: np.ndarray, at: int, end: int, html: bool) -> int:
    """Passes a comment, a doctype or the like, whose `<` is here."""
    is_comment = eight_bytes(source, at) & 0xFFFFFFFF == _COMMENT
    if html:
        if not is_comment and source[at + 1] not in (BANG, QUESTION, SLASH):
            return NOT_MARKUP
    elif eight_bytes(source, at + 1) == _CDATA:
        return min(at + 9, end)
    elif is_comment or (source[at + 1] in (BANG, QUESTION) and is_letter(source[at + 2])):
        end = min(end, at + _LONGEST_STRICT_TAG)
    else:
        return NOT_MARKUP
    close = find(source, at, end, GT)
    while is_comment and close < end:
        dashes = close - 1 if source[close - 1] == BANG and close > at + 6 else close
        if source[dashes - 1] == DASH and source[dashes - 2] == DASH:
            break
        close = find(source, close + 1, end, GT)
    return close + 1 if close < end else end if html else NOT_MARKUP


@inner_loop
def entity(source: np.ndarray, at: int, end: int, html: bool, table: np.ndarray) -> tuple[int, int]:
    """What the `&` here stands for, as an entry of the entity table, and where it ends."""
    if source[at + 1] == HASH:
        return _numbered_entity(source, at, end)
    key, cursor = 0, at + 1
    while cursor < min(end, at + _LONGEST_ENTITY):
        if not is_letter(source[cursor]) and not is_digit(source[cursor]):
            break
        key = extend_key(key, source[cursor])
        cursor += 1
    if key and cursor < end and source[cursor] == SEMICOLON:
        known = look_up(table, extend_key(key, SEMICOLON))
        if known or not html:  # TREC has entities of its own, such as &hyph; and &blank;
            return max(known, SPACE), cursor + 1
    meaning, after, key = AMPERSAND, at + 1, 0
    if html:  # the longest of the old names, which need no semicolon
        for place in range(at + 1, min(cursor, at + 1 + _LONGEST_OLD_ENTITY)):
            key = extend_key(key, source[place])
            if look_up(table, key):
                meaning, after = look_up(table, key), place + 1
    return meaning, after


@inner_loop
def _numbered_entity(source: np.ndarray, at: int, end: int) -> tuple[int, int]:
    hexadecimal = source[at + 2] | 32 == 120
    digits = at + 3 if hexadecimal else at + 2
    cursor, code = digits, 0
    while cursor < end:
        if is_digit(source[cursor]):
            code = code * (16 if hexadecimal else 10) + source[cursor] - 48
        elif hexadecimal and 97 <= source[cursor] | 32 <= 102:
            code = code * 16 + (source[cursor] | 32) - 87
        else:
            break
        code, cursor = min(code, 0x110000), cursor + 1
    if cursor == digits:
        return AMPERSAND, at + 1
    if 128 <= code < 160:
        code = _WINDOWS[code - 128]
    elif code == 0 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        code = _REPLACEMENT
    return code, cursor + 1 if cursor < end and source[cursor] == SEMICOLON else cursor


@inner_loop
def _plain_tag_size(source: np.ndarray, at: int) -> int:
    """The bytes to the end of a short tag whose values are all in double quotes; or else 0."""
    quoted = quotes = wide_within(source, at, QUOTE, QUOTE)
    for shift in (1, 2, 4, 8, 16, 32):  # sets the bits from each opening quote to its closing one
        quoted ^= quoted << shift
    close = lowest_bit(wide_within(source, at, GT, GT) & ~quoted)
    signs, openings = wide_within(source, at, EQUALS, EQUALS) & ~quoted, quotes & quoted
    nameless = signs & ~(wide_within(source, at, SLASH + 1, 0xFF) << 1)
    return close + 1 if lowest_bit(((signs << 1) ^ openings) | nameless) > close else 0


@inner_loop
def _strict_name_end(source: np.ndarray, at: int, end: int) -> int:
    while at < end and (
        is_letter(source[at]) or is_digit(source[at]) or source[at] in (DASH, COLON, UNDERSCORE)
    ):
        at += 1
    return at


@inner_loop
def _value_end(source: np.ndarray, at: int, end: int) -> int:
    """Passes an attribute's value, quoted or bare."""
    if source[at] == QUOTE or source[at] == APOSTROPHE:
        return find(source, at + 1, end, source[at]) + 1
    while at < end and source[at] > SPACE and source[at] != GT:
        at += 1
    return at
