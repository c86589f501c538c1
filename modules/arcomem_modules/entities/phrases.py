"""Finds many phrases in a text at once."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

_GAP = re.compile(r"\s\s+")
_JOINED = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]{2}")  # these scripts have no spaces


class Phrases:
    """Matches whole words, in their exact case, however they are spaced, with either apostrophe."""

    def __init__(self, phrases: Iterable[str]) -> None:
        from ahocorasick_rs import AhoCorasick

        self._phrases = list(phrases)
        self._automaton = AhoCorasick(map(_plain, self._phrases))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each occurrence's begin, end and phrase. Of two that overlap, both are given."""
        flat = _plain(f".{text}")[1:]  # the dot keeps a leading space
        matches = [
            match
            for match in self._automaton.find_matches_as_indexes(flat, overlapping=True)
            if not any(edge and _JOINED.match(flat, edge - 1) for edge in match[1:])
        ]
        gaps = [gap.span() for gap in _GAP.finditer(text)] if matches else []
        dropped = [0, *accumulate(end - begin - 1 for begin, end in gaps)]
        flat_gaps = [end - lost for (_, end), lost in zip(gaps, dropped[1:], strict=True)]
        for number, *edges in matches:
            begin, end = (edge + dropped[bisect_right(flat_gaps, edge)] for edge in edges)
            yield begin, end, self._phrases[number]


def _plain(text: str) -> str:
    return " ".join(text.split()).replace("’", "'")
