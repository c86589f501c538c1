"""Damage is reported with its place, and costs only the records that it touches."""

import gzip
import random
import zipfile
import zlib

import pytest
import zstandard as zstd

from arcomem.archive import UnreadableBody, check_archive, cursor, frames, read_resources
from arcomem.archive.reading import open_account, scan
from arcomem.archive.survey import find_inputs
from arcomem.common.errors import ArcomemError
from tests.archive.test_forms import FORMS, zipped
from tests.warcs import ARC_HEADER, arc_record, digest, gzipped, http, record, response

BODIES = [
    b"<p>%s</p>\r\n\r\nend" % random.Random(n).randbytes(400).hex().encode() for n in range(4)
]
RECORDS = [response(f"http://a.org/{n}", body) for n, body in enumerate(BODIES)]
LAYOUTS = {
    "plain": b"".join,
    "gzip": gzipped,
    "whole gzip": lambda records: gzip.compress(b"".join(records)),
    "zstd": lambda records: b"".join(map(zstd.compress, records)),
}


@pytest.fixture(params=["small records", "large records"])
def read(request, tmp_path, monkeypatch):
    """Gives the bodies by number, the truncated ones' numbers, and the account."""
    if request.param == "large records":  # relative to what is held in memory
        monkeypatch.setattr(cursor, "_HELD", 300)
        monkeypatch.setattr(frames, "CHUNK", 100)

    def read(data):
        (path := tmp_path / "a.warc").write_bytes(data)
        found = {int(resource.url[-1]): resource for resource in read_resources(path)}
        truncated = {number for number, resource in found.items() if resource.truncated}
        return (
            {n: resource.content for n, resource in found.items()},
            truncated,
            *check_archive(path),
        )

    return read


def only(*numbers):
    return {number: BODIES[number] for number in numbers}


def places(account):
    return [(damage.kind, damage.offset) for damage in account.damage]


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("at", [0, 2, 100, -6, -1], ids=["magic", "method", "data", "crc", "size"])
def test_a_corrupt_member_costs_its_record(number, at, read):
    members = [bytearray(gzipped([record])) for record in RECORDS]
    members[number][at] ^= 0x55
    bodies, truncated, account = read(b"".join(members))
    assert (bodies, truncated) == (only(*{0, 1, 2, 3} - {number}), set())
    assert set(places(account)) == {("lost", sum(map(len, members[:number])))}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("error", [-500, -3, 30, 1500, 10**12, "", "many", None])
def test_a_wrong_length_is_repaired(layout, error, read):
    length = len(http(BODIES[1])) + error if isinstance(error, int) else error
    wrong = response("http://a.org/1", BODIES[1], fields={"Content-Length": length})
    bodies, truncated, account = read(LAYOUTS[layout]([RECORDS[0], wrong, *RECORDS[2:]]))
    assert (bodies, truncated) == (only(0, 1, 2, 3), set())
    offset = 0 if layout == "whole gzip" else len(LAYOUTS[layout](RECORDS[:1]))
    assert places(account) == [("repaired", offset)]


def test_a_length_that_drops_final_zeros_is_repaired(read):
    wrong = response("http://a.org/0", b"ab\0\0", fields={"Content-Length": len(http("ab"))})
    bodies, _, account = read(wrong + RECORDS[1])
    assert (bodies[0], places(account)) == (b"ab\0\0", [("repaired", 0)])


def test_a_last_record_is_whole_if_its_response_says_so(read):
    block = http(BODIES[0], headers={"Content-Length": len(BODIES[0])})
    wrong = record("response", "http://a.org/0", block, fields={"Content-Length": 5000})
    bodies, truncated, account = read(wrong)
    assert (bodies, truncated, account.faults) == (only(0), set(), {"repaired": 1})


def test_a_wrong_length_in_an_arc_is_repaired(read):
    records = [arc_record(f"http://a.org/{n}", http(body)) for n, body in enumerate(BODIES)]
    records[1] = records[1].replace(b" %d\n" % len(http(BODIES[1])), b" 1200\n")
    bodies, _, account = read(b"".join([ARC_HEADER, *records]))
    assert bodies == only(0, 1, 2, 3)
    assert places(account) == [("repaired", len(ARC_HEADER + records[0]))]


