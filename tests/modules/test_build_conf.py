import os
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

from arcomem.config import load_configuration
from arcomem.config.templates import BUNDLED
from arcomem.process.registry import registered
from arcomem.triples.settings import H2RDF
from tests.conftest import ROOT
from tests.projects import process

MINE = process("mine", "AnchorText", "hdfs", after=["links"], output="${config}/out")


@pytest.fixture
def build(tmp_path, cli):
    """Gives the configuration, as the runner reads it, or the message of a refusal."""

    def run(*arguments):
        result = cli("build-conf", *arguments, status=None)
        if result.returncode:
            assert (result.returncode, result.stdout) == (2, "")
            return result.stderr
        (tmp_path / "conf.xml").write_text(result.stdout)
        return load_configuration(tmp_path / "conf.xml")

    return run


def ids(configuration):
    return [process.id for process in configuration.processes]


def test_every_bundled_module_has_a_template():
    classes = {
        path.stem: etree.parse(path).findtext("class") for path in BUNDLED.glob("[A-Z]*.xml")
    }
    assert classes == {name: name for name in registered()}


@pytest.mark.parametrize("script", ["build_conf.sh", "configurations/build_conf.sh"])
def test_the_script_runs_from_any_folder_and_adds_dependencies(script, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    output = subprocess.check_output([ROOT / script, "PageRank"], cwd=tmp_path, env={"PATH": path})
    assert etree.fromstring(output).xpath("//id/text()") == ["links", "pagerank"]


def test_an_optional_dependency_counts_only_if_it_is_there(build):
    assert ids(build("Index")) == ["index"]
    configuration = build("Index", "PageRank", "PageRank.xml")
    assert ids(configuration) == ["links", "pagerank", "index"]
    assert list(configuration.processes[-1].dependencies) == ["pagerank"]


def test_the_users_values_are_injected_as_text(build, tmp_path):
    odd = 'a&b <c> "d" ]]> $HOME \\1 é'
    configuration = build(
        *("PageChanges", "Retrieval", "--table=crawl", "--hbase=db.example:9191"),
        *("--store=H2RDF", "--store-url=db.example", f"--store-user={odd}", "--store-table=facts"),
        *(f"--set=retrieval.tag={odd}", "--output=hdfs://node/out/"),
    )
    assert configuration.triple_store == H2RDF("db.example", odd, "facts")
    root = etree.parse(tmp_path / "conf.xml")
    assert root.xpath("hbase/*/text()") == ["db.example", "9191"]
    assert root.xpath("processes//table/text()") == ["crawl", "url_history", "crawl"]
    assert root.xpath("//entry[key='tag']/value/text()") == [odd]
    assert root.xpath("//output/text()")[-1] == "hdfs://node/out/retrieval"


@pytest.mark.parametrize(
    "content",
    [
        MINE.encode(),
        MINE.encode("utf-16"),
        f"\ufeff<!-- mine -->\r\n{MINE}".replace(">links<", ">\r\n <![CDATA[links]]> <").encode(),
        f'<offlineConfiguration xmlns="urn:x"><processes>{MINE}</processes>'.encode()
        + b"</offlineConfiguration>",
    ],
)
def test_a_folder_of_the_users_templates_comes_before_the_bundled(build, tmp_path, content):
    (folder := tmp_path / "my & templates").mkdir()
    (folder / "Mine.xml").write_bytes(content)
    (folder / "Other.xml").write_text(process("links", "ExtractLinks", output="my-links"))
    assert ids(build("--templates", folder.name, "Mine")) == ["links", "mine"]
    assert etree.parse(tmp_path / "conf.xml").xpath("//output/text()") == [
        "my-links",
        f"{folder}/out",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name some modules"),
        ("PagRank", "Did you mean 'PageRank'?"),
        ("Index --templates=absent", "no folder of templates"),
        ("Index --store=H2RDF --store-url=host", "H2RDF needs --store-user and --store-table"),
        ("Index --store-url=http://host/", "needs --store"),
        ("Index --set=indx.stemmer=none", "Did you mean 'index'?"),
        ("Index --set=index.stemmer=\x01", "can't be written as XML"),
        ("Loop", "add `--templates .`"),
        ("--templates=. Loop", "cycle: loop -> loop"),
        ("--templates=. Orphan", "'orphan' depends on 'nobody'"),
        ("--templates=. Typo", "Typo.xml:1: "),
        ("--templates=. Maybe", "Maybe.xml:1: 'maybe' is neither true nor false"),
    ],
)
def test_a_wrong_call_is_refused(build, tmp_path, arguments, message):
    templates = {
        "Loop": process("loop", "Index", after=["loop"]),
        "Orphan": process("orphan", "Index", after=["nobody"]),
        "Typo": process("typo", "Index", outptu="x"),
        "Maybe": MINE.replace("<dependency>", '<dependency optional="maybe">'),
    }
    for name, template in templates.items():
        (tmp_path / f"{name}.xml").write_text(template)
    assert message in build(*arguments.split())
