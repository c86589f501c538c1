"""Each stored file in turn is damaged, and then the disk fills up."""

import random
import shutil
import subprocess

import pytest

import arcomem
from arcomem.check import check
from arcomem.runner.journal import latest_record
from arcomem.storage.workspace import Workspace
from arcomem.tables import open_tables
from tests.projects import WORD_COUNT, process
from tests.warcs import response, write_warc


def configure(project):
    (project.folder / "wordcount.py").write_text(WORD_COUNT)
    project.code("""
        class Rows(StandardProcess):
            def mapper(self, resource):
                yield resource.id, {"page:title": resource.title}
    """)
    replace = {"forceOverwrite": "true"}
    project.configure(
        process("metadata", "CaptureMetadata"),
        process("words", "wordcount.WordCount", output="${workspace}/words", **replace),
        process("rows", "mine.Rows", output="table:rows", **replace),
        process("index", "Index", output="${workspace}/index", **replace),
    )


def readings(project):
    """What the commands would show, each as a function."""
    tables = open_tables(str(project.workspace / "tables"))

    def search():
        index = arcomem.open_index(project.workspace / "index")
        query = '"sea wall" title:storm archive'
        snippet = index.highlighter(query).snippet
        return [(hit.as_dict(), str(snippet(hit))) for hit in index.search(query, k=100)]

    return {
        "search": search,
        "sparql": lambda: project.select("SELECT * { ?capture a arcomem:Capture; ?p ?o }"),
        "cat": lambda: [r.content for s in tables.splits("warc_contents") for r in s.resources()],
        "rows": lambda: [row for split in tables.splits("rows") for row in split.rows()],
    }


def cut_short(data, rng):
    return data[: rng.randrange(len(data))]


def flip_a_byte(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


@pytest.mark.parametrize("damage", [cut_short, flip_a_byte])
def test_damage_is_always_found_and_never_gives_a_wrong_answer(project, crawl, damage):
    configure(project)
    project.run(inputs=sorted(crawl.iterdir())[:2])
    readers = readings(project) | {"status": lambda: latest_record(Workspace(project.workspace))}
    right = {name: read() for name, read in readers.items()}
    rng, missed = random.Random(3), []
    for path in sorted(project.workspace.rglob("*")):
        if not path.is_file() or not (sound := path.read_bytes()):
            continue
        if path.parent.name == "stderr" or (path.name.isdigit() and path.parts[-3] == "jobs"):
            continue  # logs and notes, which are for people alone
        path.write_bytes(damage(sound, rng))
        if all(finding.is_sound for finding in check(project.workspace)):
            missed.append(str(path.relative_to(project.workspace)))
        for name, read in readers.items():
            try:
                assert read() == right[name], (name, path)
            except arcomem.ArcomemError as error:
                assert "damaged" in str(error), (name, path)
        path.write_bytes(sound)
    assert missed == []


def test_check_names_the_damaged_file_and_exits_1(project, crawl, cli):
    configure(project)
    project.run(inputs=crawl)
    part = project.workspace / "words/part-00001"
    part.write_bytes(part.read_bytes().replace(b"1", b"2"))
    assert "words/part-00001 is damaged" in cli("check", "arcomem-work/words", status=1).stdout
    (project.folder / "cut.warc.gz").write_bytes((crawl / "crawl-2020.warc.gz").read_bytes()[:-99])
    assert "truncated" in cli("check", "cut.warc.gz", status=1).stdout
    cli("check", "conf.xml", status=1)
    cli("check", "nothing", status=2)


@pytest.fixture
def small_disk(project):
    """The workspace is a file system of its own, whose size the returned function sets."""

    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "small", project.workspace])

    project.workspace.mkdir()
    if mount("size=64m").returncode:
        pytest.skip("mounting a file system needs privileges")
    yield lambda options: mount(f"remount,{options}").check_returncode()
    subprocess.run(["umount", "--lazy", project.workspace], check=True)


@pytest.mark.parametrize("spare", [0, 40, 200, 700, 1500, "read-only"])
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(project, crawl, cli, small_disk, spare):
    rng = random.Random(5)
    pages = [" ".join(f"w{rng.randrange(10**6)}" for _ in range(400)) for _ in range(150)]
    write_warc(
        project.folder / "more.warc",
        [response(f"http://a.example/{n}", page) for n, page in enumerate(pages)],
    )
    configure(project)
    cli("run", "-c", "conf.xml", "--input", crawl)
    before = {name: read() for name, read in readings(project).items()}
    if spare == "read-only":
        small_disk("ro")
    else:
        small_disk(f"size={shutil.disk_usage(project.workspace).used + spare * 1024}")
    errors = cli("run", "-c", "conf.xml", "--input", "more.warc", status=1).stderr
    assert "No space left on device" in errors or "Read-only file system" in errors
    assert "Traceback" not in errors
    during = {name: read() for name, read in readings(project).items()}
    small_disk("rw,size=64m")
    cli("check", "arcomem-work")
    cli("run", "-c", "conf.xml", "--input", "more.warc", "--resume")
    for name, read in readings(project).items():
        assert during[name] in (before[name], read())
        assert read() != before[name]
