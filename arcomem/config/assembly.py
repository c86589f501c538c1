"""Writes a configuration from templates' processes and a user's own settings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields

from lxml import etree
from lxml.builder import E

from arcomem.common.errors import UsageError, suggest
from arcomem.common.xml import Element
from arcomem.config.grammar import ROOT
from arcomem.config.reader import parse_location
from arcomem.config.templates import field
from arcomem.process import StandardProcess
from arcomem.storage.hbase import Address
from arcomem.storage.table_names import check_table_name
from arcomem.triples.settings import H2RDF, SesameMemory, SesameRemote

STORES = {"sesameMemory": SesameMemory, "sesameRemote": SesameRemote, "H2RDF": H2RDF}
_OUTPUTS = "${workspace}/output/"


def assemble(
    processes: Sequence[Element],
    *,
    table: str | None = None,
    hbase: str | None = None,
    output: str | None = None,
    store: str | None = None,
    store_parameters: Mapping[str, str],
    options: Sequence[str] = (),
) -> bytes:
    """`options` are each ID.KEY=VALUE. `output` takes the place of the workspace's own folder."""
    root = etree.Element(ROOT)
    try:
        if hbase:
            address = Address.parse(hbase)
            root.append(E.hbase(E.host(address.host), E.port(str(address.port))))
        if store or store_parameters:
            root.append(E.tripleStore(_store(store, store_parameters)))
        root.append(E.processes(*processes))
        for process in root.iter(StandardProcess.element):
            if table and process.find("table") is None:
                process.append(E.table(check_table_name(table)))
        for element in root.iter("output", "input", "value"):
            if output and element.text and element.text.startswith(_OUTPUTS):
                element.text = element.text.replace(_OUTPUTS, f"{parse_location(output)}/")
        for option in options:
            _set(option, {field(process, "id"): process for process in processes})
    except ValueError as error:
        raise UsageError(f"a value can't be written as XML: {error}") from None
    etree.indent(root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def _store(name: str | None, parameters: Mapping[str, str]) -> Element:
    if name is None:
        raise UsageError(f"--store-{next(iter(parameters))} needs --store: {', '.join(STORES)}.")
    known = [parameter.name for parameter in fields(STORES[name])]
    if surplus := [f"--store-{key}" for key in parameters if key not in known]:
        raise UsageError(f"{name} takes no {' or '.join(surplus)}.")
    missing = [f"--store-{key}" for key in known if not parameters.get(key)]
    if missing and STORES[name] is not SesameMemory:
        raise UsageError(f"{name} needs {' and '.join(missing)}.")
    settings = STORES[name](**parameters)
    if problem := settings.problem():
        raise UsageError(problem)
    destination = {"destination": "FILE"} if parameters.get("filename") else {}
    values = destination | asdict(settings)
    return E(name, *(E(key, value) for key, value in values.items() if value))


def _set(option: str, processes: Mapping[str, Element]) -> None:
    target, equals, value = option.partition("=")
    if not equals or "." not in target.strip("."):
        raise UsageError(f"--set takes ID.KEY=VALUE, not '{option}'.")
    id = max((id for id in processes if target.startswith(f"{id}.")), key=len, default=None)
    if id is None:
        unknown = target.partition(".")[0]
        advice = suggest(unknown, processes) or f" The ids are: {', '.join(processes)}."
        raise UsageError(f"--set: no process has the id '{unknown}'.{advice}")
    key, process = target.removeprefix(f"{id}."), processes[id]
    if (entries := process.find("configuration")) is None:
        entries = etree.SubElement(process, "configuration")
    entries[:] = [entry for entry in entries if field(entry, "key") != key]
    entries.append(E.entry(E.key(key), E.value(value)))
