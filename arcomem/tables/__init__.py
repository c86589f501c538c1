"""Crawl tables and plain tables, embedded in the workspace or in HBase."""

from pathlib import Path

from arcomem.storage.table_names import DEFAULT_TABLE
from arcomem.storage.workspace import Workspace
from arcomem.tables.base import MimetypeFilter, Split, Tables
from arcomem.tables.ingest import IngestReport
from arcomem.tables.rows import RowWriter, encode_row

__all__ = [
    "DEFAULT_TABLE",
    "IngestReport",
    "MimetypeFilter",
    "RowWriter",
    "Split",
    "Tables",
    "address_of",
    "encode_row",
    "open_tables",
]

_HBASE = "hbase://"


def address_of(workspace: Workspace, hbase: str | None) -> str:
    """`hbase` is HOST or HOST:PORT."""
    return _HBASE + hbase.removeprefix(_HBASE) if hbase else str(workspace.tables)


def open_tables(address: str) -> Tables:
    """Connects to nothing and makes nothing."""
    if not address.startswith(_HBASE):
        from arcomem.tables.embedded import EmbeddedTables

        return EmbeddedTables(Path(address))
    from arcomem.tables.hbase.tables import HBaseTables

    return HBaseTables(address)
