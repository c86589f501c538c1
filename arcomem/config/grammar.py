"""Which elements a configuration may hold, and where."""

from collections import Counter
from collections.abc import Iterator

from arcomem.common.errors import suggest
from arcomem.common.xml import Element, text_of

ROOT = "offlineConfiguration"

_PROCESS = "id class dependencies? configuration? output? forceOverwrite?"
_JOB = f"{_PROCESS} jvmArgs? maxFailedRecords?"

# As in a DTD: a child is required, or optional (?), or may repeat (*). Other elements hold text.
_CHILDREN = {
    ROOT: "processes tripleStore? hbase?",
    "hbase": "host port?",
    "tripleStore": "sesameMemory? sesameRemote? H2RDF?",
    "sesameMemory": "destination? filename?",
    "sesameRemote": "url",
    "H2RDF": "url user table",
    "processes": "standardProcess* localProcess* hbaseProcess* hdfsProcess*",
    "standardProcess": f"{_JOB} table? filter?",
    "localProcess": _PROCESS,
    "hbaseProcess": f"{_JOB} table",
    "hdfsProcess": f"{_JOB} input*",
    "dependencies": "dependency*",
    "configuration": "entry*",
    "entry": "key value",
    "filter": "mimetype?",
    "mimetype": "regex useMime?",
}
_MAY_BE_EMPTY = {"value", "jvmArgs"}


def allowed_children(tag: str) -> dict[str, str]:
    """Each child's name, with "" if it is required, "?" if optional and "*" if it may repeat."""
    rules = _CHILDREN.get(tag, "").split()
    return {rule.rstrip("?*"): rule[len(rule.rstrip("?*")) :] for rule in rules}


def grammar_faults(element: Element) -> Iterator[tuple[Element, str]]:
    """Every fault in the shape of an element and its descendants."""
    tag, allowed = element.tag, allowed_children(element.tag)
    for attribute in element.attrib:
        if not str(attribute).startswith("{"):  # such as xsi:schemaLocation
            yield element, f"<{tag}> takes elements, not the attribute '{attribute!s}'."
    if allowed:
        for text in filter(str.strip, [text_of(element), *(c.tail or "" for c in element)]):
            yield element, f"<{tag}> holds stray text: '{text.strip()[:40]}'."
    elif not text_of(element) and not len(element) and tag not in _MAY_BE_EMPTY:
        yield element, f"<{tag}> is empty."
    seen: Counter[str] = Counter()
    explained = ""
    for child in element:
        if child.tag not in allowed:
            explained += (advice := _advice(child.tag, tag))
            yield child, f"<{tag}> can't hold <{child.tag}>.{advice}"
            continue
        seen[child.tag] += 1
        if seen[child.tag] > 1 and allowed[child.tag] != "*":
            yield child, f"<{tag}> has more than one <{child.tag}>."
        yield from grammar_faults(child)
    for name, mark in allowed.items():
        if not mark and not seen[name] and f"'{name}'" not in explained:
            yield element, f"<{tag}> needs <{name}>."


def _advice(unknown: str, parent: str) -> str:
    if homes := [f"<{tag}>" for tag in _CHILDREN if unknown in allowed_children(tag)]:
        return f" It belongs in {' or '.join(homes)}."
    allowed = allowed_children(parent)
    return suggest(unknown, allowed) or f" It takes {', '.join(allowed) or 'only text'}."
