"""The picture of a run: its web page, `arcomem status`, and the progress bar."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest

from arcomem.runner import RunFailed
from tests.projects import WORD_COUNT, process
from tests.warcs import response, write_warc

MARKUP = "<img/src=x/onerror=alert(1)>"


@pytest.fixture
def record(project):
    pages = [
        response(f"http://a.example/{MARKUP}", "page"),
        response("http://a.example/cut", "x" * 99),
    ]
    archive = write_warc(project.folder / "cut.warc", pages)
    archive.write_bytes(archive.read_bytes()[:-50])
    project.code("""
        class Picky(StandardProcess):
            def mapper(self, resource):
                self.increment_counter(resource.url)
                raise ValueError("\\x1b[2J" + resource.url)
    """)
    project.configure(
        process("lenient", "mine.Picky", maxFailedRecords=9),
        process("strict", "mine.Picky", after=["lenient"]),
        process("last", "mine.Picky", after=["strict"]),
    )
    with pytest.raises(RunFailed) as failure:
        project.run(inputs=archive)
    return failure.value.record


def test_the_page_shows_the_run_and_keeps_crawled_markup_as_text(record):
    page = lxml.html.parse(record.report).getroot()
    assert page.xpath("//g/@class") == ["done", "failed", "skipped"]
    assert len(page.xpath("//path[@marker-end]")) == 2
    assert page.xpath("//h2/text()") == [
        "Processes",
        "Counters",
        "Failed records in lenient: 2 of 2",
        "Damaged archives",
        "Captures by type",
        "Captures by status",
        "Captures by month",
    ]
    assert MARKUP in page.text_content()
    assert page.xpath("//img | //script | //link | //@src | //@href") == []


def test_status_shows_the_same(record, cli):
    text = cli("status").stdout
    for expected in ["skipped", MARKUP, "ValueError", "cut.warc", "truncated", "2024-03"]:
        assert expected in text
    assert "\x1b" not in text
    assert json.loads(cli("status", "--json").stdout)["id"] == record.id


def test_status_without_a_run_says_so(cli):
    assert "no run" in cli("status", status=1).stderr


def test_stored_records_of_version_1_open(project, cli):
    shutil.copytree(Path(__file__).parent / "samples/v1", project.workspace)
    assert "count" in cli("status").stdout
    cli("check", "arcomem-work")
    assert dict(project.pairs("arcomem-work/out"))["storm"] == 1


def test_a_terminal_gets_a_progress_bar(project, crawl):
    (project.folder / "wordcount.py").write_text(WORD_COUNT)
    project.configure(process("count", "wordcount.WordCount", output="out"))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "arcomem", "run", "-c", "conf.xml", "--input", crawl]
    environment = os.environ | {"TERM": "xterm", "ARCOMEM_WORKSPACE": "work"}
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=environment):
        while b"Report:" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown
