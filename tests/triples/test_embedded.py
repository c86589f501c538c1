"""The on-disk store under kills, damage, full disks and readers beside a writer."""

import gc
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arcomem.common.errors import ArcomemError, DamagedError
from arcomem.storage.workspace import Workspace
from arcomem.triples import open_reader, open_store
from arcomem.triples.embedded import index
from arcomem.triples.settings import Embedded
from tests.triples.stores import EX, numbered, values

A, B = "urn:test:a", "urn:test:b"
WRITER = """
import itertools, sys
from arcomem.storage.workspace import Workspace
from arcomem.triples import open_store, settings
store = open_store(settings.Embedded(), Workspace.find(sys.argv[1]))
for file in itertools.cycle(sys.argv[2:]):
    store.replace("urn:test:a", [file])
    print(flush=True)
"""


@pytest.fixture
def store(workspace):
    with open_store(Embedded(), workspace) as store:
        yield store


@pytest.fixture
def rewriting(store, workspace, written):
    """Starts a process that keeps replacing one owner's triples. Also gives the sound states."""
    store.replace(B, written(*numbered(range(100))))
    store.close()
    versions = [range(50, 400), range(300, 700)]
    files = [file for version in versions for file in written(*numbered(version))]
    writers = []

    def start():
        command = [sys.executable, "-c", WRITER, workspace.root, *files]
        writers.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        assert writers[-1].stdout.readline()
        return writers[-1]

    yield start, [sorted({*range(100), *version}) for version in versions]
    for writer in writers:
        writer.kill()
        writer.communicate()


def generations(workspace):
    return [path for path in workspace.triples.iterdir() if path.is_dir()]


def test_a_kill_at_any_moment_leaves_a_whole_state(rewriting, store, workspace):
    start, states = rewriting
    chance = random.Random(4)
    for _ in range(10):
        writer = start()
        time.sleep(chance.uniform(0, 0.2))
        writer.kill()
        writer.wait()
        assert values(store) in states
        assert store.verify()
    store.close()
    store.replace(A, [])
    assert values(store) == list(range(100))
    assert len(generations(workspace)) == 1


def test_readers_see_whole_states_beside_two_writers(rewriting, workspace):
    start, states = rewriting
    writers = [start(), start()]
    reader = open_reader(Embedded(), workspace)

    def read(_):
        assert all(writer.poll() is None for writer in writers)
        return states.index(values(reader))

    gc.collect()  # Oxigraph's answers that earlier tests left must not be freed by another thread
    seen = []
    with ThreadPoolExecutor(3) as threads:
        while len(seen) < 60 or len(set(seen)) < 2:
            seen += threads.map(read, range(6))


def test_an_answer_outlives_the_state_it_is_read_from(store, workspace, written):
    store.replace(A, written(*numbered(range(5))))
    reader = open_reader(Embedded(), workspace)
    answer = reader.evaluate("SELECT ?o { ?s ?p ?o }")
    for number in 5, 6:
        store.replace(A, written(*numbered([number])))
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(values, reader).result() == [number]
    assert (workspace.triples / "00000001").exists()
    assert sorted(row["o"].value for row in answer) == list("01234")
    reader.close()
    store.replace(A, written(*numbered([7])))
    assert len(generations(workspace)) == 1


def test_a_snapshot_stays_as_it_was_and_goes_with_the_store(store, written, tmp_path):
    store.replace(A, written(*numbered([1])))
    snapshot = store.reader(str(tmp_path / "scratch"))
    store.replace(A, written(*numbered([2])))
    assert values(snapshot) == [1]
    store.close()
    assert not any((tmp_path / "scratch").iterdir())


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut(path):
    path.write_bytes(path.read_bytes()[:-1])


@pytest.mark.parametrize("damage", [flip, cut, Path.unlink])
def test_damage_to_any_file_is_found_and_never_served(store, workspace, written, damage):
    store.replace(A, written(*numbered(range(50))))
    store.replace(B, written(*numbered(range(40, 60))))
    store.replace(A, written(*numbered(range(45))))
    (triple,) = store.describe(EX.n41)
    (folder,) = generations(workspace)
    files = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(files) > 8
    for path in files:
        sound = path.read_bytes()
        damage(path)
        store.close()
        with pytest.raises(DamagedError, match=path.name):
            store.verify()
        with pytest.raises(ArcomemError):
            assert values(store) == list(range(60))
            assert store.owners([triple]) == {triple: [A, B]}
        path.write_bytes(sound)


def test_the_next_write_mends_a_damaged_index(store, workspace, written):
    store.replace(A, written(*numbered([1])))
    flip(next(workspace.triples.rglob("*.sst")))
    store.replace(B, written(*numbered([2])))
    assert values(store) == [1, 2]


def test_a_damaged_part_stops_writes_until_its_owner_runs_again(store, workspace, written):
    store.replace(B, written(*numbered([2])))
    store.replace(A, written(*numbered([1])))
    flip(next(part for part in workspace.triples.rglob("*.zst") if b"n1" in part.read_bytes()))
    with pytest.raises(DamagedError, match=f"holds triples of {A}"):
        store.replace(B, written(*numbered([3])))
    store.replace(A, written(*numbered([4])))
    assert values(store) == [2, 4]


@pytest.mark.parametrize("limit", [100, 20_000, 100_000])
def test_a_disk_that_fills_costs_nothing(store, workspace, written, limit):
    store.replace(A, written(*numbered([1])))
    cap = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    files = written(*numbered(range(10_000)))
    command = [sys.executable, "-B", "-c", cap + WRITER, workspace.root, *files]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "could not be written, and is as it was" in result.stderr
    assert values(store) == [1]
    assert len(generations(workspace)) == 1


@pytest.mark.parametrize("patch_batches", [1, 100])
def test_many_batches_give_the_same_store(store, written, monkeypatch, patch_batches):
    monkeypatch.setattr(index, "BATCH_BYTES", 1)
    monkeypatch.setattr(index, "REMOVAL_COST", 0)
    monkeypatch.setattr(index, "MAX_PATCH_BATCHES", patch_batches)
    store.replace(B, written(*numbered([0, 9])))
    for first in 0, 3:
        store.replace(
            A, [file for n in range(first, first + 5) for file in written(*numbered([n]))]
        )
    assert values(store) == [0, 3, 4, 5, 6, 7, 9]


def test_a_stored_sample_opens_and_can_be_written(tmp_path, written):
    shutil.copytree(Path(__file__).parent / "samples" / "store-1", tmp_path / "triples")
    with open_store(Embedded(), Workspace(tmp_path)) as store:
        assert store.verify()
        assert values(store) == [1, 2, 3]
        assert list(store.owners(store.describe(EX.n2)).values()) == [[A, B]]
        store.replace(A, written(*numbered([4])))
        assert values(store) == [2, 3, 4]
