"""The steps that turn a document's markup into terms."""

from collections.abc import Iterator
from dataclasses import replace

from arcomem import storage
from arcomem.common.text import open_text
from arcomem.index.analysis import NO_STEMMER, PORTER2, Analyzer
from arcomem.index.document import Document, DocumentBatch
from arcomem.index.layout import check_name
from arcomem.tupleflow import InputPath, Parameter, StandardStep

FIELD_OF_TAG = {
    **dict.fromkeys(["title", "headline", "hl", "ttl"], "title"),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], "heading"),
}


class TagTokenizer(StandardStep):
    """Makes the text plain, and finds its words and fields. Each <field> names a further tag."""

    input_type = output_type = Document
    self_contained = True
    field = Parameter(lambda tag: check_name(tag.lower()), many=True)

    def setup(self) -> None:
        from arcomem.index.analysis.tokenizer import Tokenizer

        self._tokenizer = Tokenizer(FIELD_OF_TAG | {tag: tag for tag in self.field})

    def process_batch(self, batch: DocumentBatch) -> Iterator[DocumentBatch]:
        yield self._tokenizer.tokenize(batch)


class _TermStep(StandardStep):
    """Applies an analyzer once to each distinct word, and records that it did."""

    input_type = output_type = Document
    self_contained = True

    def analyzer(self) -> Analyzer:
        raise NotImplementedError

    def setup(self) -> None:
        self._analyzer = self.analyzer()
        self._words: list[str] = []
        self._terms: list[str] = []

    def process_batch(self, batch: DocumentBatch) -> Iterator[DocumentBatch]:
        if batch.tokens.vocabulary is not self._words:
            self._words, self._terms = batch.tokens.vocabulary, []
        self._terms += self._analyzer.terms_of(self._words[len(self._terms) :], stopped="")
        tokens = replace(batch.tokens, vocabulary=self._terms)
        yield replace(batch, tokenized=tokens, analyzer=batch.analyzer.then(self._analyzer))


class Stopper(_TermStep):
    """Blanks each <word>, and those in each <filename>. Later words keep their positions."""

    word = Parameter(many=True)
    filename = InputPath(many=True, names=["filename", "file"])

    def analyzer(self) -> Analyzer:
        lines: list[str] = []
        for location in self.filename:
            with storage.fetched(location) as path:
                lines += open_text(path)
        # Snowball's lists have comments after a bar, and most others after a hash.
        listed = [line.partition("|")[0].partition("#")[0] for line in lines]
        return Analyzer(NO_STEMMER, Analyzer(NO_STEMMER).words(" ".join([*self.word, *listed])))


class Porter2Stemmer(_TermStep):
    """Stems English, or with <language> any other for which Snowball has a stemmer."""

    language = Parameter(str, PORTER2)

    def check(self) -> None:
        self.analyzer()

    def analyzer(self) -> Analyzer:
        return Analyzer(self.language)
