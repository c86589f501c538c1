import pytest

from arcomem.storage.workspace import Workspace
from tests.triples.stores import h2rdf_table, rdf4j_repository, write_triples


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "arcomem-work")


@pytest.fixture
def written(tmp_path):
    """Writes triples through a connector, and gives the files for `replace`."""
    return lambda *triples: [write_triples(tmp_path, triples)]


@pytest.fixture
def sesame():
    with rdf4j_repository() as settings:
        yield settings


@pytest.fixture
def h2rdf():
    with h2rdf_table() as settings:
        yield settings
