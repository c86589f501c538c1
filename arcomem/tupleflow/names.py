"""The names of the stock steps and types, as Galago's job files spell them."""

import sys
from pathlib import Path

from arcomem.common.code import load_class
from arcomem.common.errors import UsageError, suggest

_GENERAL, _TEXT = "arcomem.tupleflow.stock", "arcomem.index.steps"

# Modules are named, not imported, so a job loads the text steps only if it uses them.
STOCK = {
    "galago.tupleflow.FileSource": _GENERAL,
    "galago.tupleflow.Sorter": _GENERAL,
    "galago.tupleflow.TextWriter": _GENERAL,
    "galago.parse.WordCountReducer": _GENERAL,
    "galago.types.FileName": _GENERAL,
    "galago.types.WordCount": _GENERAL,
    "galago.parse.Document": _TEXT,
    "galago.parse.ArchiveCataloguer": _TEXT,
    "galago.parse.ArchiveLinker": _TEXT,
    "galago.parse.UniversalParser": _TEXT,
    "galago.parse.TagTokenizer": _TEXT,
    "galago.parse.Stopper": _TEXT,
    "galago.parse.Porter2Stemmer": _TEXT,
    "galago.parse.FieldPostingsCounter": _TEXT,
    "galago.parse.WordCounter": _TEXT,
    "galago.parse.DocumentIdentifierExtractor": _TEXT,
    "galago.parse.DocumentSource": _TEXT,
    "galago.parse.ExtentExtractor": _TEXT,
    "galago.index.TokenWriter": _TEXT,
    "galago.index.SegmentPlanner": _TEXT,
    "galago.index.Annotator": _TEXT,
    "galago.index.PostingsWriter": _TEXT,
    "galago.index.IndexWriter": _TEXT,
    "galago.store.DocumentStoreWriter": _TEXT,
    "galago.types.DocumentIdentifier": _TEXT,
    "galago.types.DocumentIdentifierExtent": _TEXT,
    "galago.types.DocumentSplit": _TEXT,
    "galago.types.DocumentWordPosition": _TEXT,
    "galago.types.IndexPart": _TEXT,
    "galago.types.TokenFile": _TEXT,
}
_BY_CLASS = {name.rpartition(".")[2]: name for name in STOCK}


def find_class(name: str | type) -> type:
    """A stock class, by its bare name or under any Galago package, or else a user's class."""
    if isinstance(name, type):
        return name
    package, _, bare = name.rpartition(".")
    if package and not f"{package}.".startswith(("galago.", "org.galagosearch.")):
        return _load_users(name, bare)
    if bare not in _BY_CLASS:
        hint = suggest(bare, _BY_CLASS) or " Name your own classes as module.Class."
        raise UsageError(f"there is no stock class '{name}'.{hint}")
    return load_class(f"{STOCK[_BY_CLASS[bare]]}.{bare}")


def _load_users(name: str, bare: str) -> type:
    """`org.types.Word` is in the module `org.types` or, as in Java, in `org/types/Word.py`."""
    try:
        return load_class(name)
    except UsageError:
        folders = getattr(sys.modules.get(name.rpartition(".")[0]), "__path__", ())
        if not any(Path(folder, f"{bare}.py").is_file() for folder in folders):
            raise
    return load_class(f"{name}.{bare}")


def name_of(cls: str | type) -> str:
    """The name by which a job file finds the class."""
    if isinstance(cls, str):
        return cls
    stock = _BY_CLASS.get(cls.__name__)
    if stock and cls.__module__.startswith(STOCK[stock]):
        return stock
    return f"{cls.__module__}.{cls.__qualname__}"
