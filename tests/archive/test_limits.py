"""Input that is made to exhaust memory or time is refused, or costs little."""

import gzip
import resource
import subprocess
import sys
import zipfile

import pytest
import zstandard
from isal import igzip

from arcomem.archive.limits import HEADER_LIMIT, MIB
from tests.archive.test_forms import zipped
from tests.warcs import gzipped, response

READER = """
import sys
from arcomem.archive import UnreadableBody, check_archive, read_resources

[account] = check_archive(sys.argv[1])
print(account)
for found in read_resources(sys.argv[1]) if account.state == "read" else ():
    try:
        print(found.url, len(found.content), found.mimetype[:20])
    except UnreadableBody as error:
        print(found.url, error)
"""
AFTER = response("http://after/", "sound")


def coded(body, coding):
    return response("http://a/", body, headers={"Content-Encoding": coding}) + AFTER


def many_times(data):
    """A gzip body that inflates to the data 10,000 times over, for 'gzip, gzip'."""
    return gzip.compress(igzip.compress(data, 3) * 10_000)


def cut_members():
    member = gzipped([response("http://a/", "<p>hello")])
    return member + member[:-20] * 20_000


def signatures(junk):
    return gzipped([response("http://a/", "a")]) + junk + gzipped([response("http://b/", "b")])


def zip_bomb():
    inner = zipped({"a.warc": AFTER + bytes(50 * MIB)}, zipfile.ZIP_DEFLATED)
    return zipped({f"{n}.wacz": inner for n in range(100)}, zipfile.ZIP_DEFLATED)


CASES = {
    "gzip bomb": (lambda: coded(igzip.compress(bytes(20 * MIB)) * 500, "gzip"), "than 128 MiB"),
    "zstd bomb": (lambda: coded(zstandard.compress(bytes(20 * MIB)) * 5000, "zstd"), "128 MiB"),
    "gzip in gzip": (lambda: coded(many_times(bytes(MIB)), "gzip, gzip"), "than 128 MiB"),
    "endless empty members": (
        lambda: coded(many_times(gzip.compress(b"") * 50_000), "gzip, gzip, gzip"),
        "mostly padding",
    ),
    "endless tiny chunks": (
        lambda: coded(igzip.compress(b"1\r\na\r\n" * MIB) * 999, "chunked, gzip"),
        "than 128 MiB",
    ),
    "zip bomb": (zip_bomb, "past the limit of 200 times"),
    "long header": (
        lambda: response("http://a/" + "x" * HEADER_LIMIT, "page") + AFTER,
        "bytes are not a record",
    ),
    "long type": (lambda: response("http://a/", "a", "a" * 200_000) + AFTER, "http://a/ 1 \n"),
    "length past all bounds": (
        lambda: response("http://a/", "a", fields={"Content-Length": 10**17}) * 5000 + AFTER,
        "4,900 more faults",
    ),
    "nothing but signatures": (lambda: signatures(b"\x1f\x8b\x08" * MIB), "http://b/ 1"),
    "members that each run on to the end": (cut_members, "corrupt compressed member"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (600 * MIB, 600 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.parametrize("case", CASES)
def test_a_hostile_archive_is_read_under_a_cap_on_memory_and_time(case, tmp_path):
    make, message = CASES[case]
    (path := tmp_path / "a.warc").write_bytes(data := make())
    command = [sys.executable, "-c", READER, path]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert result.returncode == 0, result.stderr
    assert message in result.stdout
    assert ("http://after/ 5" in result.stdout) == data.endswith(AFTER)
