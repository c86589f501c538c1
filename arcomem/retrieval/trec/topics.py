"""Reads files of queries: TSV or CSV, TREC topics, JSON lines, and Galago's parameters."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arcomem.common.errors import UsageError, suggest
from arcomem.common.text import open_text
from arcomem.index.scorers import SCORERS
from arcomem.retrieval.language.settings import MODELS, MODES
from arcomem.retrieval.trec.tables import ID_KEYS, named_columns, table_rows

FIELDS = ("title", "desc", "narr")

_TEXT_KEYS = ("text", "query", "title")
_TREC_LABEL = re.compile(r"^\s*(?:Number|Topic|Description|Narrative)\s*:", re.IGNORECASE)
_QUERY_TYPES = {"complex": None} | {mode: mode for mode in MODES}


class Topic(NamedTuple):
    """A query, and whichever search options and indexes the file sets for it."""

    id: str
    text: str
    place: str
    options: dict[str, Any]
    indexes: tuple[str, ...] = ()


def read_topics(path: Path, field: str = "title") -> list[Topic]:
    """The format is told from the content. `field` chooses the section of TREC topics."""
    text = open_text(path).read()
    first = text.lstrip()[:1]
    if first == "<" and re.search(r"<top>", text, re.IGNORECASE):
        found = _from_trec(text, path, field)
    elif first == "<":
        found = _from_xml(path, field)
    elif first in ("{", "["):
        found = _from_json(text, path)
    else:
        found = _from_table(text, path)
    topics: dict[str, Topic] = {}
    for topic in found:
        if len(topic.id.split()) != 1:
            raise UsageError(f"{topic.place}: a query's id must be one word, not '{topic.id}'.")
        if (earlier := topics.setdefault(topic.id, topic)) is not topic:
            raise UsageError(f"{topic.place}: query {topic.id} is already at {earlier.place}.")
    if not topics:
        raise UsageError(f"{path}: there are no queries in the file.")
    return list(topics.values())


def _from_table(text: str, path: Path) -> Iterator[Topic]:
    """An id and a query on each line, or the columns that a header gives those names."""
    columns: list[int] = []
    for line, cells in table_rows(text):
        if not columns and (columns := named_columns(cells, ID_KEYS, _TEXT_KEYS)):
            continue
        if len(cells) <= max(columns, default=1):
            raise UsageError(f"{path}:{line}: expected an id, a tab or comma, and the query.")
        name, *query = [cells[column] for column in columns] or cells
        yield Topic(name, " ".join(query).strip(), f"{path}:{line}", {})


def _from_trec(text: str, path: Path, field: str) -> Iterator[Topic]:
    """These files are not XML: most of their tags are never closed."""

    def section(topic: str, tag: str) -> str:
        found = re.search(rf"<{tag}>(.*?)(?:</?[a-z]+>|\Z)", topic, re.IGNORECASE | re.DOTALL)
        if not found:
            raise UsageError(f"{path}:{line}: the topic has no <{tag}>.")
        return " ".join(html.unescape(_TREC_LABEL.sub("", found[1])).split())

    preamble, *topics = re.split(r"<top>", text, flags=re.IGNORECASE)
    line = preamble.count("\n") + 1
    for topic in topics:
        # The early topics are numbered 051, and their judgments 51.
        name = re.sub(r"^0+(?=\d+$)", "", section(topic, "num"))
        yield Topic(name, section(topic, field), f"{path}:{line}", {})
        line += topic.count("\n")


def _from_xml(path: Path, field: str) -> Iterator[Topic]:
    from arcomem.common.xml import parse_xml, text_of

    root = parse_xml(path)
    shared: dict[str, Any] = {element.tag: text_of(element) for element in root}
    shared["index"] = list(map(text_of, root.iterchildren("index")))
    for element in root.iterchildren("query", "topic"):
        place = f"{path}:{element.sourceline}"
        values: dict[Any, Any] = dict(element.items())
        values |= {child.tag: text_of(child) for child in element}
        if field != "title":  # the Web track's topics
            values["text"] = values.get({"desc": "description", "narr": "narrative"}[field])
        yield _topic(values, shared, place)


def _from_json(text: str, path: Path) -> Iterator[Topic]:
    decoder, offset, line, counted = json.JSONDecoder(parse_int=str), 0, 1, 0
    values = re.compile(r"\S")
    while start := values.search(text, offset):  # one value, or one on each line
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, offset = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise UsageError(f"{path}:{line}: the JSON nests too deeply.") from None
        shared = value if isinstance(value, dict) and "queries" in value else {}
        queries = shared.get("queries", value)
        if not isinstance(queries, list):
            yield _topic(queries, shared, f"{path}:{line}")
            continue
        for number, query in enumerate(queries, 1):
            yield _topic(query, shared, f"{path}, query {number}")


def _topic(values: Any, shared: Mapping[str, Any], place: str) -> Topic:
    def first(keys: tuple[str, ...]) -> str:
        for key in keys if isinstance(values, dict) else ():
            if values.get(key) is not None:
                return str(values[key]).strip()
        raise UsageError(f"{place}: the query has no '{keys[0]}'.")

    name, text, named = first(ID_KEYS), first(_TEXT_KEYS), shared.get("index") or []
    indexes = tuple(map(str, named if isinstance(named, list) else [named]))
    return Topic(name, text, place, _options({**shared, **values}, place), indexes)


def _options(parameters: Mapping[str, Any], place: str) -> dict[str, Any]:
    """Galago's parameters, as the options of `Searcher.search`."""
    options: dict[str, Any] = {}
    if (depth := parameters.get("requested", parameters.get("count"))) is not None:
        if not re.fullmatch(r"0*[1-9][0-9]{0,17}", str(depth)):
            raise UsageError(f"{place}: the number of results must be 1 or more, not '{depth}'.")
        options["k"] = int(depth)
    if (mode := str(parameters.get("queryType", "complex"))) not in _QUERY_TYPES:
        raise UsageError(f"{place}: unknown queryType '{mode}'.{suggest(mode, _QUERY_TYPES)}")
    options["mode"] = _QUERY_TYPES[mode]
    for option, default, table in (("scorer", "dirichlet", SCORERS), ("model", "", MODELS)):
        name = str(parameters.get(option, default))
        given = [f"{key}={parameters[key]}" for key in table.get(name, ()) if key in parameters]
        if given or option in parameters:
            options[option] = ":".join([name, *given])
    return {option: value for option, value in options.items() if value}
