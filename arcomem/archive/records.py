"""Divides a volume into records, and finds the way on after damage."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arcomem.archive.cursor import Address, Cursor
from arcomem.archive.damage import Damage
from arcomem.archive.limits import HEADER_LIMIT
from arcomem.archive.syntax import Header, Syntax
from arcomem.archive.volume import OpenVolume

_NOT_BLANK = re.compile(rb"[^\r\n\t \0]")


class Record(NamedTuple):
    header: Header
    address: Address
    length: int  # of the block as found, whatever the header says
    truncated: bool
    block: bytes | None  # None if it is too long to hold


class RecordReader:
    """The records between two offsets. Each fault is passed to `report`."""

    def __init__(
        self,
        source: OpenVolume,
        syntax: Syntax,
        start: int,
        end: int,
        report: Callable[[Damage], None],
    ) -> None:
        self._syntax, self._report = syntax, report
        self._cursor = Cursor(source, Address(start), end)
        self._upcoming: Header | None = None  # the header at the cursor, if already parsed
        self._last_frame = start  # where the latest block ended
        # Where a block last fell short, and after how much: one as long needn't be tried again.
        self._dead_end = Address(start), 0

    def __iter__(self) -> Iterator[Record]:
        while header := self._upcoming or self._find_header():
            self._upcoming = None
            if record := self._record(header):
                yield record

    def _find_header(self) -> Header | None:
        while True:
            if not self._skip_blanks():
                if damage := self._cursor.chunk.damage:
                    self._report(damage)
                if not self._cursor.advance():
                    return None
            elif header := self._header():
                return header
            else:
                self._skip_junk()

    def _skip_blanks(self) -> bool:
        """True if something else follows before the next damage or the end."""
        cursor = self._cursor
        while not (found := _NOT_BLANK.search(cursor.chunk.data, cursor.at)):
            cursor.at = len(cursor.chunk.data)
            if cursor.chunk.damage or not cursor.advance():
                return False
        cursor.at = found.start()
        return True

    def _header(self) -> Header | None:
        cursor = self._cursor
        header = self._syntax.header(cursor.chunk.data, cursor.at)
        if not header and len(cursor.chunk.data) - cursor.at < HEADER_LIMIT:
            return self._syntax.header(cursor.peek(HEADER_LIMIT), 0)
        return header

    def _skip_junk(self) -> None:
        cursor = self._cursor
        offset, opening = cursor.address().offset, cursor.peek(5)
        size = cursor.skip(1) + cursor.skip_to(self._syntax.start)
        if b"WARC/".startswith(opening) and not self._record_follows():
            self._report(Damage("truncated", offset, "a record ends within its header"))
        elif opening[:size] != BOM_UTF8:
            self._report(Damage("lost", offset, f"{size} bytes are not a record"))

    def _record_follows(self) -> bool:
        """After `skip_to`, whether it stopped at a header rather than at damage or the end."""
        cursor = self._cursor
        if cursor.at < len(cursor.chunk.data):
            return True
        return (chunk := cursor.following(cursor.chunk)) is not None and not chunk.damage

    def _record(self, header: Header) -> Record | None:
        cursor = self._cursor
        address = cursor.address()
        cursor.skip(len(header.raw))
        cursor.mark()
        length, damage = header.length, None
        if length is None or not self._ends_cleanly(address, length):
            length, damage = self._measure(header, address)
        block = cursor.since_mark(length)
        if not self._upcoming and self._ended_in_corrupt_frame():
            return None
        if damage:
            self._report(damage)
        truncated = damage is not None and damage.kind == "truncated"
        return Record(header, address, length, truncated, block)

    def _ends_cleanly(self, address: Address, length: int) -> bool:
        """Passes over a block. Its length is right if a header or nothing follows it."""
        cursor = self._cursor
        if address < self._dead_end[0] and length > self._dead_end[1]:
            return False
        if (found := cursor.skip(length)) < length:
            self._dead_end = cursor.address(), found
            return False
        self._last_frame = cursor.chunk.offset
        if not self._skip_blanks():
            return True
        self._upcoming = self._header()
        return self._upcoming is not None

    def _measure(self, header: Header, address: Address) -> tuple[int, Damage | None]:
        """Judges a block's length by where the next header is, and leaves the cursor after it."""
        cursor, declared, terminator = self._cursor, header.length, self._syntax.terminator
        block = address.after(len(header.raw))

        def bytes_at(position: int) -> bytes:
            cursor.rewind(block)
            cursor.skip(position)
            return cursor.peek(4)

        cursor.rewind(block)
        extent = cursor.skip_to(self._syntax.start)
        followed, self._last_frame = self._record_follows(), cursor.chunk.offset
        ending = bytes_at(max(0, extent - 4))[:extent]
        closed = next((n for n in (4, 2, 1) if terminator.fullmatch(ending, len(ending) - n)), 0)
        length, damage = max(0, extent - closed), None
        if declared is None:
            whole = bool(closed)
        elif declared > extent:
            whole = bool(closed) and followed
        elif not closed or terminator.match(bytes_at(declared)):
            bytes_at(declared)
            return declared, None  # the length is right, and junk follows
        else:
            whole = True
        said = "no length" if declared is None else f"a length of {declared}"
        if whole:
            damage = Damage("repaired", address.offset, f"a record of {length} bytes has {said}")
        else:
            length = extent
            message = f"a record with {said} ends after {length} bytes"
            damage = Damage("truncated", address.offset, message)
        bytes_at(length)
        return length, damage

    def _ended_in_corrupt_frame(self) -> bool:
        """A long frame's bytes arrive before its checksum, and count for nothing if that fails."""
        cursor = self._cursor
        self._skip_blanks()
        chunk = cursor.chunk if cursor.chunk.damage else cursor.following(cursor.chunk)
        if not chunk or not chunk.damage or not cursor.framed:
            return False
        return chunk.damage.kind == "lost" and chunk.offset == self._last_frame
