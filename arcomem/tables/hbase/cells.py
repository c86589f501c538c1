"""Values of any size as cells, and writes of any number as batches."""

from collections.abc import Iterable, Iterator
from itertools import count

from arcomem.archive.limits import MIB
from arcomem.storage.hbase import Cells, HBase, Row

CELL_BYTES = 4 * MIB  # HBase refuses cells of over 10 MB
BATCH_BYTES = 4 * MIB
_BATCH_ROWS = 1000


def spread(column: bytes, pieces: Iterable[bytes]) -> Iterator[Cells]:
    """A value as the cells `column`, `column.1` and so on. The last is never a full one."""
    pending, names = bytearray(), _names(column)
    for piece in pieces:
        pending += piece
        while len(pending) >= CELL_BYTES:
            yield {next(names): bytes(pending[:CELL_BYTES])}
            del pending[:CELL_BYTES]
    yield {next(names): bytes(pending)}


def gather(hbase: HBase, table: str, key: bytes, column: bytes, fetched: Cells) -> Iterator[bytes]:
    """What `spread` wrote, fetching one cell at a time of those that haven't been."""
    for name in _names(column):
        cells = fetched if name in fetched else hbase.rows(table, [key], [name]).get(key, {})
        yield (cell := cells.get(name, b""))
        if len(cell) < CELL_BYTES:
            return


def write_all(hbase: HBase, table: str, rows: Iterable[Row]) -> None:
    batch: dict[bytes, Cells] = {}
    size = 0
    for key, cells in rows:
        batch.setdefault(key, {}).update(cells)
        size += sum(map(len, cells.values()))
        if size >= BATCH_BYTES or len(batch) == _BATCH_ROWS:
            hbase.write(table, batch)
            batch, size = {}, 0
    if batch:
        hbase.write(table, batch)


def _names(column: bytes) -> Iterator[bytes]:
    yield column
    yield from (b"%s.%d" % (column, number) for number in count(1))
