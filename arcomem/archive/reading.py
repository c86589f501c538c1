"""One pass over a piece of an archive, which is all that any reader of archives makes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arcomem.archive.account import Account
from arcomem.archive.bodies import Bodies, body_in
from arcomem.archive.damage import Damage
from arcomem.archive.entries import Entry, capture_url, describe
from arcomem.archive.records import Record, RecordReader
from arcomem.archive.resource import Resource
from arcomem.archive.survey import PIECE_BYTES, Input, Piece, find_inputs, survey
from arcomem.archive.syntax import SYNTAXES
from arcomem.archive.volume import OpenVolume
from arcomem.common.errors import ArcomemError


class Found(NamedTuple):
    entry: Entry
    block: bytes | None  # None if it is too long to hold
    seekable: bool  # whether it can be read again without what precedes it

    def resource(self) -> Resource:
        """A revisit has no body yet, as its original may be anywhere."""
        entry = self.entry
        if entry.place and self.block is not None:
            return Resource(entry.capture(), partial(body_in, self.block, entry.place))
        return Bodies("").resource(entry)


Inspector = Callable[[Record, OpenVolume], Damage | None]


def scan(piece: Piece, account: Account, inspect: Inspector | None = None) -> Iterator[Found]:
    volume = piece.volume
    source = OpenVolume(volume)
    account.form = account.form or piece.form

    def report(damage: Damage) -> None:
        within = f" (in {volume.name})" if volume.name else ""
        account.report(damage._replace(message=damage.message + within))

    for record in RecordReader(source, SYNTAXES[piece.syntax], piece.start, piece.end, report):
        if inspect and (damage := inspect(record, source)):
            report(damage)
        if not (url := capture_url(record)):
            account.records["other"] += 1
            if url is not None:
                report(Damage("lost", record.address.offset, "a record has no URL"))
            continue
        entry = describe(record, url, source, report)
        account.records[entry.record_type] += 1
        yield Found(entry, record.block, not record.address.skip and not volume.members)


def open_account(file: Input, piece_bytes: int = PIECE_BYTES) -> tuple[Account, list[Piece]]:
    """The pieces of a file, and an account of it for them to add to."""
    account, reason = Account(file.info.location), "no WARC or ARC records found"
    try:
        pieces, damage = survey(file, piece_bytes)
    except OSError as error:
        pieces, damage, reason = [], [], error.strerror or str(error)
    if not pieces:
        account.state, account.form = "failed" if file.expected else "skipped", reason
    if pieces or file.expected:
        for fault in damage:
            account.report(fault)
    return account, pieces


def close_account(account: Account) -> None:
    if account.state == "read" and not account.records:
        account.state, account.form = "failed", "no record is readable"


def read_resources(path: str | Path) -> Iterator[Resource]:
    """The captures of a file or a folder, with no table: revisits have no body."""
    for file in find_inputs([path]):
        account, pieces = open_account(file)
        if account.state == "failed":
            raise ArcomemError(str(account))
        for piece in pieces:
            yield from (found.resource() for found in scan(piece, account))
