import uuid

import pytest

from arcomem.storage.hbase import HBase
from arcomem.tables import open_tables

HBASE = "hbase://127.0.0.1:9090"


@pytest.fixture
def hbase():
    return HBase(HBASE)


@pytest.fixture(params=["embedded", pytest.param("hbase", marks=pytest.mark.cluster)])
def tables(request, tmp_path):
    return open_tables(HBASE if request.param == "hbase" else str(tmp_path / "tables"))


@pytest.fixture
def table(request, hbase):
    """A name that no table has."""
    yield (name := f"test_{uuid.uuid4().hex}")
    if request.node.get_closest_marker("cluster"):
        hbase.drop(name)
