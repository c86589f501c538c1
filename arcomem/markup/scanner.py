"""Turns marked-up documents into plain text and the ranges of their fields, in one pass."""

from collections.abc import Mapping, Sequence

import numpy as np

from arcomem.common.jit import flat_kernel, inner_loop
from arcomem.markup import names
from arcomem.markup.names import (
    FIELD_SHIFT,
    HIDDEN,
    INLINE,
    LITERAL,
    PREFORMATTED,
    SECOND_SHIFT,
    look_up,
)
from arcomem.markup.syntax import (
    AMPERSAND,
    LT,
    NEWLINE,
    NOT_MARKUP,
    SLASH,
    SPACE,
    closing_tag,
    declaration_end,
    entity,
    html_tag_end,
    is_digit,
    is_letter,
    strict_tag_end,
    tag_name,
)
from arcomem.markup.texts import PADDING, Texts
from arcomem.markup.vectors import WIDTH, copy_vector, equal, first, within

_NO_BREAK_SPACE = 0xA0
_FIELD, _DOCUMENT, _BEGIN, _END, _OUTER = range(5)  # the columns of the kernel's elements


class MarkupScanner:
    """Keeps what a reader would see: no tags, comments, scripts or runs of white space.

    For an index, every tag parts words, and the content of frames counts. With `as_shown`,
    `<b>W</b>ord` is one word, and `<pre>` keeps its lines.
    """

    def __init__(self, field_of_tag: Mapping[str, str], as_shown: bool = False) -> None:
        self.fields = sorted(set(field_of_tag.values()))
        numbers = {tag: self.fields.index(field) for tag, field in field_of_tag.items()}
        self._tags = names.tag_table(numbers, as_shown)
        self._parts_words = not as_shown

    def scan(self, markup: Texts, html: Sequence[bool]) -> tuple[Texts, np.ndarray]:
        """The plain texts, and a row of (field, document, begin, end) for each start tag."""
        # An entity can be a byte shorter than its text, and the shortest tag has three bytes.
        text = np.empty(len(markup.data) * 5 // 4, np.uint8)
        elements = np.empty((len(markup.data) // 3, 5), np.int32)
        offsets = np.zeros_like(markup.offsets)
        count = _scan(
            *(markup.data, markup.offsets, np.array(html, bool), self._tags, names.entity_table()),
            *(self._parts_words, text, offsets, elements, np.empty(len(self.fields), np.int64)),
        )
        text = text[: offsets[-1] + PADDING]
        text[offsets[-1] :] = 0
        return Texts(text, offsets), elements[:count, :_OUTER].copy()


@flat_kernel
def _scan(
    source: np.ndarray,
    sources: np.ndarray,
    is_html: np.ndarray,
    tags: np.ndarray,
    entities: np.ndarray,
    parts_words: bool,
    text: np.ndarray,
    offsets: np.ndarray,
    elements: np.ndarray,
    innermost: np.ndarray,
) -> int:
    """Fills `text`, `offsets` and `elements`, and returns the number of elements."""
    to = count = 0
    for document in range(len(is_html)):
        at, end = sources[document], sources[document + 1] - 1
        html, start = is_html[document], to
        keeps_lines = not html
        literal_until = 0  # before this, a `<` is only text
        for place in range(len(innermost)):
            innermost[place] = -1
        while True:
            at, to = _copy_text(source, at, end, keeps_lines, text, to, start)
            if at >= end:
                break
            if source[at] == AMPERSAND:
                meaning, at = entity(source, at, end, html, entities)
                while meaning:
                    to = _write_character(text, to, start, meaning & (1 << SECOND_SHIFT) - 1)
                    meaning >>= SECOND_SHIFT
                continue

            closes = source[at + 1] == SLASH
            name = at + 2 if closes else at + 1
            key, kind = 0, INLINE
            if at < literal_until:
                after = NOT_MARKUP
            elif name >= end or not is_letter(source[name]):
                after = declaration_end(source, at, end, html) if name < end else NOT_MARKUP
            elif html:
                key, after = tag_name(source, name, end)
                after, kind = html_tag_end(source, after, end), look_up(tags, key)
            else:
                after = strict_tag_end(source, name, end)
                key = tag_name(source, name, after)[0]
                kind = look_up(tags, key)
            if after == NOT_MARKUP:
                at, to = at + 1, _write_character(text, to, start, LT)
                continue

            at = after
            if not kind & INLINE:
                to = _write_space(text, to, start, NEWLINE)
            elif (
                parts_words
                and to > start
                and _may_be_in_word(text[to - 1])
                and _may_be_in_word(source[at])
            ):
                to = _write_space(text, to, start, SPACE)
            if kind <= INLINE:
                continue
            opens = not closes and source[at - 2] != SLASH
            if opens and kind & HIDDEN:
                at = closing_tag(source, at, end, key)
            elif opens and html and kind & LITERAL:
                literal_until = closing_tag(source, at, end, key)
            elif kind & PREFORMATTED:
                keeps_lines = opens or not html
            field = (kind >> FIELD_SHIFT) - 1
            if field < 0:
                continue
            if opens:
                elements[count, _FIELD], elements[count, _DOCUMENT] = field, document
                elements[count, _BEGIN] = elements[count, _END] = to
                elements[count, _OUTER], innermost[field] = innermost[field], count
                count += 1
            elif closes and innermost[field] >= 0:
                elements[innermost[field], _END] = to
                innermost[field] = elements[innermost[field], _OUTER]
        text[to] = 0
        to += 1
        offsets[document + 1] = to
    return count


@inner_loop
def _copy_text(
    source: np.ndarray, at: int, end: int, keeps_lines: bool, text: np.ndarray, to: int, start: int
) -> tuple[int, int]:
    """Copies up to the next `<` or `&`, or the end, and returns both new offsets."""
    while at < end:
        blank = within(source, at, 0, SPACE)
        if blank & 1:
            to = _write_space(
                text, to, start, NEWLINE if keeps_lines and source[at] < SPACE else SPACE
            )
            at += first(~blank)
            continue
        stops = equal(source, at, LT) | equal(source, at, AMPERSAND)
        step = first(stops | within(source, at, 0, SPACE - 1) | blank & blank >> 1)
        step = min(step, end - at)
        copy_vector(source, at, text, to)
        at, to = at + step, to + step
        if step < WIDTH and stops >> step & 1:
            break
    return at, to


@inner_loop
def _write_space(text: np.ndarray, to: int, start: int, space: int) -> int:
    """Keeps one blank of a run, a newline for preference, and none at a document's start."""
    if to == start:
        return to
    if text[to - 1] <= SPACE:
        text[to - 1] = min(text[to - 1], space)
        return to
    text[to] = space
    return to + 1


@inner_loop
def _write_character(text: np.ndarray, to: int, start: int, code: int) -> int:
    if code <= SPACE or code == _NO_BREAK_SPACE:
        return _write_space(text, to, start, SPACE)
    if code < 0x80:
        text[to] = code
        return to + 1
    length = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    text[to] = 0xF00 >> length & 0xFF | code >> 6 * (length - 1)
    for place in range(1, length):
        text[to + place] = 0x80 | code >> 6 * (length - 1 - place) & 0x3F
    return to + length


@inner_loop
def _may_be_in_word(byte: int) -> bool:
    """A `<` or `&` counts, since a word may follow the tag or come of the entity."""
    return is_letter(byte) or is_digit(byte) or byte >= 0x80 or byte in (LT, AMPERSAND)
