"""Every bundled module, on real archives, on Hadoop."""

import shutil

import pytest

from arcomem.process.registry import registered

pytestmark = pytest.mark.cluster


def test_all_modules_do_on_hadoop_what_they_do_locally(empty_project, shared):
    project = empty_project
    ignored = shutil.ignore_patterns("*.tsv")
    shutil.copytree(shared / "data/archives", project.folder / "archives", ignore=ignored)
    everything = project.command("build-conf", "--all", "--table", project.crawl)
    project.path.write_text(everything.replace("url_history", project.table))

    def totals(engine):
        record = project.run_on(engine, "--input", "archives")
        assert len(record) == len(registered())
        assert {(each["state"], each["totals"]["failed_records"]) for each in record.values()} == {
            ("done", 0)
        }
        kinds = ["records", "pairs", "triples", "counters"]
        return {id: [each["totals"][kind] for kind in kinds] for id, each in record.items()}

    def outputs(engine):
        """Each output's lines, however they are divided among its files."""
        return {
            folder.name: sorted(
                line for file in folder.glob("[a-z]*") for line in file.read_bytes().splitlines()
            )
            for folder in (project.folder / engine / "output").glob("[a-z]*")
        }

    local = totals("local")
    assert totals("hadoop") == local
    assert outputs("hadoop") == outputs("local") != {}
    assert project.triples("hadoop") == project.triples("local")
