"""How tuples move between steps and between stages."""

import pytest

from arcomem.common.errors import ConfigurationError
from arcomem.engines import JvmArgs
from arcomem.tupleflow import Input, Job, JobFailed, Multi, Output, run_job, sort, step
from arcomem.tupleflow.stage_check import MAX_LINKS

ITEM = "mine.Item"


@pytest.fixture
def run(engine, tmp_path):
    return lambda job: run_job(job, engine, tmp_path / "tmp")


def writer(name="out"):
    return step("TextWriter", filename=name)


def numbers(rows):
    return [int(row[0]) for row in rows]


def test_tuple_and_batch_steps_mix(job_with, run, rows):
    job = job_with("""
    import pyarrow as pa, pyarrow.compute as pc
    class Double(StandardStep):
        input_type = output_type = Item
        def process_batch(self, batch):
            yield pa.record_batch({"text": batch["text"], "n": pc.multiply(batch["n"], 2)})
    class Next(StandardStep):
        input_type = output_type = Item
        def process(self, item):
            yield item.n + 1, item.text
        def close(self):
            yield Item(-1)
    """)
    steps = "mine.Next", "mine.Double", "mine.Next", "mine.Double"
    job.stage("only", step("mine.Numbers", upto=20000), *steps, writer())
    run(job)
    assert numbers(rows("out")) == [((n + 1) * 2 + 1) * 2 for n in range(20000)] + [-2, -2]


def test_a_class_may_bring_its_own_batches(job_with, run, rows):
    job = job_with("""
    class Pages(tuple):
        nbytes = 1
    class Page(str):
        batch_type = to_batch = Pages
    class Write(Source):
        output_type = Page
        def run(self):
            yield from [Page("a"), Page("b"), Pages([Page("c")])]
    class Join(StandardStep):
        input_type, output_type = Page | Item, Page
        def process_batch(self, pages):
            yield Pages([Page("".join(pages))])
    class Measure(StandardStep):
        input_type, output_type = Page, Item
        def process(self, page):
            yield len(page), page
    """)
    job.stage("only", "mine.Write", "mine.Join", "mine.Measure", writer())
    run(job)
    assert rows("out") == [["2", "ab"], ["1", "c"]]


def test_a_group_cannot_alter_what_another_sees(job_with, run, rows):
    job = job_with("""
    class Nest(StandardStep):
        input_type, output_type = Item, dict
        def process(self, item):
            yield {"values": [item.n]}
    class Spoil(StandardStep):
        input_type, output_type = dict, Item
        def process(self, nest):
            yield Item(nest["values"].pop())
    """)
    a, b, c = (["mine.Spoil", writer(name)] for name in "abc")
    job.stage("only", "mine.Numbers", Multi(["mine.Nest", Multi(a, [Multi(b, c)])], [writer("d")]))
    run(job)
    assert [numbers(rows(name)) for name in "abcd"] == [list(range(10))] * 4


def test_each_instance_gets_whole_keys_merged_from_all_producers(job_with, run, rows):
    job = job_with()
    for name in "one", "two":
        job.stage(name, step("mine.Numbers", upto=30), Output("x"))
    job.stage("write", Input("x"), writer("part-{instance}"))
    for name in "one", "two":
        job.connect(name, "write", "x", ITEM, "+n", assignment="each", hash="+text", hash_count=5)
    run(job)
    parts = [rows(f"part-{n}") for n in range(5)]
    assert all(numbers(part) == sorted(numbers(part)) for part in parts)
    assert sorted(n for part in parts for n in numbers(part)) == sorted([*range(30)] * 2)
    assert sum(len({text for _, text in part}) for part in parts) == 3


def test_broadcast_join_with_side_endpoints_and_an_unhashed_each(job_with, run, rows):
    job = job_with("""
    class Join(StandardStep):
        input_type = output_type = Item
        output_order = "+n"
        names = SideInput(Item, "-n")
        odd = SideOutput(Item)
        def setup(self):
            self.largest = next(iter(self.names)).n
            self.size = sum(len(batch) for batch in self.names.batches())
        def process(self, item):
            if item.n % 2:
                self.odd.write(item)
            else:
                yield item.n, f"{self.largest}/{self.size}/{self.context.instance}"
    """)
    job.stage("big", "mine.Numbers", Output("x"))
    job.stage("small", step("mine.Numbers", upto=4), sort(ITEM, "-n"), Output("lookup"))
    job.stage("join", Input("x"), step("mine.Join", names="lookup"), Output("even"))
    job.stage("even", Input("even"), writer("even-{instance}"))
    job.stage("odd", Input("odd"), sort(ITEM, "+n"), writer("odd"))
    job.connect("big", "join", "x", ITEM, "+n", assignment="each", hash="+n", hash_count=3)
    job.connect("small", "join", "lookup", ITEM, "-n")
    job.connect("join", "even", "even", ITEM, "+n", assignment="each")
    job.connect("join", "odd", "odd", ITEM)
    printed = Job.from_xml(job.to_xml())
    assert printed == job
    run(job)
    assert rows("even-2") == [["2", "3/4/2"], ["8", "3/4/2"]]
    assert numbers(rows("odd")) == [1, 3, 5, 7, 9]


def test_a_step_may_share_an_unordered_output_with_its_chain(job_with, run, rows):
    job = job_with("""
    class Both(StandardStep):
        input_type = output_type = Item
        x = SideOutput(Item)
        def process(self, item):
            self.x.write(item)
            yield item
    """)
    job.stage("make", step("mine.Numbers", upto=100), "mine.Both", Output("x"))
    job.stage("write", Input("x"), writer())
    job.connect("make", "write", "x", ITEM)
    run(job)
    assert sorted(numbers(rows("out"))) == sorted([*range(100)] * 2)


