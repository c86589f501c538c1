"""Reads one process element, and checks it against the class that it names."""

import re
from dataclasses import replace
from typing import Any

from arcomem.common.code import source_files
from arcomem.common.errors import UsageError
from arcomem.common.xml import Element, text_of
from arcomem.config.model import TABLE_PREFIX, ProcessSettings
from arcomem.config.reader import Reader, parse_count, parse_location
from arcomem.engines import JvmArgs
from arcomem.process import LocalProcess, Process, StandardProcess
from arcomem.process.options import parse_boolean, read_option, with_defaults
from arcomem.process.registry import load_process, resolve
from arcomem.storage.table_names import DEFAULT_TABLE, check_table_name

# What Hadoop and mrjob call these methods. Left uncalled, they would silently change the result.
_OTHER_NAMES = {
    "reduce": "reducer",
    "mapper_init": "setup",
    "mapper_final": "teardown",
    "reducer_init": "setup",
    "reducer_final": "teardown",
}


def read_process(element: Element, reader: Reader) -> ProcessSettings:
    default_table = DEFAULT_TABLE if element.tag == StandardProcess.element else None
    inputs = [f"input[{number + 1}]" for number in range(len(element.findall("input")))]
    dependencies = map(text_of, element.iterfind("dependencies/dependency"))
    return ProcessSettings(
        element=element.tag,
        line=element.sourceline,  # type: ignore[arg-type]
        id=reader.value(element, "id", default=""),
        class_name=reader.value(element, "class", default=""),
        dependencies=tuple(dict.fromkeys(filter(None, dependencies))),
        jvm=reader.value(element, "jvmArgs", JvmArgs.parse, JvmArgs()),
        table=reader.value(element, "table", check_table_name, default_table),
        mimetype_regex=reader.value(element, "filter/mimetype/regex", _parse_regex),
        use_mime=reader.value(element, "filter/mimetype/useMime", parse_boolean, False),
        inputs=tuple(reader.value(element, path, parse_location, "") for path in inputs),
        output=reader.value(element, "output", _parse_output),
        force_overwrite=reader.value(element, "forceOverwrite", parse_boolean, False),
        max_failed_records=reader.value(element, "maxFailedRecords", parse_count, 0),
    )


def bind_class(settings: ProcessSettings, element: Element, reader: Reader) -> ProcessSettings:
    """The settings with the class's dotted name, and with its options read by their types."""
    name = settings.class_name
    for class_element in element.findall("class")[:1] if name else []:
        with reader.blaming(class_element):
            process = load_process(name, [reader.folder])
            known = len(reader.problems)
            config = _read_options(process, element, reader)
            _check_fit(process, settings)
            if len(reader.problems) == known:
                process.check(config)
            files = tuple(map(str, source_files(process)))
            return replace(settings, class_name=resolve(name), code_files=files, config=config)
    return settings


def _check_fit(process: type[Process], settings: ProcessSettings) -> None:
    name = settings.class_name
    if process.element != settings.element:
        raise UsageError(f"'{name}' belongs in <{process.element}>, not <{settings.element}>.")
    if not (process.defines("run") or process.defines("mapper")):
        method = "run" if issubclass(process, LocalProcess) else "mapper"
        raise UsageError(f"'{name}' has no {method}() method.")
    for other, ours in _OTHER_NAMES.items():
        if process.defines(other) and not process.defines(ours):
            raise UsageError(f"'{name}' has {other}(), which nothing calls. Name it {ours}().")
    if process.needs_output and not settings.output:
        raise UsageError(f"'{name}' needs an <output>.")
    if settings.output_table and (process.defines("run") or process.defines("write")):
        raise UsageError(f"'{name}' writes files, so its <output> must be a folder.")


def _read_options(process: type[Process], element: Element, reader: Reader) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for entry in element.iterfind("configuration/entry"):
        key_element, value = entry.find("key"), entry.find("value")
        if key_element is None or value is None:
            continue  # the grammar has reported it
        if (key := text_of(key_element)) in given:
            reader.report(key_element, f"the option '{key}' is set twice.")
        given[key] = None
        with reader.blaming(value if key in process.options else key_element):
            given[key] = read_option(process, key, reader.text(value))
    with reader.blaming(element):
        return with_defaults(process, given)
    return given


def _parse_regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"'{text}' is not a regular expression: {error}.") from None
    return text


def _parse_output(text: str) -> str:
    if text.startswith(TABLE_PREFIX):
        return TABLE_PREFIX + check_table_name(text.removeprefix(TABLE_PREFIX).strip())
    return parse_location(text)
