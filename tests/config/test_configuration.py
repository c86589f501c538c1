"""Configurations as users save them, and as they get them wrong."""

import random

import pytest

from arcomem.common.errors import ConfigurationError
from arcomem.config import load_configuration
from arcomem.triples.settings import H2RDF, SesameMemory, SesameRemote
from tests.projects import configuration, process

MODULES = """
class Pages(StandardProcess):
    options = {"min.size": Option(int, 1), "mode": Option(str, "fast", choices=["fast", "exact"])}
    def mapper(self, resource): pass

class Lines(HDFSProcess):
    def mapper(self, path, line): pass

class Needy(LocalProcess):
    options = {"key": Option()}
    def run(self): pass

class Ported(Pages):
    def reduce(self, key, values): pass

class Idle(StandardProcess): pass
class Plain: pass
"""


def pages(id="a", **settings):
    return process(id, "mine.Pages", **settings)


@pytest.fixture
def project(project):
    project.code(MODULES)
    project.code("raise ValueError('broken')", "broken")
    return project


def store(xml):
    return configuration(pages(), top=f"<tripleStore>{xml}</tripleStore>")


FAULTS = {
    "element": (configuration(pages(outptu="x")), 2, "can't hold <outptu>. Did you mean 'output'?"),
    "process element": (configuration(process("a", "X", "standart")), 2, "'standardProcess'?"),
    "misplaced": (configuration(pages(regex=None, useMime="true")), 2, "belongs in <mimetype>"),
    "bundled class": (configuration(process("a", "CaptureMetdata")), 2, "'CaptureMetadata'?"),
    "own class": (configuration(process("a", "mine.Page")), 2, "Did you mean 'Pages'?"),
    "own file": (configuration(process("a", "mien.Pages")), 2, "Did you mean 'mine'?"),
    "import": (configuration(process("a", "broken.X")), 2, "ValueError: broken"),
    "not a process": (configuration(process("a", "mine.Plain")), 2, "is not a StandardProcess"),
    "no mapper": (configuration(process("a", "mine.Idle")), 2, "has no mapper()"),
    "method": (configuration(process("a", "mine.Ported")), 2, "Name it reducer()"),
    "wrong type": (configuration(process("a", "mine.Lines")), 2, "belongs in <hdfsProcess>"),
    "dependency": (configuration(pages("nlp"), pages(after=["npl"])), 3, "Did you mean 'nlp'?"),
    "option": (configuration(pages(options={"minsize": 1})), 2, "Did you mean 'min.size'?"),
    "option type": (configuration(pages(options={"min.size": "big"})), 2, "not a whole number"),
    "option choice": (configuration(pages(options={"mode": "exakt"})), 2, "Did you mean 'exact'?"),
    "option missing": (configuration(process("a", "mine.Needy", "local")), 2, "value for 'key'"),
    "repeated id": (configuration(pages(), pages(), pages()), 3, "at lines 2, 3, 4"),
    "cycle": (
        configuration(pages("a", after="b"), pages("b", after="c"), pages("c", after="a")),
        2,
        "a -> b -> c -> a",
    ),
    "own dependency": (configuration(pages(after="a")), 2, "a -> a"),
    "regex": (configuration(pages(regex="image/(")), 2, "not a regular expression"),
    "one output": (
        configuration(pages("a", output="x"), pages("b", output="./x/")),
        3,
        "'a' (line 2) and 'b' (line 3) have the same output",
    ),
    "nested output": (configuration(pages(output="x"), pages("b", output="x/y")), 3, "inside"),
    "unordered read": (
        configuration(pages(output="x"), process("b", "mine.Lines", "hdfs", input="x")),
        3,
        "reads the output of 'a'",
    ),
    "no input": (configuration(process("a", "mine.Lines", "hdfs")), 2, "needs an <input>"),
    "no id": (configuration(pages().replace("<id>a</id>", "")), 2, "needs <id>"),
    "twice": (configuration(pages(more="<id>b</id>")), 2, "more than one <id>"),
    "empty": (configuration(pages(output=" ")), 2, "<output> is empty"),
    "stray text": (configuration(pages(more="<dependencies>a</dependencies>")), 2, "stray text"),
    "boolean": (configuration(pages(forceOverwrite="yes")), 2, "neither true nor false"),
    "count": (configuration(pages(maxFailedRecords=-1)), 2, "whole number"),
    "jvmArgs": (configuration(pages(jvmArgs="-Xmx5oo")), 2, "not a heap size"),
    "table": (configuration(pages(table="../x")), 2, "table name"),
    "placeholder": (configuration(pages(output="${wokspace}/x")), 2, "placeholder"),
    "two stores": (store("<sesameMemory/><sesameMemory/>"), 1, "takes one store"),
    "no filename": (
        store("<sesameMemory><destination>FILE</destination></sesameMemory>"),
        1,
        "filename",
    ),
    "store url": (store("<sesameRemote/>"), 1, "needs <url>"),
    "root": ("<job/>", 1, "must be <offlineConfiguration>"),
    "malformed": ("<offlineConfiguration>\n<processes>\n</offlineConfiguration>", 3, "well-formed"),
    "nesting": ("<a>" * 5000 + "</a>" * 5000, 1, "depth"),
    "external entity": (
        '<!DOCTYPE a [<!ENTITY x SYSTEM "mine.py">]>' + configuration(pages("&x;")),
        1,
        "refused",
    ),
    "entity expansion": (
        '<!DOCTYPE a [<!ENTITY e0 "lol">'
        + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        + f"]>{configuration(pages('&e9;'))}",
        1,
        "entity",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gets_its_line_and_message_and_exit_2(project, cli, fault):
    xml, line, message = FAULTS[fault]
    project.path.write_text(xml)
    errors = cli("run", "-c", "conf.xml", status=2).stderr
    assert any(f"conf.xml:{line}: " in each and message in each for each in errors.splitlines())
    assert "Traceback" not in errors
    assert not project.workspace.exists()


def test_all_faults_are_reported_at_once(project):
    project.configure(pages(outptu="x"), process("b", "Nothing"), pages("c", after="d", regex="("))
    with pytest.raises(ConfigurationError) as error:
        load_configuration(project.path)
    assert [problem.line for problem in error.value.problems] == [2, 3, 4, 4]


def test_a_missing_or_huge_file_is_refused(project):
    with pytest.raises(ConfigurationError, match="No such file"):
        load_configuration(project.path)
    project.path.write_bytes(b" " * 17 * 2**20)
    with pytest.raises(ConfigurationError, match="limit of 16 MB"):
        load_configuration(project.path)


CLEAN = configuration(
    pages("é", after=["b"], options={"min.size": 80}, regex="image/.*", forceOverwrite="true"),
    pages("b", output="out", jvmArgs='-Dmapred.child.java.opts="-Xmx500M -Dx=y"'),
)
DECLARED = '<?xml version="1.0" encoding="{}"?>' + CLEAN
SAVED = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 under its old declaration": DECLARED.format("UTF-8").encode("utf-16"),
    "Latin-1": DECLARED.format("ISO-8859-1").encode("latin-1"),
    "space above the declaration": b"  " + DECLARED.format("UTF-8").encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "comments": CLEAN.replace(">80<", "><!-- px -->8<!-- -->0<").encode(),
    "CDATA": CLEAN.replace("image/.*", "<![CDATA[image/.*]]>").encode(),
    "namespace": CLEAN.replace("Configuration>", 'Configuration xmlns="urn:x">', 1).encode(),
    "spaces": CLEAN.replace(">", ">\t ").replace("<", " <").strip().encode(),
    "TRUE": CLEAN.replace("true", "TRUE").encode(),
    "order": CLEAN.replace(
        "<id>b</id><class>mine.Pages</class>", "<class>mine.Pages</class><id>b</id>"
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(project, form):
    project.path.write_text(CLEAN)
    clean = load_configuration(project.path)
    project.path.write_bytes(SAVED[form])
    assert load_configuration(project.path) == clean
    first, second = clean.processes
    assert (first.id, first.jvm.heap, first.table) == ("b", 500 * 2**20, "warc_contents")
    assert (second.force_overwrite, second.config) == (True, {"min.size": 80, "mode": "fast"})


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<sesameMemory><destination>STD_OUT</destination></sesameMemory>", SesameMemory()),
        (
            "<sesameMemory><destination>FILE</destination><filename>/k.nt</filename></sesameMemory>",
            SesameMemory("/k.nt"),
        ),
        (
            "<sesameRemote><url>http://a.example/repositories/r</url></sesameRemote>",
            SesameRemote("http://a.example/repositories/r"),
        ),
        (
            "<H2RDF><url>http://a.example</url><user>u</user><table>a-t</table></H2RDF>",
            H2RDF("http://a.example", "u", "a-t"),
        ),
    ],
)
def test_each_store_is_read(project, xml, expected):
    project.path.write_text(store(xml))
    assert load_configuration(project.path).triple_store == expected


def test_a_dry_run_prints_the_order_and_writes_nothing(project, cli):
    java_name = "eu.arcomem.framework.offline.processes.CaptureMetadata"
    project.configure(pages("late", after=["early"], output="out"), process("early", java_name))
    before = set(project.folder.rglob("*"))
    plan = cli("run", "-c", "conf.xml", "--dry-run", "--input", "nowhere").stdout
    assert [line.split()[1] for line in plan.splitlines()[1:]] == ["early", "late"]
    assert set(project.folder.rglob("*")) == before


@pytest.mark.parametrize("seed", range(20))
def test_random_graphs_run_dependencies_first(project, seed):
    rng = random.Random(seed)
    needs = {f"p{n}": rng.sample([f"p{m}" for m in range(n)], min(n, 2)) for n in range(12)}
    project.configure(*(pages(id, after=needs[id]) for id in rng.sample(list(needs), 12)))
    order = [each.id for each in load_configuration(project.path).processes]
    assert sorted(order) == sorted(needs)
    assert all(order.index(first) < order.index(id) for id in needs for first in needs[id])


def test_mangled_files_are_read_or_refused_and_never_crash(project):
    rng, refused = random.Random(1), 0
    whole = store("<H2RDF><url>h</url><user>u</user><table>t</table></H2RDF>") + CLEAN
    pieces = whole.replace("<", "\0<").replace(">", ">\0").split("\0")
    texts = [piece for piece in pieces if piece and "<" not in piece] + ["", "[", "-D", "table:"]
    for _ in range(300):
        source = rng.choice([CLEAN, whole.removesuffix(CLEAN)])
        for _ in range(3):
            old, new = rng.sample(pieces, 2)
            if old.startswith("<") and new.startswith("<"):
                source = source.replace(old.strip("</"), new.strip("</"))
            elif old in texts and old.strip():
                source = source.replace(f">{old}<", f">{rng.choice(texts)}<")
        project.path.write_text(source)
        try:
            load_configuration(project.path)
        except ConfigurationError as error:
            refused += all(problem.line for problem in error.problems)
    assert 0 < refused < 300
