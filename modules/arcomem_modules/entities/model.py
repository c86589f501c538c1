"""Finds people, organisations and places with a transformer from Hugging Face."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

from arcomem import ArcomemError
from arcomem_modules.entities.mentions import Mention
from arcomem_modules.entities.names import named
from arcomem_modules.entities.places import gazetteer

_TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Place", "GPE": "Place"}
_LEAST_SCORE = 0.9
_WITHIN_NAMES = ("", "-", ".", "'", "’")
_LINE, _WORD = re.compile(".+"), re.compile(r"[^\W\d_]+")
# Up to 1,000 characters, ended at a line, a sentence or a word if they can be.
_PASSAGE = re.compile(r"(?=\S)(?:.{1,1000}\Z|.{200,1000}[\n.]\s|.{1,1000}\s|.{1,1000})", re.DOTALL)


class Model:
    def __init__(self, name: str, characters: int) -> None:
        self._pipeline, self._characters = _load(name), characters

    def __call__(self, text: str) -> Iterator[Mention]:
        for passage in _passages(text[: self._characters]):
            for type, begin, end in self._spans(passage[0]):
                name = " ".join(passage[0][begin:end].split())
                known = gazetteer().places.get(name) if type == "Place" else None
                yield Mention(
                    passage.start() + begin, passage.start() + end, known or named(type, name)
                )

    def _spans(self, passage: str) -> list[tuple[str, int, int]]:
        """The model breaks names such as Berners-Lee and H.G. Wells, which are joined again."""
        spans: list[tuple[str, int, int, float]] = []
        for found in self._pipeline(passage):
            type = _TYPES.get(found["entity_group"][:3], "")
            begin, end, score = found["start"], found["end"], found["score"]
            if spans and spans[-1][0] == type and passage[spans[-1][2] : begin] in _WITHIN_NAMES:
                _, begin, _, earlier_score = spans.pop()
                score = max(score, earlier_score)
            spans.append((type, begin, end, score))
        return [span[:3] for span in spans if span[0] and span[3] >= _LEAST_SCORE]


def _passages(text: str) -> Iterator[re.Match[str]]:
    """Models learn from sentences, and would take the capitals of menus and headings for names."""
    for is_prose, group in groupby(_LINE.finditer(text), lambda line: _is_prose(line[0])):
        if is_prose:
            lines = list(group)
            yield from _PASSAGE.finditer(text, lines[0].start(), lines[-1].end())


def _is_prose(line: str) -> bool:
    words = _WORD.findall(line)
    plain = sum(len(word) for word in words if not word[0].isupper())
    return plain >= max(10, sum(map(len, words)) / 4)


@cache
def _load(name: str) -> Any:
    import torch
    from transformers import logging, pipeline

    torch.set_num_threads(1)  # the workers fill the cores already
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return pipeline("token-classification", name, aggregation_strategy="first", stride=32)
    except (OSError, ValueError) as error:
        raise ArcomemError(f"The model '{name}' can't be loaded: {error}") from None
