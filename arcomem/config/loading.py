"""Reads a configuration file, and reports all of its problems at once."""

from dataclasses import astuple
from pathlib import Path

from arcomem.common.errors import ConfigurationError, UsageError, suggest
from arcomem.common.xml import Element, parse_xml, text_of
from arcomem.config.grammar import ROOT, allowed_children, grammar_faults
from arcomem.config.model import Configuration, ProcessSettings
from arcomem.config.ordering import conflicts, in_order
from arcomem.config.processes import bind_class, read_process
from arcomem.config.reader import Reader, parse_count, parse_location
from arcomem.storage.workspace import Workspace
from arcomem.triples.settings import H2RDF, Embedded, SesameMemory, SesameRemote, StoreSettings

MAX_PROCESSES = 1000


def load_configuration(
    path: str | Path, workspace: Workspace | None = None, check_classes: bool = True
) -> Configuration:
    """Writes nothing and connects to nothing. With `check_classes`, it imports the modules."""
    path = Path(path)
    root = parse_xml(path)
    reader = Reader(path, workspace or Workspace.find())
    if root.tag != ROOT:
        reader.report(root, f"the outermost element must be <{ROOT}>, not <{root.tag}>.")
        raise ConfigurationError(reader.problems)
    for element, message in grammar_faults(root):
        reader.report(element, message)
    processes = _read_processes(root, reader, check_classes)
    store = _read_store(root, reader)
    host, port = reader.value(root, "hbase/host"), reader.value(root, "hbase/port", parse_count)
    if reader.problems:
        raise ConfigurationError(reader.problems)
    hbase = host if port is None else f"{host}:{port}"
    return Configuration(path.resolve(), in_order(processes), store, hbase)


def _read_processes(root: Element, reader: Reader, check_classes: bool) -> list[ProcessSettings]:
    kinds = allowed_children("processes")
    elements = [element for element in root.iterfind("processes/*") if element.tag in kinds]
    if len(elements) > MAX_PROCESSES:
        reader.report(elements[MAX_PROCESSES], f"the limit is {MAX_PROCESSES} processes.")
        return []
    processes = [read_process(element, reader) for element in elements]
    if check_classes:
        processes = [bind_class(*both, reader) for both in zip(processes, elements, strict=True)]
    ids = set(map(text_of, root.iterfind("processes/*/id")))
    for element in root.iterfind("processes/*/dependencies/dependency"):
        if (name := text_of(element)) and name not in ids:
            reader.report(element, f"no process has the id '{name}'.{suggest(name, ids)}")
    for process, message in conflicts(processes):
        reader.report(process.line, message)
    return processes


def _read_store(root: Element, reader: Reader) -> StoreSettings:
    stores = root.findall("tripleStore/*")
    if not stores:
        return Embedded()
    if len(stores) > 1:
        reader.report(stores[1], "<tripleStore> takes one store.")
    settings = _store_settings(stores[0], reader)
    if None not in astuple(settings) and (problem := settings.problem()):
        reader.report(stores[0], problem)
    return settings


def _store_settings(store: Element, reader: Reader) -> StoreSettings:
    if store.tag == "sesameRemote":
        return SesameRemote(reader.value(store, "url"))
    if store.tag == "H2RDF":
        return H2RDF(*(reader.value(store, name) for name in ("url", "user", "table")))
    if reader.value(store, "destination", _parse_destination) != "FILE":
        return SesameMemory()
    if store.find("filename") is None:
        reader.report(store, "<sesameMemory> needs <filename> when its destination is FILE.")
    return SesameMemory(reader.value(store, "filename", parse_location))


def _parse_destination(text: str) -> str:
    destinations = ["STD_OUT", "FILE"]
    if text.upper() not in destinations:
        raise UsageError(f"'{text}' is neither STD_OUT nor FILE.{suggest(text, destinations)}")
    return text.upper()