@pytest.mark.parametrize("layout", ["plain", "gzip", "zstd"])
@pytest.mark.parametrize("before", [0, 2, 4])
@pytest.mark.parametrize("junk", [b"junk", b"\x1f\x8b\x08 WARC/1.0\r\njunk" * 50])
def test_junk_between_records_is_skipped(layout, before, junk, read):
    head, tail = LAYOUTS[layout](RECORDS[:before]), LAYOUTS[layout](RECORDS[before:])
    bodies, truncated, account = read(head + junk + tail)
    assert (bodies, truncated) == (only(0, 1, 2, 3), set())
    assert places(account) == [("lost", len(head))]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_file_never_passes_a_record_off_as_whole(layout, read):
    data = LAYOUTS[layout](RECORDS)
    ends = [len(LAYOUTS[layout](RECORDS[:n])) for n in range(1, 5)]
    for cut in range(ends[0] + 50, len(data) - 12, 41):
        try:
            bodies, truncated, account = read(data[:cut])
        except ArcomemError:
            assert layout == "whole gzip"
            continue
        if layout != "whole gzip":
            assert len(bodies) - len(truncated) >= sum(end <= cut for end in ends)
        assert truncated <= {len(bodies) - 1}
        for number, body in bodies.items():
            assert (
                BODIES[number].startswith(body) if number in truncated else body == BODIES[number]
            )
        assert account.faults["truncated"] or any(0 <= end - cut <= 4 for end in ends), cut


@pytest.mark.parametrize("kept", [60, 700], ids=["header", "body"])
def test_a_crawler_that_crashed_and_went_on_costs_one_record(kept, read):
    bodies, truncated, account = read(RECORDS[0] + RECORDS[1][:kept] + b"".join(RECORDS[2:]))
    assert {n: body for n, body in bodies.items() if n not in truncated} == only(0, 2, 3)
    assert [offset for _, offset in places(account)] == [len(RECORDS[0])]


def test_a_cut_member_followed_by_another_file_costs_one_record(read):
    bodies, _, account = read(gzipped(RECORDS[:2])[:-200] + gzipped(RECORDS[2:]))
    assert bodies == only(0, 2, 3)
    assert set(places(account)) == {("lost", len(gzipped(RECORDS[:1])))}


def test_a_cut_wacz_keeps_its_earlier_records(read):
    bodies, truncated, account = read(zipped({"archive/a.warc.gz": gzipped(RECORDS)})[:-300])
    assert (set(bodies), truncated) == ({0, 1, 2, 3}, {3})
    assert "no readable directory" in str(account)


def test_a_flipped_byte_in_a_deflated_member_is_reported(read):
    data = zipped({"a.warc": b"".join(RECORDS)}, zipfile.ZIP_DEFLATED)
    for at in range(len(data) // 2, len(data) - 200, 37):
        damaged = bytearray(data)
        damaged[at] ^= 0x10
        try:
            bodies, _, account = read(damaged)
        except ArcomemError:
            continue
        assert bodies == only(0, 1, 2, 3) or not account.sound, at


def test_a_crawlers_own_truncation_is_marked_but_is_no_damage(read):
    _, truncated, account = read(response("http://a/0", "pa", fields={"WARC-Truncated": "length"}))
    assert (truncated, account.sound) == ({0}, True)


def test_all_faults_are_counted_and_the_first_hundred_described(read):
    *_, account = read(b"junk".join([RECORDS[0]] * 151))
    assert (account.faults, len(account.damage)) == ({"lost": 150}, 100)
    assert "and 50 more faults" in str(account)


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 4, 50, 600])
        start = rng.randrange(len(data) + 1)
        inserted = rng.choice([b"", rng.randbytes(size), bytes(size), data[start : start + size]])
        data[at : at + rng.choice([0, size, len(inserted)])] = inserted
    return data


