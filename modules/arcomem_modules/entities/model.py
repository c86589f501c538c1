"""Finds people, organisations and places with a transformer from Hugging Face."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from arcomem import ArcomemError
from arcomem_modules.entities.mentions import Mention
from arcomem_modules.entities.names import named
from arcomem_modules.entities.places import gazetteer

_TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Place", "GPE": "Place"}
_LEAST_SCORE = 0.9
# Up to 1,000 characters, ended at a line, a sentence or a word if they can be.
_PASSAGE = re.compile(r"(?=\S)(?:.{1,1000}\Z|.{200,1000}[\n.]\s|.{1,1000}\s|.{1,1000})", re.DOTALL)


class Model:
    def __init__(self, name: str, characters: int) -> None:
        self._pipeline, self._characters = _load(name), characters

    def __call__(self, text: str) -> Iterator[Mention]:
        for passage in _PASSAGE.finditer(text, 0, self._characters):
            for found in self._pipeline(passage[0]):
                type = _TYPES.get(found["entity_group"][:3])
                begin, end = passage.start() + found["start"], passage.start() + found["end"]
                if type and found["score"] >= _LEAST_SCORE:
                    name = " ".join(text[begin:end].split())
                    known = gazetteer().places.get(name) if type == "Place" else None
                    yield Mention(begin, end, known or named(type, name))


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
