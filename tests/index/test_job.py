"""The job: its order, its re-runs, its printed form, and users' steps in it."""

import math
import random
import re
import resource
from pathlib import Path

import pytest

from arcomem import ArcomemError, open_index
from arcomem.engines import create_engine
from arcomem.index import IndexOptions, build_index, index_job
from arcomem.tupleflow import Job, run_job, step
from arcomem.tupleflow.names import find_class
from tests import manual
from tests.index.reading import docnos, found, ranking, texts

QUERIES = ["w1 w7 w30", '"w0 w1"', "title:w2", "#sdm(w0 w1 w2)"]
DIVIDED = {"split_bytes": 20_000, "segment_positions": 8000}
STEPS = """
from arcomem.index.steps import Document, Tag
from arcomem.tupleflow import StandardStep

class Mine(StandardStep):
    input_type = output_type = Document

    def process(self, document):
"""


@pytest.fixture
def collection(build):
    """Two TREC files, and their documents' texts in order."""
    chance, documents = random.Random(1), {}
    for name in "ba":
        with open(name, "w") as file:
            for number in chance.sample(range(1000), 300):
                words = [f"w{int(chance.paretovariate(0.7)) - 1}" for _ in range(number % 70)]
                documents[docno := f"{name}{number}"] = " ".join(words)
                title, text = " ".join(words[:2]), " ".join(words[2:])
                file.write(f"<DOC>\n<DOCNO>{docno}</DOCNO><TITLE>{title}</TITLE>{text}</DOC>\n")
    return documents


def stored(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def run_edited(engine, before, body, **options):
    """Runs the printed job with a step of one method before something, and opens the index."""
    Path("mine.py").write_text(STEPS + "".join(f"        {line}\n" for line in body))
    xml = index_job(["b", "a"], "edited", IndexOptions(**options)).to_xml()
    run_job(Job.from_xml(xml.replace(before, f'<step class="mine.Mine"/>{before}')), engine, "job")
    return open_index("edited")


def test_splits_segments_and_workers_change_no_result(build, collection):
    whole, divided = build(["b", "a"], "whole"), build(["b", "a"], **DIVIDED)
    assert len(list(Path("index/segments").iterdir())) > 2
    assert [*texts(whole).items()] == [*texts(divided).items()] == [*collection.items()]
    for query in QUERIES:
        assert ranking(whole, query) == ranking(divided, query) != []
    with create_engine("local", 1) as engine:
        build_index(["b", "a"], "alone", IndexOptions(**DIVIDED), engine)
    assert stored("alone") == stored("index")


def test_each_segment_gets_its_priors_and_anchors(build, collection):
    names = random.Random(2).sample(sorted(collection), 200)
    unknown = "".join(f"unknown{n}\t1\n" for n in range(40_000))  # more than are held at once
    Path("priors").write_text(
        f"{names[0]}\t-9\n{unknown}" + "".join(f"{n}\t{n[1:]}\n" for n in names)
    )
    Path("rare").write_text(f"{names[0]}\t7")
    Path("anchors").write_text("".join(f"{n}\t{w}\n" for w in ("far", "away") for n in names[:50]))
    index = build(["b", "a"], priors={"p": "priors", "r": "rare"}, anchors=["anchors"], **DIVIDED)
    for prior, expected in [("p", {n: int(n[1:]) for n in names}), ("r", {names[0]: 7})]:
        scores = dict(ranking(index, f"#scores:{prior}()"))
        assert scores == dict.fromkeys(collection, math.log(1e-10)) | expected
    assert found(index, '"far away"') == sorted(names[:50])


def test_an_index_may_have_more_files_than_a_process_starts_with(build, collection, cli):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 1024))

    build(["b", "a"], split_bytes=8000, segment_positions=1)
    assert len(list(Path("index/segments").iterdir())) > 10
    assert cli("search", "index", "w0", preexec_fn=limit).stdout


def test_every_position_is_indexed(build, collection):
    index = build(["b", "a"], **DIVIDED)
    expected = {}
    for docno, text in collection.items():
        for position, word in enumerate(text.split()):
            expected.setdefault(word, {}).setdefault(docno, []).append((position, position + 1))
    assert {word: index.extents(f"#positions:{word}()") for word in expected} == expected


def test_the_printed_job_builds_the_same_index(collection, cli):
    Path("stop").write_text("w3")
    command = ["index", "b", "a", "--stopwords", "stop", "--binned", "--workers", 1, "-o"]
    Path("job.xml").write_text(cli(*command, "printed", "--print-job").stdout)
    assert not Path("printed").exists()
    cli("tupleflow", "local", "job.xml", "job")
    cli(*command, "index")
    assert stored("printed") == stored("index") != {}


def test_a_step_that_changes_nothing_changes_no_result(build, collection, engine):
    edited, index = run_edited(engine, "<multi>", ["yield document"], **DIVIDED), build(["b", "a"])
    assert texts(edited) == collection
    for query in QUERIES:
        assert ranking(edited, query) == ranking(index, query)