def test_all_that_an_instance_prints_is_in_its_own_log(job_with, run, tmp_path):
    job = job_with("""
    import logging, os
    log = logging.Logger("mine")
    log.addHandler(logging.StreamHandler())
    class Talk(Processor):
        def process(self, item):
            print("printed", item.n)
            log.warning("logged")
            os.write(1, b"written\\n")
    """)
    job.stage("make", step("mine.Numbers", upto=4), Output("x"))
    job.stage("talk", Input("x"), "mine.Talk")
    job.connect("make", "talk", "x", ITEM, assignment="each", hash="+n", hash_count=4)
    run(job)
    for n in range(4):
        log = tmp_path / "tmp" / "stderr" / f"talk.{n}"
        assert log.read_text() == f"printed {n}\nlogged\nwritten\n"


def test_files_pass_to_a_later_stage(job_with, run, rows):
    job = job_with("""
    class Make(Source):
        output_type = Item
        def run(self):
            (self.context.folder / "note").write_text("hello")
            yield 0, f"{self.context.location}/note"
    class Open(StandardStep):
        input_type = output_type = Item
        def process(self, item):
            yield 1, Path(item.text).read_text()
    """)
    job.stage("make", "mine.Make", Output("x"))
    job.stage("open", Input("x"), "mine.Open", writer())
    job.connect("make", "open", "x", ITEM)
    run(job)
    assert rows("out") == [["1", "hello"]]


def test_a_failure_stops_only_what_depends_on_it(job_with, run, rows, tmp_path):
    job = job_with("""
    class Crash(Source):
        output_type = Item
        def run(self):
            import os
            os._exit(3)
    """)
    for name, source in ("bad", "mine.Crash"), ("good", "mine.Numbers"):
        job.stage(name, source, Output("x"))
        job.stage(f"after-{name}", Input("x"), writer(f"{name}.tsv"))
        job.connect(name, f"after-{name}", "x", ITEM)
    with pytest.raises(JobFailed, match=r"bad/0\.error.*exit status 3"):
        run(job)
    assert len(rows("good.tsv")) == 10
    assert not (tmp_path / "bad.tsv").exists()


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ("['text']", "it must yield Item, not str"),
        ("[Item(None)]", "Item.n can't be None"),
        ("[Item(1.5)]", "Item.n holds whole numbers"),
        ("[Item('1')]", r"Item.n \(int64\)"),
        ("[Item(2**63)]", r"Item.n \(int64\)"),
        ("[Item(1, '\\ud800')]", r"Item.text \(string\)"),
        ("[(1,)]", "Expected 2 arguments"),
        ("[__import__('pyarrow').record_batch({'m': [1]})]", r"not \['m'\]"),
        ("[Item(2), Item(1)]", "'x' takes Item by '\\+n', but its tuples are out of order"),
        ("[Item(n % 8) for n in range(16)]", "out of order"),
        ("__import__('sys').exit(0)", "SystemExit"),
        ("open('/nowhere/file')", "No such file or directory: '/nowhere/file'"),
    ],
)
def test_wrong_results_fail_the_instance(results, message, job_with, run):
    job = job_with(f"""
    class Wrong(Numbers):
        def run(self):
            return {results}
    """)
    job.stage("make", "mine.Wrong", Output("x"))
    job.stage("write", Input("x"), writer())
    job.connect("make", "write", "x", ITEM, "+n")
    with pytest.raises(JobFailed, match=message):
        run(job)


def test_file_source_skips_hidden_files_and_text_writer_keeps_a_tuple_on_a_line(
    job_with, run, rows, tmp_path
):
    for name in "in/b", "in/deep/a\tb\n", "in/.hidden", "in/.git/x", "in/_SUCCESS", ".named":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    job = job_with()
    job.stage("only", step("FileSource", directory="in", file=".named", filename="in/b"), writer())
    run(job)
    assert rows("out") == [[f"{tmp_path}/{name}"] for name in (".named", "in/b", r"in/deep/a\tb\n")]


@pytest.mark.parametrize("nested", [False, True])
def test_the_longest_stage_runs_and_a_longer_is_refused(nested, job_with, run, rows):
    job = job_with("""
    class Pass(StandardStep):
        input_type = output_type = Item
        def process(self, item):
            yield item
    """)
    links = [writer()]
    for _ in range(MAX_LINKS - 2):
        links = [Multi(links)] if nested else ["mine.Pass", *links]
    job.stage("only", "mine.Numbers", *links)
    run(job)
    assert numbers(rows("out")) == list(range(10))
    job.stage("longer", "mine.Numbers", "mine.Pass", *links)
    with pytest.raises(ConfigurationError, match="100 steps at most"):
        run(job)


@pytest.mark.parametrize("sorters, spills", [(1, False), (4, True)])
def test_a_stages_sorters_share_its_memory(sorters, spills, job_with, engine, tmp_path):
    job = job_with("""
    class Spills(Processor):
        def process_batch(self, batch):
            self.increment_counter("spills", len(list(self.context.scratch.iterdir())))
    """)
    groups = [[sort(ITEM, "-n"), "mine.Spills"]] * sorters
    job.stage("only", step("mine.Numbers", upto=50_000), Multi(*groups))
    result = run_job(job, engine, tmp_path / "tmp", JvmArgs.parse("-Xmx20m"))
    assert bool(result.counters["spills"]) == spills
