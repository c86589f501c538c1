"""`arcomem ingest`, `list` and `cat`."""

import gzip
import json
import os
import shutil

from tests.manual import blocks, shell
from tests.warcs import record, response, write_warc


def test_a_folder_is_ingested_listed_and_read(cli, tmp_path):
    coded = {"Content-Encoding": "gzip"}
    old = response("http://a.org/", gzip.compress(b"<p>old\xff"), date="2020-05-01", headers=coded)
    write_warc(tmp_path / "crawl" / "deep" / "one.warc.gz", [old])
    write_warc(tmp_path / "crawl" / os.fsdecode(b"tw\xf6 [2]"), [response("http://a.org/", "new")])
    others = {
        "README.md": b"A record looks like this:\n\n" + response("http://quoted/", "a"),
        "index.cdx": b" CDX N b a m s k r M S V g\norg,a)/ 20200501000000 http://a.org/ - 200\n",
        "crawl.log.gz": gzip.compress(b"2020-05-01T00:00:00Z 200 10 http://a.org/\n"),
        "._one.warc.gz": b"\0\5\x16\7",
        "empty": b"",
    }
    for name, data in others.items():
        (tmp_path / "crawl" / name).write_bytes(data)
    os.mkfifo(tmp_path / "crawl" / "pipe")

    result = cli("ingest", "crawl")
    assert result.stdout == ""
    assert all(f"{name}: skipped" in result.stderr for name in others)
    assert result.stderr.endswith("warc_contents: 2 captures from 2 files; 6 skipped\n")

    lines = [line.split("\t") for line in cli("list").stdout.splitlines()]
    expected = "http://a.org/ 2024-03-01T12:00:00Z response 200 text/html text/html 3"
    assert lines[1][1:] == expected.split()
    listed = [json.loads(line) for line in cli("list", "--json").stdout.splitlines()]
    assert [[str(value) for value in fields.values()][:8] for fields in listed] == lines

    assert cli("cat", "http://a.org/").stdout == "new"
    assert cli("cat", "http://a.org/", "--date", "2020", text=False).stdout == b"<p>old\xff"
    assert "no capture of" in cli("cat", "http://b.org/", status=1).stderr
    assert "expected a date" in cli("cat", "http://a.org/", "--date", "soon", status=2).stderr


def test_an_archive_without_captures_is_no_failure(cli, tmp_path):
    write_warc(tmp_path / "a.wat.gz", [record("metadata", "http://a.org/", b"{}")])
    assert "no captures" in cli("ingest", "a.wat.gz").stderr
    assert cli("list").stdout == ""


def test_an_unreadable_file_fails_alone(cli, tmp_path):
    write_warc(tmp_path / "a.warc", [response("http://a.org/", "a" * 50)[:-20]])
    (tmp_path / "notes").write_text("no archive")
    result = cli("ingest", "*.warc", "notes", "--table", "mine", status=1)
    assert "notes: failed" in result.stderr
    assert "truncated at offset 0" in result.stderr
    assert "truncated" in cli("cat", "http://a.org/", "--table", "mine").stderr
    assert "Did you mean 'mine'?" in cli("list", "--table", "mien", status=1).stderr


def test_a_path_without_archives_is_a_wrong_call(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no file or folder absent" in cli("ingest", "absent", status=2).stderr
    assert "no WARC, ARC or WACZ file in empty" in cli("ingest", "empty", status=2).stderr


def test_check_names_the_damaged_file_of_a_folder_or_a_table(cli, tmp_path):
    for name in "ab":
        path = write_warc(
            tmp_path / "crawl" / f"{name}.warc", [response(f"http://{name}/", "page")]
        )
    cli("ingest", "crawl")
    assert "b.warc: 1 response" in cli("check", "crawl", "arcomem-work").stdout
    path.write_bytes(path.read_bytes().replace(b"page", b"pace"))
    assert "altered at offset 0" in cli("check", "crawl", status=1).stdout
    assert f"{path} has changed" in cli("check", "arcomem-work", status=1).stdout


def test_the_manuals_commands_run(crawl, tmp_path):
    shutil.copytree(crawl, tmp_path / "crawl")
    [script], [program] = blocks("docs/archives.md", "sh"), blocks("docs/archives.md", "python")
    (tmp_path / "example.py").write_text(program)
    assert "<title>harbour-gazette.example" in shell(script, tmp_path)
    assert shell("python example.py", tmp_path).count("http") > 5
