"""From archives to a knowledge base and an index, through the commands."""

import json

from tests.conftest import ROOT

DEFAULT = ROOT / "configurations/default.xml"
COUNT = "SELECT (COUNT(?capture) AS ?n) { ?capture a arcomem:Capture }"


def captures_in_the_knowledge_base(cli):
    answer = json.loads(cli("sparql", COUNT, "--format", "json").stdout)
    return int(answer["results"]["bindings"][0]["n"]["value"])


def test_the_demo_crawl(cli, crawl, resources):
    summary = cli("run", "-c", DEFAULT, "--input", crawl).stderr
    assert "metadata" in summary and "index" in summary
    assert captures_in_the_knowledge_base(cli) == len(resources)
    hits = cli("search", "arcomem-work/index", "puffins").stdout
    assert "coastal-science.example/3.html" in hits
    cli("run", "-c", DEFAULT, "--input", crawl)
    assert captures_in_the_knowledge_base(cli) == len(resources)
    cli("check", "arcomem-work", "arcomem-work/index", crawl)


def test_real_archives(cli, shared):
    summary = cli("run", "-c", DEFAULT, "--input", shared / "data/archives").stderr
    assert "truncated" in summary
    assert captures_in_the_knowledge_base(cli) == len(cli("list").stdout.splitlines()) > 1000
    assert "iana.org" in cli("search", "arcomem-work/index", '"root zone"').stdout


def test_a_file_with_nothing_readable_fails_the_run_but_not_the_rest(cli, crawl, tmp_path):
    (tmp_path / "junk.warc").write_text("junk")
    errors = cli("run", "-c", DEFAULT, "--input", crawl, "junk.warc", status=1).stderr
    assert "junk.warc" in errors.splitlines()[-1]
    assert "puffins" in cli("search", "arcomem-work/index", "puffins").stdout.lower()
