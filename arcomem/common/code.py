"""Loads users' classes, and tells when their code has changed."""

import ast
import importlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from arcomem import __version__
from arcomem.common.errors import UsageError, suggest
from arcomem.common.fingerprint import fingerprint

_PRODUCT = ("arcomem", "arcomem_modules")
_FINDS_UNNAMED_CLASSES = re.compile(rb"__subclasses__|__init_subclass__|globals\(|sys\.modules")
_folders: list[str] = []
_imported: dict[str, tuple[Path, bytes]] = {}  # users' modules, with their source at import


def use_folders(folders: Iterable[str | Path]) -> None:
    """Puts users' folders on the import path, in place of the previous ones.

    A long-lived process must not run stale code, so edited or displaced modules are forgotten.
    """
    wanted = [str(Path(folder).resolve()) for folder in folders]
    edited = any(_source(path) != source for path, source in _imported.values())
    if wanted == _folders and not edited:
        return
    for name in list(_user_modules()):
        del sys.modules[name]
    _imported.clear()
    sys.path[:] = wanted + own_import_path()
    _folders[:] = wanted


def note_imports() -> None:
    """Remembers the source of users' modules, however they were imported, to notice edits by."""
    for name in set(_user_modules()).difference(_imported):
        path = Path(inspect.getfile(sys.modules[name]))
        _imported[name] = path, _source(path)


def own_import_path() -> list[str]:
    """This process's import path as it would be without users' folders."""
    path = list(sys.path)
    for folder in set(_folders).intersection(path):
        path.remove(folder)
    return [str(Path(entry).absolute()) for entry in path]


def load_class(dotted: str, folders: Iterable[str | Path] | None = None) -> type:
    """Imports `package.module.Class`, from `folders` or else from those in use."""
    if folders is not None:
        use_folders(folders)
    module_name, _, class_name = dotted.rpartition(".")
    if not all(part.isidentifier() for part in dotted.split(".")) or not module_name:
        raise UsageError(f"'{dotted}' is not a class name such as 'my_module.MyClass'.")
    if module_name not in sys.modules:
        _import(module_name)
    members = vars(sys.modules[module_name])
    found = getattr(sys.modules[module_name], class_name, None)
    if not isinstance(found, type):
        classes = [name for name, member in members.items() if isinstance(member, type)]
        raise UsageError(
            f"module '{module_name}' has no class '{class_name}'.{suggest(class_name, classes)}"
        )
    return found


def code_fingerprint(cls: type) -> str:
    """Changes with the class's source files, but not with other classes that they never use."""
    sources = source_files(cls)
    own = Path(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
    if own in sources and cls.__module__.partition(".")[0] not in _PRODUCT:
        # The product's files, among the bases, know nothing of a user's classes.
        product = Path(__file__).parents[1]
        others = b" ".join(
            text for path, text in sources.items() if path != own and product not in path.parents
        )
        sources[own] = _without_unused_classes(
            sources[own], cls.__qualname__.encode() + b" " + others
        )
    return fingerprint(__version__, cls.__qualname__, sorted(sources.values()))


def source_files(cls: type) -> dict[Path, bytes]:
    """The class's file, its bases' files, and the user's files that they import."""
    sources: dict[Path, bytes] = {}
    for base in cls.__mro__:
        module = sys.modules.get(base.__module__)
        if file := getattr(module, "__file__", None):
            _collect_sources(Path(file), base.__module__, sources)
    return sources


def _import(module_name: str) -> None:
    importlib.invalidate_caches()
    # Bytecode would litter users' folders, and misses an edit made within the same second.
    writes_bytecode = sys.dont_write_bytecode
    sys.dont_write_bytecode |= module_name.partition(".")[0] not in _PRODUCT
    try:
        importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise UsageError(_import_failure(module_name, error)) from error
    finally:
        sys.dont_write_bytecode = writes_bytecode
    note_imports()


def _import_failure(module_name: str, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
        beside = [path.stem for folder in _folders for path in Path(folder).glob("*.py")]
        return f"there is no Python module '{module_name}'.{suggest(module_name, beside)}"
    frames = inspect.getinnerframes(error.__traceback__) if error.__traceback__ else []
    own = [frame for frame in frames if frame.filename.startswith(tuple(_folders))]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"importing '{module_name}' failed: {type(error).__name__}: {error}{place}"


def _user_modules() -> Iterator[str]:
    """The names of the imported modules that were found through users' folders."""
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and top not in _PRODUCT and any(file.startswith(f"{f}/{top}") for f in _folders):
            yield name


def _collect_sources(path: Path, module_name: str, sources: dict[Path, bytes]) -> None:
    if path in sources:
        return
    sources[path] = _source(path)
    parts = module_name.split(".")
    if parts[0] == "arcomem" or parts[0] in sys.stdlib_module_names or path.suffix != ".py":
        return  # the version stands for these
    package = parts if path.name == "__init__.py" else parts[:-1]
    root = path.parents[len(package)]
    for imported in _imports(sources[path], package):
        if str(root) in _folders or imported[:1] == parts[:1]:
            stem = root.joinpath(*imported)
            for file in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
                if file.is_file():
                    _collect_sources(file, ".".join(imported), sources)


def _without_unused_classes(source: bytes, users: bytes) -> bytes:
    """The source less its plain top-level classes that neither the rest nor `users` name."""
    if _FINDS_UNNAMED_CLASSES.search(source + users):
        return source
    lines = source.splitlines(keepends=True)
    try:
        unused = [
            node
            for node in ast.parse(source).body
            if isinstance(node, ast.ClassDef) and not (node.decorator_list or node.keywords)
        ]
    except (SyntaxError, ValueError):
        return source
    while True:
        dropped = {n for node in unused for n in range(node.lineno - 1, node.end_lineno or 0)}
        kept = b"".join(line for number, line in enumerate(lines) if number not in dropped)
        words = set(re.findall(r"\w+", (kept + b" " + users).decode(errors="replace")))
        if not any(node.name in words for node in unused):
            return kept
        unused = [node for node in unused if node.name not in words]


def _imports(source: bytes, package: list[str]) -> Iterator[list[str]]:
    """Every dotted name in the source's import statements that might be a module."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return  # the import will report it
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = package[: len(package) - node.level + 1] if node.level else []
            origin = origin + (node.module.split(".") if node.module else [])
            yield from [origin, *([*origin, alias.name] for alias in node.names)]


def _source(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
