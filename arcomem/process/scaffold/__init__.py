"""Writes a new module, its template and its test, from the files in this folder."""

import keyword
import re
from importlib.machinery import PathFinder
from pathlib import Path
from string import Template
from sys import stdlib_module_names

import arcomem
from arcomem.common.code import own_import_path
from arcomem.common.errors import UsageError


def write_module(name: str, folder: Path) -> list[Path]:
    """`name` is spelt as WordCount, word_count or word-count. No file is overwritten."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        raise UsageError(f"'{name}' can't name a class: use letters and digits, as in WordCount.")
    words = re.split(r"[_-]|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", name)
    cls, file = "".join(word[0].upper() + word[1:] for word in words), "_".join(words).lower()
    if _is_taken(cls, file, folder):
        raise UsageError(f"Python or a library has the name '{name}' already; try My{cls}.")
    targets = {
        "module.py.txt": folder / f"{file}.py",
        "template.xml.txt": folder / f"{cls}.xml",
        "test.py.txt": folder / f"test_{file}.py",
    }
    if existing := [str(path) for path in targets.values() if path.exists()]:
        raise UsageError(f"nothing was written, as it would replace {' and '.join(existing)}.")
    folder.mkdir(parents=True, exist_ok=True)
    for source, target in targets.items():
        text = Template(Path(__file__).with_name(source).read_text())
        target.write_text(text.substitute(cls=cls, file=file))
    return list(targets.values())


def _is_taken(cls: str, file: str, folder: Path) -> bool:
    """A module's file comes first on the import path, where it would hide a library."""
    elsewhere = [entry for entry in own_import_path() if Path(entry) != folder.absolute()]
    found = PathFinder.find_spec(file, elsewhere)
    is_library = file in stdlib_module_names or bool(found and found.origin)
    return is_library or cls in arcomem.__all__ or any(map(keyword.iskeyword, [cls, file]))