def test_a_step_before_the_tokenizer_drops_and_rewrites(collection, engine):
    body = [
        "document.text += ' <h1>Added words</h1>'",
        "if document.identifier.startswith('a'): yield document",
    ]
    index = run_edited(engine, '<step class="galago.parse.TagTokenizer"', body, **DIVIDED)
    assert docnos(index) == [docno for docno in collection if docno[0] == "a"]
    assert len(found(index, "heading:word")) == 300


def test_a_step_after_the_tokenizer_adds_terms_fields_and_priors(collection, engine):
    body = [
        "document.scores['length'] = len(document.terms)",
        "document.tags.append(Tag('file', len(document.terms), len(document.terms) + 1))",
        "document.terms.append('from' + document.identifier[0])",
        "yield document",
    ]
    index = run_edited(engine, "<multi>", body, **DIVIDED)
    assert found(index, "file:fromb") == sorted(docno for docno in collection if docno[0] == "b")
    lengths = {docno: len(text.split()) for docno, text in collection.items()}
    assert dict(ranking(index, "#scores:length()")) == lengths


def test_a_step_that_would_misnumber_documents_is_refused(collection, engine):
    with pytest.raises(ArcomemError, match="must come before the <multi>"):
        run_edited(engine, '<step class="galago.index.TokenWriter"', ["yield from [document] * 2"])


def test_a_custom_part_is_joined_in_document_order(collection, engine):
    Path("mine.py").write_text(manual.blocks("docs/indexing.md", "python")[1])
    xml = index_job(["b", "a"], "index", IndexOptions(**DIVIDED)).to_xml()
    group = '<group><step class="mine.VarietyWriter"/><output id="parts"/></group>'
    run_job(Job.from_xml(xml.replace("</multi>", f"{group}</multi>")), engine, "job")
    scores = dict(ranking(open_index("index"), "#feature:class=mine.Variety(w0)"))
    words = {docno: set(text.split()) for docno, text in collection.items()}
    assert scores == {docno: len(own) for docno, own in words.items() if "w0" in own}


def test_a_kept_job_redoes_only_what_changed(collection, engine):
    def rebuild():
        return build_index(["b", "a"], "index", IndexOptions(**DIVIDED), engine, "job")

    first = rebuild()
    assert rebuild().ran == {}
    Path("a").write_text(Path("a").read_text().replace("w1 ", "zz "))
    assert 0 < rebuild().ran["parse"] < first.ran["parse"]
    changed = found(open_index("index"), "zz")
    assert changed and all(docno[0] == "a" for docno in changed)


def test_a_failed_build_leaves_the_earlier_index_and_is_resumed(build, collection, engine):
    build("a")
    earlier, options = stored("index"), IndexOptions(priors={"p": "priors"})
    Path("priors").write_text("a1\t1\nwrong")
    with pytest.raises(ArcomemError):
        build_index("b", "index", options, engine)
    assert stored("index") == earlier
    Path("priors").write_text("a1\t1")
    assert "parse" in build_index("b", "index", options, engine).reused
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b", "index", "priors"]


def test_only_an_index_is_replaced(build, collection):
    with pytest.raises(ArcomemError, match="is not an index"):
        build("a", "b")
    build("a")
    Path("index/notes.txt").write_text("mine")
    with pytest.raises(ArcomemError, match=r"notes\.txt is not part of the index"):
        build("a")


def test_the_steps_that_the_specifications_name_are_there(shared):
    specifications = "".join(path.read_text() for path in (shared / "spec").glob("galago-*"))
    names = set(re.findall(r"galago\.(?:parse|index|store)\.[A-Z]\w+", specifications))
    assert len(names) > 5
    for name in {*names, "IndexWriter", "DocumentStoreWriter"}:
        assert find_class(name).__name__ == name.rpartition(".")[2]


def test_the_manuals_commands_run(crawl, tmp_path):
    (tmp_path / "crawl").symlink_to(crawl)
    for name, code in zip(
        ["ranking", "mine"], manual.blocks("docs/indexing.md", "python"), strict=True
    ):
        (tmp_path / f"{name}.py").write_text(code)
    for script in manual.blocks("docs/indexing.md", "sh"):
        assert manual.shell(script, tmp_path)
    plain, custom = open_index(tmp_path / "binned"), open_index(tmp_path / "custom")
    assert found(custom, "storm") == found(plain, "storm harbour") != found(plain, "storm")


def test_a_job_of_ones_own_gets_the_extents_of_fields(engine, tmp_path):
    (tmp_path / "a").write_text("<DOC><DOCNO>d</DOCNO>x <TITLE>a b</TITLE> <H1>c</H1></DOC>")
    job = Job()
    job.stage(
        "extents",
        step("galago.parse.DocumentSource", file=str(tmp_path / "a")),
        *map(step, ["UniversalParser", "TagTokenizer", "ExtentExtractor"]),
        step("TextWriter", filename=str(tmp_path / "out")),
    )
    run_job(job, engine, tmp_path / "job")
    rows = sorted((tmp_path / "out").read_text().splitlines())
    assert rows == ["d\theading\t3\t4", "d\ttitle\t1\t3"]
