"""What the local disk and HDFS must both do."""

import os
import random
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from arcomem import storage


@pytest.fixture(params=["local", pytest.param("hdfs", marks=pytest.mark.cluster)])
def root(request, tmp_path):
    root = str(tmp_path) if request.param == "local" else f"hdfs:///tmp/{uuid.uuid4().hex}"
    yield root
    storage.remove(root)


def write(location, content):
    with storage.staged_file(location) as path:
        path.write_bytes(content)


def fill(location, files):
    with storage.staging(location) as folder:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def contents(root):
    files = storage.walk(root)
    return {f.location.removeprefix(f"{root}/"): storage.read_bytes(f.location) for f in files}


def test_files_keep_their_names_and_bytes(root):
    names = ["a b", "a+b", "a%20b", "100%", "a;b=c&d", "a?b#c", "[*]", "naïve/日本", "z/.hidden"]
    files = {name: name.encode() for name in names} | {"empty": b""}
    fill(f"{root}/x +%", files)
    assert contents(f"{root}/x +%") == files
    listing = storage.walk(f"{root}/x +%")
    assert [(f.location, f.size) for f in listing] == [
        (f"{root}/x +%/{name}", len(files[name])) for name in sorted(files)
    ]
    assert storage.walk(listing[0].location) == listing[:1]
    with storage.fetched(f"{root}/x +%") as copy:
        assert contents(copy) == files
    with storage.fetched(f"{root}/x +%/a?b#c") as copy:
        assert (copy.name, copy.read_bytes()) == ("a?b#c", b"a?b#c")


def test_reads_at_random_places_agree_with_slices(root):
    chance = random.Random(1)
    data = chance.randbytes(3_000_000)
    write(f"{root}/file", data)
    with storage.open_read(f"{root}/file") as file:
        assert file.seek(0, os.SEEK_END) == len(data)
        for _ in range(40):
            start, count = chance.randrange(len(data) + 100), chance.choice([1, 5000, 200_000])
            file.seek(start)
            assert file.read(count) + file.read(7) == data[start : start + count + 7]
        file.seek(-10, os.SEEK_END)
        assert (file.read(), file.tell()) == (data[-10:], len(data))


def test_a_file_or_a_folder_replaces_either_whole(root):
    for files in ({"a": b"1", "b/c": b"2"}, {"d": b"3"}, {}, {"e": b"4"}):
        fill(f"{root}/out", files)
        assert contents(root) == {f"out/{name}": content for name, content in files.items()}
        with storage.fetched(f"{root}/out") as copy:
            assert copy.is_dir()
    for content in (b"first", b"second"):
        write(f"{root}/out", content)
        assert contents(root) == {"out": content}
    fill(f"{root}/out", {"f": b"5"})
    assert contents(root) == {"out/f": b"5"}
    assert not storage.exists(f"{root}/.out.staging")


def test_a_writer_that_fails_changes_nothing(root):
    fill(f"{root}/out", {"a": b"old"})
    with pytest.raises(ZeroDivisionError), storage.staging(f"{root}/out") as folder:
        (folder / "a").write_bytes(b"new")
        raise ZeroDivisionError
    assert contents(root) == {"out/a": b"old"}


def test_a_task_that_runs_twice_at_once_leaves_one_whole_result(root):
    versions = [{"a": b"%d" % n, "b": b"%d" % n} for n in range(16)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda files: fill(f"{root}/out", files), versions))
    assert contents(f"{root}/out") in versions


def test_moves_make_parents_replace_and_cross_file_systems(root, tmp_path):
    fill(f"{root}/one", {"a": b"1"})
    fill(tmp_path / "two", {"b": b"2"})
    storage.move(f"{root}/one", f"{root}/deep/er/out")
    assert contents(f"{root}/deep") == {"er/out/a": b"1"}
    storage.move(tmp_path / "two", f"{root}/deep/er/out")
    assert contents(root) == {"deep/er/out/b": b"2"}
    storage.move(f"{root}/deep", tmp_path / "back")
    assert contents(tmp_path / "back") == {"er/out/b": b"2"}
    assert not storage.exists(f"{root}/deep")


def test_what_is_missing_is_named(root):
    write(f"{root}/file", b"kept")
    missing = f"{root}/missing"
    storage.remove(missing)
    assert not storage.exists(missing) and not storage.exists(f"{root}/file/below")
    for action in (storage.read_bytes, storage.walk, lambda m: storage.move(m, f"{root}/file")):
        with pytest.raises(FileNotFoundError, match="missing"):
            action(missing)
    with pytest.raises(IsADirectoryError):
        storage.read_bytes(root)
    assert contents(root) == {"file": b"kept"}