@pytest.mark.parametrize("form", FORMS)
def test_fuzzed_archives_raise_nothing_unforeseen(form, tmp_path):
    rng, path = random.Random(form), tmp_path / "a.warc"
    for _ in range(40):
        path.write_bytes(mutated(FORMS[form], rng))
        [account] = check_archive(path)
        if account.state == "read":
            resources = list(read_resources(path))
            assert len(resources) == account.captures
            for resource in resources:
                try:
                    assert len(resource.content) == resource.size
                    assert isinstance(resource.text + resource.title, str)
                except UnreadableBody:
                    assert resource.record_type == "revisit"


def with_a_mutated_member(seed):
    """The number of the member, and the file."""
    rng, members = random.Random(seed), [gzipped([record]) for record in RECORDS]
    hit = rng.randrange(4)
    members[hit] = mutated(members[hit], rng)
    return hit, b"".join(members)


def test_fuzzed_members_never_cost_their_neighbours(read):
    for seed in range(300):
        hit, data = with_a_mutated_member(seed)
        bodies, truncated, account = read(data)
        whole = {number: body for number, body in bodies.items() if number not in truncated}
        assert whole in (only(0, 1, 2, 3), only(*{0, 1, 2, 3} - {hit}))
        assert len(whole) == 4 or not account.sound


def unfinished_member(data):
    """Its last block is stored, and takes in the next 64 KiB, whatever they are."""
    deflater = zlib.compressobj(wbits=31)
    return deflater.compress(data) + deflater.flush(zlib.Z_FULL_FLUSH) + b"\0\xff\xff\0\0"


def test_a_corrupt_member_gives_no_record_however_long_it_runs_on(read):
    garbled = RECORDS[0][:-100] + b"?" * 96 + b"\r\n\r\njunk" + RECORDS[0][:60] + b"?" * 900
    bodies, _, account = read(gzipped([garbled])[:-8] + bytes(8) + gzipped(RECORDS[1:]))
    assert (bodies, places(account)) == (only(1, 2, 3), [("lost", 0)])


def test_damage_is_read_alike_however_a_file_is_cut_into_pieces(tmp_path):
    too_long = response("http://a.org/0", BODIES[0], fields={"Content-Length": 2000})
    files = [gzipped([too_long, *RECORDS[1:]])]
    files += [unfinished_member(RECORDS[0][:900]) + gzipped(RECORDS[1:])]
    files += [with_a_mutated_member(seed)[1] for seed in range(100)]

    def entries(piece_bytes):
        account, pieces = open_account(*find_inputs([tmp_path / "a.warc"]), piece_bytes)
        return [found.entry for piece in pieces for found in scan(piece, account)], account.faults

    for data in files:
        (tmp_path / "a.warc").write_bytes(data)
        assert entries(piece_bytes=300) == entries(piece_bytes=10**6)


def test_a_whole_record_is_not_blamed_for_a_cut_in_the_next(read):
    cut = gzip.compress(RECORDS[1], 0)[:20]  # which gives "WARC/"
    bodies, truncated, account = read(gzipped(RECORDS[:1]) + cut)
    assert (bodies, truncated, set(account.faults)) == (only(0), set(), {"truncated"})


@pytest.mark.parametrize("field", ["WARC-Payload-Digest", "WARC-Block-Digest"])
def test_checking_finds_a_flipped_byte_by_the_stated_digest(field, read):
    block = http(BODIES[1])
    stated = digest(block if "Block" in field else BODIES[1])
    data = RECORDS[0] + record("response", "http://a.org/1", block, fields={field: stated})
    assert read(data)[2].sound
    assert places(read(data[:-20] + b"!" + data[-19:])[2]) == [("altered", len(RECORDS[0]))]


def test_a_member_without_its_signature_is_not_overlooked(read):
    members = [gzip.compress(record, 0) for record in RECORDS]  # whose trailers state one size
    bodies, _, account = read(members[0] + b"??" + b"".join(members[1:])[2:])
    assert (bodies, places(account)) == (only(0, 2, 3), [("lost", len(members[0]))])
