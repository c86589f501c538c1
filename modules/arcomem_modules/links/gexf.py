"""Writes a directed graph as GEXF, for Gephi and networkx."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import quoteattr

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_START = """<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<graph defaultedgetype="directed">
"""


def write_gexf(edges: Iterable[tuple[str, str, int, str]], path: Path) -> None:
    """An edge is a source, a target, a weight and a label. Only the nodes are held in memory."""
    numbers: dict[str, int] = {}
    with (
        path.open("w", encoding="utf-8") as file,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as later,
    ):
        for id, (source, target, weight, label) in enumerate(edges):
            start, end = (numbers.setdefault(node, len(numbers)) for node in (source, target))
            attributes = f'source="{start}" target="{end}" weight="{weight}" label={_quoted(label)}'
            later.write(f'<edge id="{id}" {attributes}/>\n')
        file.write(f"{_START}<nodes>\n")
        file.writelines(f'<node id="{n}" label={_quoted(node)}/>\n' for node, n in numbers.items())
        file.write("</nodes>\n<edges>\n")
        later.seek(0)
        shutil.copyfileobj(later, file)
        file.write("</edges>\n</graph>\n</gexf>\n")


def _quoted(text: str) -> str:
    return quoteattr(_NOT_XML.sub(" ", text))
