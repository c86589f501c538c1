"""Divides a volume into records, and finds the way on after damage."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arcomem.archive.cursor import Address, Cursor
from arcomem.archive.damage import Damage
from arcomem.archive.limits import HEADER_LIMIT
from arcomem.archive.syntax import Header, Syntax, http_length
from arcomem.archive.volume import OpenVolume

_NOT_NEWLINE = re.compile(rb"[^\r\n]")
_NOT_PADDING = re.compile(rb"[^\r\n\t \0]")

Verdict = tuple[int, Damage | None]  # a block's true length, and what is wrong with it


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
        self._ends_at_a_record = end < source.volume.end
        self._upcoming: Header | None = None  # the header at the cursor, if already parsed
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

    def _skip_blanks(self, other: re.Pattern[bytes] = _NOT_PADDING) -> bool:
        """True if something else follows before the next damage or the end."""
        cursor = self._cursor
        while not (found := other.search(cursor.chunk.data, cursor.at)):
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
        chunk = cursor.following(cursor.chunk)
        return not chunk.damage if chunk else self._ends_at_a_record

    def _record(self, header: Header) -> Record | None:
        cursor = self._cursor
        address = cursor.address()
        cursor.skip(len(header.raw))
        cursor.mark()
        length, damage = self._trust(address, header.length) or self._measure(header, address)
        if damage and damage.kind == "lost":  # its frame's damage is reported when it is reached
            return None
        if damage:
            self._report(damage)
        truncated = damage is not None and damage.kind == "truncated"
        return Record(header, address, length, truncated, cursor.since_mark(length))

    def _trust(self, address: Address, length: int | None) -> Verdict | None:
        """Passes over a block. Its length is right if a header or nothing follows in its frame."""
        cursor = self._cursor
        if length is None or (address < self._dead_end[0] and length > self._dead_end[1]):
            return None
        if (found := cursor.skip(length)) < length:
            self._dead_end = cursor.address(), found
            return None
        frame = cursor.chunk.offset
        if self._skip_blanks(_NOT_NEWLINE):
            self._upcoming = self._header()
            fills_its_frame = address == (frame, 0) and cursor.framed and not cursor.address().skip
            return (length, None) if self._upcoming or fills_its_frame else None
        if fault := self._fault_of(frame):
            return length, Damage(fault.kind, address.offset, "a record's checksum is cut off")
        return length, None

    def _measure(self, header: Header, address: Address) -> Verdict:
        """Judges a block's length by where the next header is, and leaves the cursor after it."""
        cursor, declared, terminator = self._cursor, header.length, self._syntax.terminator
        block = address.after(len(header.raw))

        def bytes_at(position: int, size: int = 4) -> bytes:
            cursor.rewind(block)
            cursor.skip(position)
            return cursor.peek(size)

        cursor.rewind(block)
        extent = cursor.skip_to(self._syntax.start)
        followed, fault = self._record_follows(), self._fault_of(cursor.chunk.offset)
        if fault and fault.kind == "lost":
            return extent, fault
        if corruption := self._corruption_of_own_frame(address):
            return extent, corruption
        ending = bytes_at(max(0, extent - 4))[:extent]
        closed = next((n for n in (4, 2, 1) if terminator.fullmatch(ending, len(ending) - n)), 0)
        length, whole = max(0, extent - closed), bool(closed) and not fault
        if declared is not None and declared > extent:
            whole = whole and (followed or http_length(bytes_at(0, HEADER_LIMIT)) == length)
        elif declared is not None:
            terminated = terminator.match(bytes_at(declared))
            # A cut frame of its own leaves a record in doubt; one of many, only the last.
            if (terminated and address.skip) if fault else (terminated or not closed):
                return declared, None  # the length is right, and junk follows
        said = "no length" if declared is None else f"a length of {declared}"
        if whole:
            damage = Damage("repaired", address.offset, f"a record of {length} bytes has {said}")
        else:
            length = extent
            message = f"a record with {said} ends after {length} bytes"
            damage = Damage("truncated", address.offset, message)
        bytes_at(length)
        return length, damage

    def _corruption_of_own_frame(self, address: Address) -> Damage | None:
        """Moves to the end of the frame that a record begins: only there does corruption show."""
        cursor = self._cursor
        while cursor.framed and not address.skip and cursor.chunk.offset == address.offset:
            if damage := cursor.chunk.damage:
                return damage if damage.kind == "lost" else None
            if not cursor.advance():
                break
        return None

    def _fault_of(self, frame: int) -> Damage | None:
        """A long frame's bytes arrive before its checksum, so this looks at what follows them."""
        cursor = self._cursor
        if not cursor.framed or cursor.at < len(cursor.chunk.data):
            return None
        chunk = cursor.chunk if cursor.chunk.damage else cursor.following(cursor.chunk)
        return chunk.damage if chunk and chunk.offset == frame else None
