"""Reads a job file, in the spellings of both Galago's wiki and its guidebook."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcomem.common.errors import suggest
from arcomem.common.xml import MAX_BYTES, Element, parse_xml, text_of
from arcomem.tupleflow.faults import Faults
from arcomem.tupleflow.model import (
    Call,
    Connection,
    End,
    Endpoint,
    Input,
    Link,
    Mention,
    Multi,
    Output,
    Setting,
    Stage,
)

if TYPE_CHECKING:
    from arcomem.tupleflow.job import Job

MAX_ELEMENTS = 5000  # apart from steps' parameters
_REFERENCE = re.compile(r"\$\$\{|\$\{([^${}]*)\}")


class JobReader:
    """Fills a job from XML. It notes each fault and reads on; what is missing becomes ""."""

    def __init__(self, job: "Job") -> None:
        self._job = job
        self._faults = Faults(job.name, [])
        self._elements = self._expanded = 0

    def read(self, source: Path | bytes, properties: Mapping[str, str]) -> None:
        job, root = self._job, parse_xml(source, self._job.name)
        if root.tag != "job":
            self._faults.stop(_line(root), f"the root element must be <job>, not <{root.tag}>.")
        sections = list(self._children(root, "property", "connections", "stages"))
        job.properties.update(properties)
        for element in root.findall("property"):
            name, value = self._attributes(element, "name", "value!")
            if name not in properties:
                job.properties[name] = value
        for section in sections:
            if section.tag == "stages":
                job.stages += map(self._stage, self._children(section, "stage"))
            elif section.tag == "connections":
                job.connections += map(self._connection, self._children(section, "connection"))
        job.problems = self._faults.problems

    def _connection(self, element: Element) -> Connection:
        cls, order, key, count = self._attributes(element, "class", "order?", "hash?", "hashCount?")
        connection = Connection(cls, order, [], [], key or None, count or None, line=_line(element))
        for end in self._children(element, "input", "output"):
            if end.tag == "input":
                values = self._attributes(end, "stage", "endpoint")
                connection.producers.append(End(*values, line=_line(end)))
            else:
                stage, endpoint, how = self._attributes(end, "stage", "endpoint", "assignment")
                connection.consumers.append(End(stage, endpoint, how.lower(), line=_line(end)))
        return connection

    def _stage(self, element: Element) -> Stage:
        (id,) = self._attributes(element, "id")
        stage = Stage(id, line=_line(element))
        for part in self._children(element, "connections", "dependencies", "steps"):
            if part.tag == "steps":
                stage.steps += self._links(part, stage)
                continue
            for child in self._children(part, "input", "output"):
                if part.tag == "dependencies":
                    (id,) = self._attributes(child, "id")
                    stage.mentions.append(Mention(child.tag, id, _line(child)))
                else:
                    values = self._attributes(child, "id", "class", "order?")
                    endpoints = stage.inputs if child.tag == "input" else stage.outputs
                    endpoints.append(Endpoint(*values, line=_line(child)))
        return stage

    def _links(self, parent: Element, stage: Stage) -> Iterator[Link]:
        for element in self._children(parent, "input", "step", "multi", "output", "write", "split"):
            if element.tag == "step":
                yield self._call(element, stage)
            elif element.tag == "multi":
                groups = (self._links(group, stage) for group in self._children(element, "group"))
                yield Multi(*groups, line=_line(element))
            else:
                (id,) = self._attributes(element, "id")
                yield (Input if element.tag == "input" else Output)(id, line=_line(element))

    def _call(self, element: Element, stage: Stage) -> Call:
        cls, data = self._attributes(element, "class", "data?")
        if data:
            stage.mentions.append(Mention("input", data, _line(element)))
        call = Call(cls, line=_line(element))
        for child in element:
            if len(child):
                self._fault(child, f"<{child.tag}> must hold text; repeat it to make a list.")
            value = self._substitute(text_of(child), child)
            call.settings.append(Setting(child.tag, value, line=_line(child)))
        return call

    def _children(self, parent: Element, *tags: str) -> Iterator[Element]:
        for child in parent:
            self._elements += 1
            if self._elements > MAX_ELEMENTS:
                message = f"a job may have {MAX_ELEMENTS:,} elements, apart from steps' parameters."
                self._faults.stop(_line(child), message)
            if child.tag in tags:
                yield child
            else:
                hint = suggest(child.tag, tags) or f" It may hold {', '.join(tags)}."
                self._fault(child, f"<{parent.tag}> can't hold <{child.tag}>.{hint}")

    def _attributes(self, element: Element, *wanted: str) -> list[str]:
        """The attributes' values. One marked "?" may be absent, and one marked "!" may be empty."""
        names = [name.rstrip("?!") for name in wanted]
        meant = ""
        for given in map(str, element.attrib):
            if given not in names:
                meant += (hint := suggest(given, names))
                self._fault(element, f"<{element.tag}> has no attribute '{given}'.{hint}")
        values = []
        for name, marked in zip(names, wanted, strict=True):
            values.append(self._substitute(element.get(name, "").strip(), element))
            missing = name not in element.attrib if marked.endswith("!") else not values[-1]
            if missing and not marked.endswith("?") and f"'{name}'" not in meant:
                self._fault(element, f"<{element.tag}> needs the attribute '{name}'.")
        return values

    def _substitute(self, text: str, element: Element) -> str:
        """Replaces `${name}` with the property's value, and `$${` with `${`."""
        properties = self._job.properties

        def replacement(match: re.Match[str]) -> str:
            if (name := match[1]) is None:
                return "${"
            if name not in properties:
                self._fault(element, f"there is no property '{name}'.{suggest(name, properties)}")
                return match[0]
            self._expanded += len(properties[name])
            if self._expanded > MAX_BYTES:
                message = f"properties expand to more than the limit of {MAX_BYTES >> 20} MB."
                self._faults.stop(_line(element), message)
            return properties[name]

        return _REFERENCE.sub(replacement, text)

    def _fault(self, element: Element, message: str) -> None:
        self._faults.add(_line(element), message)


def _line(element: Any) -> int:
    return element.sourceline
