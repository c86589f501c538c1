"""A user's folder: modules, a configuration beside them, and a workspace."""

from pathlib import Path
from textwrap import dedent

from arcomem import OfflineProcessRunner
from arcomem.process.pairs import read_pairs
from arcomem.storage.workspace import Workspace
from arcomem.triples import open_reader
from arcomem.triples.settings import Embedded

HEADER = """\
import os, time
from rdflib import BNode, Literal, URIRef
from arcomem import *
"""

WORD_COUNT = """\
from arcomem import StandardProcess

class WordCount(StandardProcess):
    def mapper(self, resource):
        for word in resource.text.split():
            yield word, 1

    def reducer(self, key, values):
        yield key, sum(values)
"""


def process(id, module, kind="standard", after=(), options=None, regex=None, more="", **elements):
    parts = [f"<id>{id}</id><class>{module}</class>{more}"]
    parts += [f"<{name}>{value}</{name}>" for name, value in elements.items()]
    if after:
        listed = "".join(f"<dependency>{other}</dependency>" for other in after)
        parts.append(f"<dependencies>{listed}</dependencies>")
    if options:
        entries = (f"<entry><key>{k}</key><value>{v}</value></entry>" for k, v in options.items())
        parts.append(f"<configuration>{''.join(entries)}</configuration>")
    if regex:
        parts.append(f"<filter><mimetype><regex>{regex}</regex></mimetype></filter>")
    return f"<{kind}Process>{''.join(parts)}</{kind}Process>"


def configuration(*processes, top=""):
    """The first process is on line 2, and each has a line of its own."""
    lines = [f"<offlineConfiguration>{top}<processes>", *processes, "</processes>"]
    return "\n".join([*lines, "</offlineConfiguration>"])


class Project:
    def __init__(self, folder: Path, engine=None):
        self.folder, self.engine = folder, engine
        self.path = folder / "conf.xml"
        self.workspace = folder / "arcomem-work"

    def code(self, source, name="mine"):
        (self.folder / f"{name}.py").write_text(HEADER + dedent(source))

    def configure(self, *processes, top=""):
        self.path.write_text(configuration(*processes, top=top))

    def run(self, **settings):
        settings = {"engine": self.engine, "workspace": self.workspace} | settings
        return OfflineProcessRunner.from_file(self.path, **settings).run()

    def pairs(self, output="out"):
        return list(read_pairs(self.folder / output))

    def select(self, sparql, workspace=None):
        with open_reader(Embedded(), Workspace(workspace or self.workspace)) as reader:
            return sorted(tuple(term.value for term in row) for row in reader.evaluate(sparql))
