"""Staged folders and their manifests, on the local disk."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arcomem import ArcomemError, storage
from arcomem.common.errors import DamagedError
from arcomem.storage.manifest import Format, read_manifest, verify, write_manifest

FORMAT = Format("sample", 1)


def publish(target, text):
    with storage.staging(target) as folder:
        (folder / "inner").mkdir()
        for name in ("a", "inner/b"):
            (folder / name).write_text(text)
        write_manifest(folder / "inner", FORMAT)
        write_manifest(folder, FORMAT, text=text)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_writers_of_one_folder_take_turns(tmp_path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr("arcomem.storage.local._exchange", lambda *paths: False)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: publish(tmp_path / "out", str(n)), range(20)))
    assert verify(tmp_path / "out") == 4
    assert os.listdir(tmp_path) == ["out"]


def test_a_killed_writer_leaves_the_old_folder_and_the_next_clears_up(tmp_path):
    publish(tmp_path / "out", "old")
    program = (
        "from arcomem import storage; import os\n"
        "with storage.staging('out') as folder: (folder / 'half').touch(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -9
    assert read_manifest(tmp_path / "out", FORMAT) == {"text": "old"}
    publish(tmp_path / "out", "new")
    assert os.listdir(tmp_path) == ["out"]
    assert sorted(os.listdir(tmp_path / "out")) == ["_manifest.json", "a", "inner"]


def test_any_flipped_byte_is_found(tmp_path):
    publish(tmp_path / "out", "text")
    for path in filter(os.path.isfile, (tmp_path / "out").rglob("*")):
        sound = path.read_bytes()
        for at, byte in enumerate(sound):
            path.write_bytes(sound[:at] + bytes([byte ^ 1]) + sound[at + 1 :])
            with pytest.raises(DamagedError, match=path.name):
                verify(tmp_path / "out")
        path.write_bytes(sound)


def test_a_later_version_or_another_format_is_named(tmp_path):
    write_manifest(tmp_path, Format("sample", 2))
    with pytest.raises(ArcomemError, match="upgrade arcomem"):
        read_manifest(tmp_path, FORMAT)
    with pytest.raises(ArcomemError, match="there is no index"):
        read_manifest(tmp_path, Format("index", 1))
