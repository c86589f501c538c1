"""TupleFlow's stock steps and types for text.

Verifying a job imports them, so they import NumPy and the kernels only when they run.
"""

from arcomem.index.document import Document, Tag
from arcomem.index.steps.analysis import Porter2Stemmer, Stopper, TagTokenizer
from arcomem.index.steps.annotating import Annotator
from arcomem.index.steps.counting import (
    DocumentIdentifierExtractor,
    ExtentExtractor,
    FieldPostingsCounter,
    WordCounter,
)
from arcomem.index.steps.linking import ArchiveCataloguer, ArchiveLinker
from arcomem.index.steps.parsing import DocumentSource, UniversalParser
from arcomem.index.steps.types import (
    DocumentIdentifier,
    DocumentIdentifierExtent,
    DocumentSplit,
    DocumentWordPosition,
    IndexPart,
    TokenFile,
)
from arcomem.index.steps.writing import (
    DocumentStoreWriter,
    IndexWriter,
    PostingsWriter,
    SegmentPlanner,
    TokenWriter,
)

__all__ = [
    "Annotator",
    "ArchiveCataloguer",
    "ArchiveLinker",
    "Document",
    "DocumentIdentifier",
    "DocumentIdentifierExtent",
    "DocumentIdentifierExtractor",
    "DocumentSource",
    "DocumentSplit",
    "DocumentStoreWriter",
    "DocumentWordPosition",
    "ExtentExtractor",
    "FieldPostingsCounter",
    "IndexPart",
    "IndexWriter",
    "Porter2Stemmer",
    "PostingsWriter",
    "SegmentPlanner",
    "Stopper",
    "Tag",
    "TagTokenizer",
    "TokenFile",
    "TokenWriter",
    "UniversalParser",
    "WordCounter",
]
