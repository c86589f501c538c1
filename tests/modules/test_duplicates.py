import random
from datetime import UTC, datetime

import pytest
from arcomem_modules.duplicates.exact import ExactDuplicates
from arcomem_modules.duplicates.near import NearDuplicates
from arcomem_modules.selection import is_document

from arcomem import Resource
from arcomem.archive import read_resources
from arcomem.testing import run_module
from arcomem.triples.vocabulary import ARCOMEM, capture_iri


def text(name, words, year=2020, **options):
    date = datetime(year, 1, 1, tzinfo=UTC)
    url, mimetype = f"http://a.example/{name}", "text/plain; charset=utf-8"
    return Resource.of(url, " ".join(words), mimetype, date=date, **options)


def runs(words):
    return set(zip(*(words[start:] for start in range(5)), strict=False))


def similarity(first, second):
    return len(first & second) / len(first | second)


def test_a_copy_is_tied_to_the_earliest_capture():
    first, copies = text("z", "abc", 2001), [text("a", "abc", 2003), text("b", "abc", 2002)]
    others = [text("c", "abd"), text("d", "abc", 2000, status=404), text("e", ""), text("f", "")]
    result = run_module(ExactDuplicates, [*copies, first, *others])
    assert dict(result.pairs) == {copy.id: first.id for copy in copies}
    assert set(result.triples[: ARCOMEM.duplicateOf]) == {
        (capture_iri(copy.id), capture_iri(first.id)) for copy in copies
    }


def test_a_near_copy_is_tied_to_the_most_similar_earlier_text_in_any_order():
    words = [f"w{number}" for number in range(400)]
    first, second = text("c", words, 2001), text("b", words[:-30], 2002)
    third, shouted = text("a", words[:-33], 2003), text("d", map(str.upper, words), 2004)
    resources = [first, second, third, shouted, text("e", words[:200]), text("f", "ab")]
    result = run_module(NearDuplicates, resources)
    assert dict(result.pairs) == {
        second.id: {"original": first.id, "similarity": pytest.approx(0.92, abs=0.08)},
        third.id: {"original": second.id, "similarity": pytest.approx(0.99, abs=0.03)},
        shouted.id: {"original": first.id, "similarity": 1},
    }
    assert result.counters == {"texts too short to compare": 1}
    assert run_module(NearDuplicates, resources[::-1]).files == result.files


def test_chinese_is_compared_by_the_character():
    line = "".join(map(chr, range(0x4E00, 0x4F00)))
    first, second = text("a", [line], 2001), text("b", [line[:-5]], 2002)
    assert [id for id, _ in run_module(NearDuplicates, [first, second]).pairs] == [second.id]


def test_copies_planted_in_real_pages_are_found(shared):
    """A near copy has 1 word in 150 replaced. A decoy shares only half of its words with a page."""
    rng, pages, seen = random.Random(0), [], []
    for resource in read_resources(shared / "data/archives"):
        if is_document(resource) and resource.digest:
            words = resource.text.split()[:1500]
            own = runs(words)
            if len(own) >= 150 and all(similarity(own, other) < 0.3 for other in seen):
                pages.append(words)
                seen.append(own)
    resources, planted = [], set()
    for number, words in enumerate(pages):
        copy, half = list(words), len(words) // 2
        for place in rng.sample(range(len(words)), len(words) // 150):
            copy[place] = f"edit{place}"
        decoy = words[:half] + [f"other{number}x{place}" for place in range(half)]
        versions = enumerate([words, copy, decoy], 2001)
        resources += [text(number, version, year) for year, version in versions]
        planted.add((resources[-2].id, resources[-3].id))
    found = {(id, tie["original"]) for id, tie in run_module(NearDuplicates, resources).pairs}
    print(f"{len(planted)} planted, {len(found)} found, {len(found & planted)} of them right")
    assert len(planted) >= 50
    assert len(found & planted) >= 0.95 * max(len(found), len(planted))
