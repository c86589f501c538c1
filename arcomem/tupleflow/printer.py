"""Prints a job as the XML that reads back as the same job."""

from typing import TYPE_CHECKING

from lxml import etree

from arcomem.common.xml import Element
from arcomem.tupleflow.model import Call, ClassRef, Input, Link, Multi
from arcomem.tupleflow.names import name_of

if TYPE_CHECKING:
    from arcomem.tupleflow.job import Job


def print_job(job: "Job") -> str:
    root = etree.Element("job")
    for name, value in job.properties.items():
        _add(root, "property", name=name, value=str(value))
    connections = _add(root, "connections")
    for each in job.connections:
        keys = {"class": each.cls, "order": each.order, "hash": each.hash}
        element = _add(connections, "connection", **keys, hashCount=each.hash_count)
        for tag, ends in ("input", each.producers), ("output", each.consumers):
            for end in ends:
                _add(
                    element, tag, stage=end.stage, endpoint=end.endpoint, assignment=end.assignment
                )
    stages = _add(root, "stages")
    for stage in job.stages:
        element = _add(stages, "stage", id=stage.id)
        declared = _add(element, "connections")
        for tag, endpoints in ("input", stage.inputs), ("output", stage.outputs):
            for point in endpoints:
                _add(declared, tag, **{"id": point.id, "class": point.cls, "order": point.order})
        _add_links(_add(element, "steps"), stage.steps)
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _add_links(parent: Element, links: list[Link]) -> None:
    for link in links:
        if isinstance(link, Call):
            element = _add(parent, "step", **{"class": link.cls})
            for setting in link.settings:
                _add(element, setting.name).text = _literal(setting.value)
        elif isinstance(link, Multi):
            element = _add(parent, "multi")
            for group in link.groups:
                _add_links(_add(element, "group"), group)
        else:
            _add(parent, "input" if isinstance(link, Input) else "output", id=link.id)


def _add(parent: Element, tag: str, /, **attributes: ClassRef | None) -> Element:
    given = {name: _literal(value) for name, value in attributes.items() if value is not None}
    return etree.SubElement(parent, tag, given)


def _literal(value: ClassRef) -> str:
    return name_of(value).replace("${", "$${")
