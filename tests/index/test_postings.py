import random
import shutil

import numpy as np
import pytest

from arcomem import open_index
from arcomem.common.errors import DamagedError
from arcomem.index.postings import Collection, Segment
from arcomem.index.postings.pages import PAGE
from arcomem.index.postings.writer import write_postings
from tests.evaluation.corpora import Corpus


def written(folder, terms, tokens, lengths):
    write_postings(folder, terms, tokens, np.cumsum([0, *lengths]), {})
    return Collection([Segment(folder)]).postings


@pytest.mark.parametrize("documents", [1, 15, 16, 17, 63, 64, 65, 128, 129, 5000])
def test_lists_are_read_as_they_were_written(tmp_path, documents):
    rng = np.random.default_rng(documents)
    terms = ["every", "é" * 200, "北", *(f"t{number}" for number in range(30))]
    lengths = (rng.pareto(0.7, documents) + 1).clip(1, 20_000).astype(int)
    tokens = (rng.zipf(1.6, lengths.sum()) - 2).clip(-1, len(terms) - 1)
    owners = np.arange(documents).repeat(lengths)
    places = np.arange(len(tokens)) - (lengths.cumsum() - lengths)[owners]
    tokens[places == 0] = 0
    postings = written(tmp_path, terms, tokens, lengths)

    assert set(postings.vocabulary(0)) == {terms[token] for token in tokens if token >= 0}
    for number, term in enumerate([*terms, "unknown"]):
        own = tokens == number
        holders, counts = np.unique(owners[own], return_counts=True)
        np.testing.assert_equal(postings.counts([term])[1:], (holders, counts))
        np.testing.assert_equal(postings.statistics([term]), ([own.sum()], [len(holders)]))
        positions = postings.positions(term, np.arange(0, documents, 2))
        np.testing.assert_equal(positions, (owners << 32 | places)[own & (owners % 2 == 0)])


@pytest.mark.parametrize("width", [*range(1, 21, 3), 22])
def test_gaps_of_any_width(tmp_path, width):
    places = np.cumsum([2**width - 1, *range(1, 40)])
    tokens = np.full(places[-1] + 1, -1)
    tokens[places] = 0
    one = written(tmp_path / "one", ["a"], tokens, [len(tokens)])
    np.testing.assert_equal(one.positions("a", np.arange(1)), places)
    many = written(tmp_path / "many", ["a"], tokens[places], tokens + 1)
    np.testing.assert_equal(many.counts(["a"])[1], places)


@pytest.fixture(scope="module")
def sound(tmp_path_factory, engine):
    return Corpus(13, 3000, 900, 200).build(tmp_path_factory.mktemp("sound"), engine, binned="bm25")


QUERIES = [
    "w0 w5 w700",
    '"w0 w1"',
    "#sdm(w1 w2 w3)",
    "#or(w9 w3.title)",
    "#combine(#prior(rank) w4)",
]
QUERIES += [f"#uw9({' '.join(f'w{n}' for n in range(start, 900, 30))})" for start in range(3)]


def answers(path):
    """Each query's results, or None if it met damage."""
    found = [None] * len(QUERIES)
    for number, query in enumerate(QUERIES):
        try:
            hits = open_index(path).search(query, 50)
            found[number] = hits.numbers.tolist(), hits.scores.tolist()
        except DamagedError as error:
            assert "segments" in str(error)
    return found


@pytest.mark.parametrize("name", ["postings", "binned", "binning", "lengths", "fields", "priors"])
def test_damage_gives_an_error_or_the_right_answer(sound, tmp_path, name):
    index, rng = shutil.copytree(sound, tmp_path / "index"), random.Random(name)
    file, right, noticed = index / "segments/0" / name, answers(sound), 0
    data = file.read_bytes()
    versions = [data[:size] for size in (0, 1, len(data) // 2, len(data) - 1, -PAGE - 8)]
    for at in [0, 5, len(data) - 1, *(rng.randrange(len(data)) for _ in range(12))]:
        versions.append(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
    for version in versions:
        file.unlink()  # Indexes that are still open have it mapped.
        file.write_bytes(version)
        found = answers(index)
        assert all(ours in (None, theirs) for ours, theirs in zip(found, right, strict=True))
        noticed += None in found
    assert noticed > 5


def test_a_page_is_verified_only_when_it_is_read(sound, tmp_path):
    """Every page is needed by some term, but hardly any by one rare term."""
    folder = shutil.copytree(sound / "segments/0", tmp_path / "segment")
    data, spared = (folder / "postings").read_bytes(), 0
    terms = Collection([Segment(folder)]).postings.vocabulary(0)
    pages = len(data) // (PAGE + 8) - 1  # The last may be padding alone.
    for at in range(0, pages * PAGE, PAGE):
        (folder / "postings").unlink()
        (folder / "postings").write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        collection = Collection([Segment(folder)])
        with pytest.raises(DamagedError, match="postings is damaged"):
            for term in terms:
                collection.postings.positions(term, np.arange(collection.documents))
        try:
            spared += bool(collection.postings.statistics(["w800"]))
        except DamagedError:
            continue
    assert spared >= pages - 5 > 10


def test_lists_of_another_segment_are_refused(sound, tmp_path):
    written(tmp_path, ["w0"], [0], [1])
    shutil.copy(sound / "segments/0/postings", tmp_path)
    with pytest.raises(DamagedError):
        Collection([Segment(tmp_path)]).postings.counts(["w0"])
