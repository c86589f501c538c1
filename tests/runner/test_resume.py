"""`--resume` redoes what has changed, and nothing else."""

import shutil

import pytest

from tests.projects import process
from tests.warcs import response, write_warc

MODULES = """
from helper import WEIGHT

class Count(StandardProcess):
    def mapper(self, resource):
        self.increment_counter("pages")
        self.triple_store.add(URIRef(resource.url), URIRef("urn:seen"), BNode())
        yield resource.url, WEIGHT * int(self.config.get("times", 1))

    def reducer(self, key, values):
        yield key, sum(values)
"""
DEPENDENTS = """
class Blind(StandardProcess):
    def mapper(self, resource):
        yield resource.id, 1

class Asks(StandardProcess):
    def mapper(self, resource):
        yield resource.id, len(self.triple_store.query("SELECT * { ?s <urn:seen> ?o }"))
"""


@pytest.fixture
def finished(project, crawl):
    project.code(MODULES)
    project.code(DEPENDENTS, "others")
    project.code("WEIGHT = 1", "helper")
    configure(project)
    project.run(inputs=sorted(crawl.iterdir())[:-1])
    return project


def configure(project, **options):
    project.configure(
        process("count", "mine.Count", output="count", options=options),
        process("blind", "others.Blind", after=["count"], output="blind"),
        process("asks", "others.Asks", after=["count"], output="asks"),
        process("apart", "others.Blind", output="apart"),
    )


def tasks_run(record):
    return {p.id: p.tasks - p.reused_tasks for p in record.processes}


def results(project, record):
    pairs = [sorted(project.pairs(p.id)) for p in record.processes]
    return pairs, project.select("SELECT * { ?s <urn:seen> ?o }"), record["count"].totals.counters


def assert_equals_a_fresh_run(project, record):
    resumed = results(project, record)
    for each in record.processes:
        shutil.rmtree(project.folder / each.id)
    fresh = project.run()
    assert all(each.reused_tasks == 0 for each in fresh.processes)
    assert resumed == results(project, fresh)


def test_nothing_is_redone_when_nothing_has_changed(finished):
    record = finished.run(resume=True)
    assert {each.state for each in record.processes} == {"reused"}
    assert_equals_a_fresh_run(finished, record)


def test_a_seventeenth_archive_costs_only_the_tasks_that_it_affects(finished):
    for number in range(13):
        write_warc(finished.folder / f"more/{number}.warc", [response(f"http://{number}.x/", "x")])
        if number >= 11:
            record = finished.run(resume=True, inputs="more")
    reducers = 4
    assert tasks_run(record) == {"count": 1 + reducers, "blind": 1, "asks": 17, "apart": 1}
    assert_equals_a_fresh_run(finished, record)


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.code(MODULES.replace("sum(", "2 * sum(")),
        lambda project: project.code("WEIGHT = 2", "helper"),
        lambda project: configure(project, times=2),
    ],
    ids=["code", "imported code", "options"],
)
def test_a_changed_module_is_redone_with_its_dependents(finished, change):
    before = dict(finished.pairs("count"))
    change(finished)
    record = finished.run(resume=True)
    assert [each.id for each in record.processes if each.reused_tasks] == ["apart"]
    assert dict(finished.pairs("count")) == {url: 2 * n for url, n in before.items()}


def test_damaged_task_files_and_outputs_are_made_again(finished):
    for path in [
        *finished.workspace.glob("tasks/*/results/*/shuffle"),
        *finished.folder.glob("*/part-*"),
    ]:
        path.write_bytes(path.read_bytes()[:-3])
    assert_equals_a_fresh_run(finished, finished.run(resume=True))


def test_a_changed_file_option_is_noticed(project):
    project.code("""
        from pathlib import Path

        class Echo(LocalProcess):
            options = {"file": Option(Path)}

            def run(self):
                yield "text", self.config["file"].read_text()
    """)
    project.configure(process("p", "mine.Echo", "local", options={"file": "names"}, output="out"))
    for text in ("one", "three"):
        (project.folder / "names").write_text(text)
        project.run(resume=True)
        assert project.pairs() == [("text", text)]


def test_warm_workers_notice_an_edit_to_a_file_that_the_mapper_imports(project, crawl):
    project.code("""
        class Late(StandardProcess):
            def mapper(self, resource):
                import helper
                yield helper.WORD, 1
    """)
    project.configure(process("p", "mine.Late", output="out"))
    for word in ("first", "and second"):
        project.code(f"WORD = {word!r}", "helper")
        project.run(inputs=crawl, resume=True)
        assert dict(project.pairs()) == {word: 1}
