"""Takes a batch of documents from markup to plain text, titles, fields and numbered words."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arcomem.index.analysis.vocabulary import Vocabulary
from arcomem.index.analysis.words import split_words
from arcomem.index.document import UNANALYSED, DocumentBatch
from arcomem.index.tokens import Tokens
from arcomem.markup.scanner import MarkupScanner
from arcomem.markup.texts import Texts

_MOST_WORDS = 2**19  # past this, a fresh vocabulary keeps memory flat
_LONGEST_TITLE = 500  # bytes


class Tokenizer:
    def __init__(self, field_of_tag: Mapping[str, str]) -> None:
        self._scanner = MarkupScanner(field_of_tag)
        self._vocabulary = Vocabulary()

    def tokenize(self, batch: DocumentBatch) -> DocumentBatch:
        if len(self._vocabulary.words) > _MOST_WORDS:
            self._vocabulary = Vocabulary()
        texts, elements = self._scanner.scan(batch.texts, batch.html)
        begins, ends = split_words(texts)
        numbers = self._vocabulary.number(texts.data, begins, ends)
        starts = begins.searchsorted(texts.offsets.astype(np.int32))
        fields, metadata = {}, dict(batch.metadata)
        for number, name in enumerate(self._scanner.fields):
            rows = elements[elements[:, 0] == number, 1:]
            if not len(rows):
                continue
            if name == "title":
                metadata[name] = _titles(texts, rows, [*batch.column(name)])
            rows[:, 1:] = begins.searchsorted(rows[:, 1:]) - starts[rows[:, :1]]
            fields[name] = rows
        tokens = Tokens(self._vocabulary.words, numbers, starts, fields)
        return replace(batch, texts=texts, metadata=metadata, tokenized=tokens, analyzer=UNANALYSED)


def _titles(texts: Texts, elements: np.ndarray, titles: list[str]) -> list[str]:
    """Gives each document that has no title yet the text of its first title element."""
    for document, begin, end in elements.tolist():
        if not titles[document]:
            text = texts.between(begin, min(end, begin + _LONGEST_TITLE))
            titles[document] = " ".join(text.rstrip("\ufffd").split())
    return titles
