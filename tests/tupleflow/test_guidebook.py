"""The parsing stage of Galago's guidebook: refused with its faults named, and run without them."""

from pathlib import Path

import pytest

from arcomem.common.errors import ConfigurationError
from arcomem.tupleflow import Job, run_job, verify

PARSING = Path(__file__).parent / "samples" / "parsing.xml"


def test_the_corrected_stage_runs(engine, rows, tmp_path):
    documents = {"d1": "<TITLE>Cats</TITLE> The cats and a dog", "d2": "Dogs of running"}
    (tmp_path / "in").mkdir()
    for name, text in documents.items():
        trec = f"<DOC>\n<DOCNO>{name}</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n"
        (tmp_path / "in" / f"{name}.trectext").write_text(trec)
    run_job(Job.from_file(PARSING, {"folder": str(tmp_path)}), engine, tmp_path / "tmp")
    assert rows("counts") == [["cat", "2", "1"], ["dog", "2", "2"], ["run", "1", "1"]]
    assert [row[0] for row in rows("documents")] == ["d1", "d2"]
    assert [" ".join(row) for row in rows("postings")] == [
        *("d1 cat 0", "d1 cat 2", "d1 dog 5"),
        *("d2 dog 0", "d2 run 2"),
    ]


def test_the_stage_as_printed_is_refused(shared, tmp_path):
    guidebook = (shared / "spec" / "galago-guidebook.txt").read_text("utf-8")
    stage = guidebook[guidebook.index("<stage id=") : guidebook.index("</stage>")]
    with pytest.raises(ConfigurationError) as caught:
        verify(Job.from_xml(f"<job><stages>{stage}</stage></stages></job>"))
    for fault in (
        "job:3: stage 'parsing' declares no input 'textfiles'",
        "no step writes the output 'extents'",
        "the output 'postings' takes DocumentWordPosition by '+document +word +position', but",
        "'galago.types.DocumentIdentifierType'. Did you mean 'DocumentIdentifier'?",
    ):
        assert fault in str(caught.value)
