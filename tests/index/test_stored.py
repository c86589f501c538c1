"""An index that version 1 of the format wrote: it must always open, and damage to it must show."""

import shutil
from pathlib import Path

import pytest

from arcomem import ArcomemError, open_index
from arcomem.check import check
from tests.index.reading import ranking

SAMPLE = Path(__file__).parent / "samples" / "version-1"
QUERIES = [
    "#combine(storm wall)",
    '"sea wall"',
    "title:harbour",
    "anchor:light",
    "#binned:storm()",
    "#scores:quality()",
    "#counts:the()",
]


def index_sample(build, output):
    """Enough documents for lists of several blocks, in two segments."""
    pages = (
        f'{{"id": "d{n}", "url": "http://a.example/{n}", "date": "2020-01-0{n % 9 + 1}", '
        f'"title": "{"Harbour" if n % 50 == 0 else "News"}", '
        f'"text": "The {"storms " * (n % 4)}hit the sea {"wall" if n % 7 == 0 else "café"}"}}\n'
        for n in range(300)
    )
    Path("pages.jsonl").write_text("".join(pages))
    Path("priors").write_text("d1\t-1\nd299\t-2")
    Path("anchors").write_text("http://a.example/200\tlights")
    files = {"priors": {"quality": "priors"}, "anchors": ["anchors"], "stopwords": ["the"]}
    sizes = {"split_bytes": 20_000, "segment_positions": 3000}
    return build("pages.jsonl", output, binned="bm25", **files, **sizes)


def answers(index):
    documents = [index.document(f"d{n}") for n in range(300)]
    return [ranking(index, q) for q in QUERIES], [(d.as_dict(), d.text) for d in documents]


def test_the_sample_answers_as_a_new_index_does(build, cli):
    stored = open_index(SAMPLE)
    assert answers(stored) == answers(index_sample(build, "index"))
    [hit] = stored.search("anchor:light")
    assert (hit.docno, hit.title, hit.date.day) == ("d200", "Harbour", 3)
    assert len(stored.search('"sea wall"', 100)) == 43
    assert "sound" in cli("check", SAMPLE).stdout


@pytest.mark.parametrize("place", ["cut", 0.0, 0.1, 0.5, 0.99])
def test_damage_is_always_found_and_never_gives_a_wrong_answer(tmp_path, place):
    expected, copy = answers(open_index(SAMPLE)), tmp_path / "index"
    shutil.copytree(SAMPLE, copy)
    files = [path for path in copy.rglob("*") if path.is_file()]
    assert len(files) > 15
    for path in files:
        sound, damaged = path.read_bytes(), bytearray(path.read_bytes())
        if place == "cut":
            del damaged[len(damaged) // 2 :]
        else:
            damaged[int(len(damaged) * place)] ^= 1
        path.write_bytes(damaged)
        [finding] = check(copy)
        assert not finding.is_sound and str(path) in finding.text
        try:
            assert answers(open_index(copy)) == expected, path
        except ArcomemError as error:
            assert "damaged" in str(error)
        path.write_bytes(sound)
