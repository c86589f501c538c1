"""The bundled modules, through the commands that users type."""

import json
import re

from pyoxigraph import RdfFormat, Store, parse

from arcomem.process.registry import registered
from arcomem.triples.vocabulary import PREFIXES
from tests.conftest import ROOT


def test_the_example_of_the_specification_finds_faces_and_entities(shared, cli, tmp_path):
    specification = (shared / "spec/arcomem-runner.txt").read_text()
    example = re.search("<offlineConfiguration>.*?</offlineConfiguration>", specification, re.S)[0]
    (tmp_path / "conf.xml").write_text(example)
    order = cli("run", "-c", "conf.xml", "--dry-run").stdout
    assert re.findall(r"\b(?:nlp|image)\b", order)[:2] == ["nlp", "image"]

    in_memory = re.sub("<H2RDF>.*</H2RDF>", "<sesameMemory/>", example, flags=re.S)
    (tmp_path / "conf.xml").write_text(in_memory)
    turtle = cli("run", "-c", "conf.xml", "--input", shared / "data/archives").stdout
    store = Store()
    store.load(turtle, RdfFormat.TURTLE)

    def values(pattern):
        return {
            row[0].value for row in store.query(f"SELECT ?x {{ {pattern} }}", prefixes=PREFIXES)
        }

    pictured = values("?x arcomem:face []")
    for name in ("Lewis5016sf", "Straughan", "oliver2_0"):
        assert any(name in capture for capture in pictured)
    assert len(pictured) < 12
    assert min(map(int, values("[] arcomem:face/schema:width ?x"))) >= 80
    assert {"Leeds", "Burkina Faso", "2007-02-06"} < values("[] schema:mentions/schema:name ?x")


def test_all_modules_run_together_and_write_only_documented_terms(shared, cli, tmp_path):
    (tmp_path / "conf.xml").write_text(cli("build-conf", "--all").stdout)
    cli("run", "-c", "conf.xml", "--input", shared / "data/archives")
    processes = json.loads(cli("status", "--json").stdout)["processes"]
    assert len(processes) == len(registered())
    assert {(p["state"], p["totals"]["failed_records"]) for p in processes} == {("done", 0)}

    query = "SELECT DISTINCT ?term { { [] ?term [] } UNION { [] a ?term } }"
    used = set(cli("sparql", query, "--format=csv").stdout.split()[1:])
    names = re.findall(r"`(\w+):(\w+)`", (ROOT / "docs/vocabulary.md").read_text())
    assert len(used) > 40
    assert used <= {PREFIXES.get(prefix, "") + name for prefix, name in names}


def test_results_do_not_depend_on_the_workers_or_the_order_of_the_archives(crawl, cli, tmp_path):
    modules = set(registered()) - {"Index", "Retrieval", "TupleFlowJob", "SampleImageProcess"}
    configuration = cli("build-conf", *sorted(modules), "--store=sesameMemory").stdout
    (tmp_path / "conf.xml").write_text(configuration)

    def results(workers, archives):
        workspace = tmp_path / str(workers)
        options = "--workers", workers, "--workspace", workspace, "--input", *archives
        triples = parse(cli("run", "-c", "conf.xml", *options).stdout, RdfFormat.TURTLE)
        lines = [
            (path.parent.name, line)
            for path in workspace.glob("output/*/[!_]*")
            for line in path.read_text().splitlines()
        ]
        of_the_run = "<urn:arcomem:run:", "<urn:arcomem:process:"
        return {line for line in map(str, triples) if not line.startswith(of_the_run)}, sorted(
            lines
        )

    archives = sorted(crawl.iterdir())
    triples, lines = results(1, archives)
    assert len({name for name, _ in lines}) == 9
    assert (triples, lines) == results(5, archives[::-1])
