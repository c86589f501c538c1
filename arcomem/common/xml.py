"""Reads the XML files that users write, without opening or expanding anything they refer to."""

from pathlib import Path
from typing import Any

from lxml import etree

from arcomem.common.errors import ConfigurationError, Problem

Element = etree._Element

MAX_BYTES = 16 * 2**20  # libxml2 adds its own limit of 256 nested elements


def parse_xml(source: Path | bytes, name: str | None = None) -> Element:
    """The root element, with namespaces, comments and processing instructions removed."""

    def refusal(message: str, line: int | None = None) -> ConfigurationError:
        return ConfigurationError([Problem(label, line, message)])

    label = name or (str(source) if isinstance(source, Path) else "XML")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        data = source if isinstance(source, bytes) else _read(source)
        if len(data) > MAX_BYTES:
            raise refusal(f"the file is larger than the limit of {MAX_BYTES >> 20} MB.")
        # Editors leave blank lines above the declaration, which XML forbids.
        blank = data[: len(data) - len(data.lstrip())] if data.lstrip()[:5] == b"<?xml" else b""
        root = etree.fromstring(data[len(blank) :].replace(b"?>", b"?>" + blank, 1), parser)
    except OSError as error:
        raise refusal(f"can't be read: {error.strerror}.") from None
    except etree.XMLSyntaxError as error:
        raise refusal(f"not well-formed XML: {error.msg}", error.lineno) from None
    definitions: Any = root.getroottree().docinfo.internalDTD
    if definitions is not None and (definitions.entities() or definitions.system_url):
        raise refusal("entity definitions and external DTDs are refused; remove the DOCTYPE.", 1)
    for element in root.iter(etree.Element):  # type: ignore[arg-type]
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element) -> str:
    """An element's value, without the white space around it."""
    return (element.text or "").strip()


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
