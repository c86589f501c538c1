"""A failure costs as little as it can, and says where it was."""

import pytest

from arcomem.runner import RunFailed
from tests.projects import process
from tests.warcs import response, write_warc

BAD = "https://harbour-gazette.example/3.html"  # captured twice

FAULTY = f"""
class Fine(StandardProcess):
    def mapper(self, resource):
        yield resource.url, 1

class Faulty(StandardProcess):
    def mapper(self, resource):
        yield resource.url, 1
        self.triple_store.add(URIRef(resource.url), URIRef("urn:seen"), resource.id)
        if resource.url == {BAD!r}:
            exec(self.config["fault"])
"""
FAULTS = {
    "1 / 0": "ZeroDivisionError",
    "raise SystemExit": "SystemExit",
    "import ctypes; ctypes.string_at(0)": "the worker died: Segmentation fault",
    "time.sleep(600)": "no progress in 3 s",
}


def configure(project, fault, allowed):
    project.code(FAULTY)
    # The time limit is per record, and importing rdflib is not part of any.
    common = {"jvmArgs": "-Dmapreduce.task.timeout=3000"} if "sleep" in fault else {}
    faulty = {"options": {"fault": fault}, "maxFailedRecords": allowed, "output": "out"}
    project.configure(
        process("faulty", "mine.Faulty", **faulty, **common),
        process("beside", "mine.Fine", output="beside", **common),
        process("dependent", "mine.Fine", after=["faulty"], output="dependent"),
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_record_fails_its_process_alone(project, crawl, resources, fault):
    configure(project, fault, allowed=0)
    with pytest.raises(RunFailed) as failure:
        project.run(inputs=crawl)
    assert failure.match(rf"'faulty' failed. Failed on {BAD} \(.*crawl-202[34].warc.gz, offset \d+")
    assert FAULTS[fault] in str(failure.value)
    assert [p.state for p in failure.value.record.processes] == ["failed", "done", "skipped"]
    assert len(project.pairs("beside")) == len(resources)
    assert not (project.folder / "out").exists()
    assert project.select("SELECT ?s { ?s ?p ?o }") == []


@pytest.mark.parametrize("fault", FAULTS)
def test_an_allowed_failure_drops_that_record_alone(project, crawl, resources, fault):
    configure(project, fault, allowed=2)
    totals = project.run(inputs=crawl)["faulty"].totals
    others = sorted(r.url for r in resources if r.url != BAD)
    assert sorted(url for url, _ in project.pairs()) == others
    assert [url for (url,) in project.select("SELECT ?s { ?s <urn:seen> ?o }")] == others
    assert totals.failed_records == 2
    assert all(BAD in failure and FAULTS[fault] in failure for failure in totals.failures)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_reducers_fault_drops_that_key_alone(project, crawl, resources, fault):
    project.code(f"""{FAULTY}
class Reducing(Fine):
    def reducer(self, url, ones):
        yield url, sum(ones)
        if url == {BAD!r}:
            {fault}
""")
    limits = {"maxFailedRecords": 1, "jvmArgs": "-Dmapreduce.task.timeout=3000"}
    project.configure(process("p", "mine.Reducing", output="out", **limits))
    (failure,) = project.run(inputs=crawl)["p"].totals.failures
    assert BAD in failure and FAULTS[fault] in failure
    assert dict(project.pairs()).keys() == {r.url for r in resources} - {BAD}


CRASHING_PDF_READER = """
import ctypes, sys
if "arcomem.engines.worker" in sys.orig_argv:
    import pypdfium2
    pypdfium2.PdfDocument = lambda content: ctypes.string_at(0)
"""


def test_a_document_that_crashes_the_indexer_costs_that_document_alone(project, cli):
    (project.folder / "sitecustomize.py").write_text(CRASHING_PDF_READER)
    pages = [("a.pdf", b"%PDF-1.4"), ("b.html", b"<html>harbour")]
    write_warc(project.folder / "a.warc", [response(f"http://a.example/{n}", b) for n, b in pages])

    def run(allowed, status):
        project.configure(process("p", "Index", output="index", maxFailedRecords=allowed))
        environment = {"PYTHONPATH": str(project.folder)}
        return cli("run", "-c", "conf.xml", "--input", "a.warc", env=environment, status=status)

    assert "Failed on http://a.example/a.pdf" in run(allowed=0, status=1).stderr
    run(allowed=1, status=0)
    assert "b.html" in cli("search", "index", "harbour").stdout


def test_the_allowance_is_for_the_process_and_not_for_each_task(project, crawl):
    configure(project, "1 / 0", allowed=1)
    with pytest.raises(RunFailed, match="More than 1 records failed"):
        project.run(inputs=crawl)


def test_a_worker_that_is_killed_once_costs_nothing(project, crawl, resources):
    once = "os.path.exists('{0}') or (open('{0}', 'w'), os.kill(os.getpid(), 9))"
    configure(project, once.format(project.folder / "killed"), allowed=0)
    project.run(inputs=crawl)
    assert (project.folder / "killed").exists()
    assert len(project.pairs()) == len(resources)


def test_a_full_disk_is_not_a_failed_record(project, crawl):
    configure(project, "open('/dev/full', 'wb', 0).write(b'x')", allowed=100)
    with pytest.raises(RunFailed, match="No space left on device"):
        project.run(inputs=crawl)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def setup(self): raise KeyError('early')", "KeyError: 'early'"),
        ("def teardown(self): raise KeyError('late')", "KeyError: 'late'"),
        ("def combiner(self, key, values): yield 1 / 0", "ZeroDivisionError"),
        ("def reducer(self, key, values): yield 1 / 0", 'the key "https://'),
        ("def reducer(self, key, values): yield key, {1}", "JSON, which has no set"),
        ("def run(self): raise KeyError('own')", "KeyError: 'own'"),
    ],
)
def test_a_fault_in_any_method_is_shown(project, crawl, body, message):
    project.code(f"{FAULTY}\nclass Odd(Fine):\n    {body}")
    project.configure(process("p", "mine.Odd", output="out"))
    with pytest.raises(RunFailed, match=message):
        project.run(inputs=crawl)
    assert not (project.folder / "out").exists()


def test_the_command_exits_1_with_the_modules_own_traceback(project, crawl, cli):
    configure(project, "1 / 0", allowed=0)
    errors = cli("run", "-c", "conf.xml", "--input", crawl, status=1).stderr
    assert 'mine.py", line' in errors
    assert "arcomem/mapreduce" not in errors
    assert "skipped" in errors


def test_a_missing_table_or_input_stops_the_run_before_any_work(project, cli):
    project.code("class P(LocalProcess):\n    def run(self): open('ran', 'w')\n" + FAULTY)
    project.configure(process("first", "mine.P", "local"), process("p", "mine.Fine", output="out"))
    assert "--input" in cli("run", "-c", "conf.xml", status=1).stderr
    assert not (project.folder / "ran").exists()
