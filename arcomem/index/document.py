"""What flows between the text steps: documents, one at a time or as a batch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from arcomem.common.errors import ArcomemError
from arcomem.index.analysis import NO_STEMMER, Analyzer

if TYPE_CHECKING:
    from arcomem.index.tokens import Tokens
    from arcomem.markup.texts import Texts

METADATA = ("url", "title", "date", "mimetype", "digest")  # what an index keeps
UNANALYSED = Analyzer(NO_STEMMER)


class Tag(NamedTuple):
    """A field's extent: the terms from `begin` up to `end`."""

    name: str
    begin: int
    end: int


@dataclass(frozen=True)
class DocumentBatch:
    """Documents by columns, for the stock steps."""

    identifiers: Sequence[str]
    texts: "Texts"
    html: Sequence[bool]
    metadata: Mapping[str, Sequence[str]] = field(default_factory=dict)
    scores: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    tokenized: "Tokens | None" = None
    analyzer: Analyzer = UNANALYSED

    @property
    def tokens(self) -> "Tokens":
        if self.tokenized is None:
            raise ArcomemError("the documents have no terms; put a TagTokenizer before this step.")
        return self.tokenized

    @property
    def plain_texts(self) -> "Texts":
        _ = self.tokens  # without which the texts are still markup
        return self.texts

    def column(self, name: str) -> Sequence[str]:
        return self.metadata.get(name) or [""] * len(self)

    @property
    def nbytes(self) -> int:
        return self.texts.data.nbytes + (self.tokenized.numbers.nbytes if self.tokenized else 0)

    def __len__(self) -> int:
        return len(self.identifiers)

    def __iter__(self) -> Iterator["Document"]:
        tokenized = self.tokenized.by_document() if self.tokenized else None
        for row, text in enumerate(self.texts):
            terms, tags = next(tokenized) if tokenized else (None, [])
            metadata = {name: values[row] for name, values in self.metadata.items() if values[row]}
            scores = {name: s for name, all in self.scores.items() if (s := all[row]) is not None}
            identifier, html = self.identifiers[row], self.html[row]
            yield Document(identifier, text, metadata, terms, tags, scores, html, self.analyzer)


@dataclass
class Document:
    """`text` is markup until the TagTokenizer, which makes it plain and sets `terms` and `tags`."""

    identifier: str
    text: str
    metadata: dict[str, str] = field(default_factory=dict)
    terms: list[str | None] | None = field(default=None, repr=False)  # None for a stopped word
    tags: list[Tag] = field(default_factory=list, repr=False)
    scores: dict[str, float] = field(default_factory=dict, repr=False)  # become `#scores:NAME()`
    html: bool = field(default=False, repr=False)  # if not, only well-formed tags are markup
    analyzer: Analyzer = field(default=UNANALYSED, repr=False)  # what was done to its terms

    batch_type = DocumentBatch

    @staticmethod
    def to_batch(documents: Sequence["Document"]) -> DocumentBatch:
        from arcomem.index.tokens import Tokens
        from arcomem.markup.texts import Texts

        keys = dict.fromkeys(key for document in documents for key in document.metadata)
        names = dict.fromkeys(name for document in documents for name in document.scores)
        tokenized = any(document.terms is not None for document in documents)
        analyzers = (each.analyzer for each in documents if each.analyzer != UNANALYSED)
        return DocumentBatch(
            [str(document.identifier) for document in documents],
            Texts.of_strings([document.text for document in documents]),
            [document.html for document in documents],
            {key: [str(each.metadata.get(key, "")) for each in documents] for key in keys},
            {name: [document.scores.get(name) for document in documents] for name in names},
            Tokens.of(documents) if tokenized else None,
            next(analyzers, UNANALYSED),
        )
