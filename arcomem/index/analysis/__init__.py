"""From text to words, and from words to index terms."""

from arcomem.index.analysis.analyzer import NO_STEMMER, PORTER2, Analyzer, Span, word_bounds
from arcomem.index.analysis.folding import fold

__all__ = ["NO_STEMMER", "PORTER2", "Analyzer", "Span", "fold", "word_bounds"]
