"""Verifies archives: their structure, their frames' checksums and their records' digests."""

from collections.abc import Iterable
from pathlib import Path

from arcomem.archive.account import Account
from arcomem.archive.codings import decode
from arcomem.archive.cursor import read_at
from arcomem.archive.damage import Damage
from arcomem.archive.digests import compute_digest, normal_digest
from arcomem.archive.limits import HEADER_LIMIT
from arcomem.archive.reading import close_account, open_account, scan
from arcomem.archive.records import Record
from arcomem.archive.survey import find_inputs
from arcomem.archive.syntax import http_head
from arcomem.archive.volume import OpenVolume


def check_archive(path: str | Path) -> list[Account]:
    """An account of the file, or of each file in the folder."""
    accounts = []
    for file in find_inputs([path]):
        account, pieces = open_account(file)
        for piece in pieces:
            for _ in scan(piece, account, _verify_digest):
                pass
        close_account(account)
        accounts.append(account)
    return accounts


def _verify_digest(record: Record, source: OpenVolume) -> Damage | None:
    """The block's digest covers the payload, whose own is checked only if it stands alone."""
    fields = record.header.fields
    if record.truncated or fields["warc-type"] == "revisit" or "warc-truncated" in fields:
        return None

    def block(start: int = 0, end: int = record.length) -> Iterable[bytes]:
        if record.block is not None:
            return [record.block[start:end]]
        address = record.address.after(len(record.header.raw) + start)
        return map(bytes, read_at(source, address, min(end, record.length) - start))

    if stated := normal_digest(fields.get("warc-block-digest", "")):
        readings = [block()]
    elif fields["warc-type"] != "request" and (
        stated := normal_digest(fields.get("warc-payload-digest", ""))
    ):
        head = http_head(b"".join(block(0, HEADER_LIMIT)))
        start = head[2] if head else 0
        # Crawlers disagree on whether a payload includes the sizes of its chunks.
        readings = [block(start), decode(block(start), {"transfer-encoding": "chunked"})]
    else:
        return None
    algorithm = stated.partition(":")[0]
    if any(compute_digest(algorithm, pieces) in (stated, None) for pieces in readings):
        return None
    return Damage(
        "altered", record.address.offset, f"a record doesn't match its {algorithm} digest"
    )
