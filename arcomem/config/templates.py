"""Finds module templates, and gathers the processes of those that a configuration needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arcomem.common.errors import ConfigurationError, Problem, UsageError, suggest
from arcomem.common.xml import Element, parse_xml, text_of
from arcomem.config.grammar import allowed_children, grammar_faults
from arcomem.process.options import parse_boolean

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL, _IN_CHECKOUT = _PACKAGE / "configurations", _PACKAGE.parent / "configurations"
BUNDLED = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT

_DEPENDENCIES = "dependencies/dependency"


class Templates:
    """A template is a file NAME.xml that holds a process, or a whole configuration."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        """A template in one of the folders hides a later one, or a bundled one, of its name."""
        self.paths: dict[str, Path] = {}
        for folder in [*folders, BUNDLED]:
            if not folder.is_dir():
                raise UsageError(f"there is no folder of templates '{folder}'.")
            for path in sorted(folder.glob("*.[xX][mM][lL]")):
                self.paths.setdefault(path.stem, path)
        self._optional: list[Element] = []

    def gather(self, names: Sequence[str]) -> list[Element]:
        """The named templates' processes, after all that they depend on."""
        named: dict[str, Element] = {}
        for name in names:
            for process in self._read(self._path(name)):
                earlier = named.setdefault(id := field(process, "id"), process)
                if field(earlier, "class") != field(process, "class"):
                    classes = f"{field(earlier, 'class')} and {field(process, 'class')}"
                    raise UsageError(f"the templates of {classes} both have the id '{id}'.")
                named[id] = process
        gathered: dict[str, Element] = {}
        for id in named:
            self._add(id, named, gathered, [])
        for dependency in self._optional:
            if text_of(dependency) not in gathered:
                _remove(dependency)
        return list(gathered.values())

    def _add(
        self, id: str, named: dict[str, Element], gathered: dict[str, Element], users: list[str]
    ) -> None:
        if id in users:
            raise UsageError(f"the dependencies form a cycle: {' -> '.join([*users, id])}.")
        if id not in gathered:
            process = named[id] if id in named else self._with_id(id, users[-1])
            for dependency in process.iterfind(_DEPENDENCIES):
                if dependency not in self._optional or text_of(dependency) in named:
                    self._add(text_of(dependency), named, gathered, [*users, id])
            gathered[id] = process

    def _path(self, name: str) -> Path:
        if (bare := name.removesuffix(".xml").rpartition(".")[2]) in self.paths:
            return self.paths[bare]
        if Path(f"{bare}.xml").is_file():
            raise UsageError(f"to use {bare}.xml from the working folder, add `--templates .`")
        advice = suggest(bare, self.paths) or " `arcomem modules` lists the modules."
        raise UsageError(f"there is no template {bare}.xml.{advice}")

    def _with_id(self, id: str, user: str) -> Element:
        for path in self.paths.values():
            ids = []
            with suppress(ConfigurationError):  # such as the file that is being written
                ids = [field(process, "id") for process in _processes(parse_xml(path))]
            if ids == [id]:
                return self._read(path)[0]
        raise UsageError(f"'{user}' depends on '{id}', but no readable template has that id.")

    def _read(self, path: Path) -> list[Element]:
        root = parse_xml(path)
        for dependency in root.iter("dependency"):
            try:
                if parse_boolean(str(dependency.attrib.pop("optional", "false")).strip()):
                    self._optional.append(dependency)
            except UsageError as error:
                raise _refusal(path, [(dependency, str(error))]) from None
        if not (processes := list(_processes(root))):
            raise UsageError(f"{path} is no template: it holds no process.")
        if faults := list(grammar_faults(root)):
            raise _refusal(path, faults)
        for element in root.iter():  # the configuration will be saved in another folder
            element.text = text_of(element).replace("${config}", str(path.parent.resolve()))
        return processes


def field(element: Element, name: str) -> str:
    return (element.findtext(name) or "").strip()


def _processes(root: Element) -> Iterator[Element]:
    return root.iter(*allowed_children("processes"))


def _refusal(path: Path, faults: Sequence[tuple[Element, str]]) -> ConfigurationError:
    return ConfigurationError(Problem(str(path), e.sourceline, text) for e, text in faults)  # type: ignore[arg-type]


def _remove(element: Element) -> None:
    """Takes its parent too, if that is left empty."""
    if (parent := element.getparent()) is not None:
        parent.remove(element)
        if not len(parent):
            _remove(parent)
