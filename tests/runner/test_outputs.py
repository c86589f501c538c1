"""What a run may replace, and when."""

import pytest

from arcomem import ArcomemError
from arcomem.common.errors import ConfigurationError
from arcomem.runner import RunFailed
from arcomem.storage.lock import locked
from tests.projects import process

SAY = """
class Say(LocalProcess):
    def run(self):
        open("ran", "w")
        yield "word", eval(self.config["word"])

class Rows(StandardProcess):
    def mapper(self, resource):
        yield resource.url, {"a:b": "c"}
"""


def say(project, word="1", output="out", **elements):
    project.code(SAY)
    project.configure(
        process("p", "mine.Say", "local", options={"word": word}, output=output, **elements)
    )


@pytest.mark.parametrize("resume", [False, True])
def test_an_existing_output_stops_the_run_before_any_work(project, resume):
    (project.folder / "out").mkdir()
    say(project)
    with pytest.raises(ArcomemError, match="forceOverwrite"):
        project.run(resume=resume)
    assert not (project.folder / "ran").exists()


def test_an_existing_table_does_too_unless_this_process_wrote_it(project, crawl):
    project.code(SAY)
    project.configure(process("p", "mine.Rows", output="table:rows"))
    project.run(inputs=crawl)
    with pytest.raises(ArcomemError, match="forceOverwrite"):
        project.run()
    assert project.run(resume=True)["p"].state == "reused"


def test_an_output_is_replaced_only_by_a_complete_one(project):
    say(project, "1", forceOverwrite="true")
    project.run()
    (project.folder / "out/stray").touch()
    say(project, "1 / 0", forceOverwrite="true")
    with pytest.raises(RunFailed):
        project.run()
    assert project.pairs() == [("word", 1)]
    say(project, "2", forceOverwrite="true")
    project.run()
    assert project.pairs() == [("word", 2)]
    assert not (project.folder / "out/stray").exists()
    assert not list(project.folder.glob(".*"))


def test_an_output_that_appears_during_the_run_is_left_alone(project):
    say(project, "os.makedirs('out/theirs')")
    with pytest.raises(RunFailed, match="exists"):
        project.run()
    assert [path.name for path in (project.folder / "out").iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    "output",
    [
        ".",
        "..",
        "/",
        "conf.xml",
        "mine.py",
        "crawl",
        "link",
        "${workspace}",
        "${workspace}/tables/x",
    ],
)
def test_an_output_never_replaces_what_the_run_needs(project, output):
    (project.folder / "crawl").mkdir()
    (project.folder / "link").symlink_to("crawl")
    say(project, output=output, forceOverwrite="true")
    with pytest.raises(ConfigurationError, match="would replace"):
        project.run(inputs="crawl/a.warc")


def test_an_output_never_replaces_archives_that_were_ingested_earlier(project, crawl):
    (project.folder / "out").mkdir()
    (project.folder / "out/a.warc.gz").write_bytes((crawl / "crawl-2020.warc.gz").read_bytes())
    say(project, output="elsewhere")
    project.run(inputs="out")
    say(project, forceOverwrite="true")
    with pytest.raises(ArcomemError, match=r"would replace the archive .*a\.warc\.gz"):
        project.run()


def test_an_output_that_cannot_be_made_is_named_before_any_work(project):
    say(project, output="conf.xml/out")
    with pytest.raises(ArcomemError, match="not a writable folder"):
        project.run()
    assert not (project.folder / "ran").exists()


def test_a_workspace_takes_one_run_at_a_time(project):
    say(project)
    with locked(project.workspace / "lock", ""), pytest.raises(ArcomemError, match="another run"):
        project.run()


def test_a_trial_leaves_real_results_alone(project, crawl, resources):
    project.code("""
        class Ids(StandardProcess):
            def mapper(self, resource):
                self.triple_store.add(URIRef("urn:s"), URIRef("urn:p"), resource.id)
                yield resource.id, 1

        class Count(HDFSProcess):
            def mapper(self, path, line):
                rows = self.triple_store.query("SELECT * { <urn:s> ?p ?o }")
                self.increment_counter("triples", len(rows))
    """)
    project.configure(
        process("ids", "mine.Ids", output="out"), process("n", "mine.Count", "hdfs", after=["ids"])
    )
    project.run(inputs=crawl)
    assert project.run(limit=3)["n"].totals.counters == {"triples": 3 * 3}
    assert len(project.pairs("arcomem-work/trial/output/ids")) == 3
    assert project.run(limit=2, only=["n"])["n"].totals.counters == {"triples": 2 * len(resources)}
    assert len(project.pairs()) == len(resources)
    assert len(project.select("SELECT ?o { <urn:s> ?p ?o }")) == len(resources)
