"""The knowledge base: what modules write to it, and the four stores that can hold it."""

from arcomem.common.errors import UsageError
from arcomem.storage.workspace import Workspace
from arcomem.triples.connector import TripleStoreConnector
from arcomem.triples.settings import H2RDF, SesameMemory, SesameRemote, StoreSettings
from arcomem.triples.store import Reader, TripleStore

__all__ = ["Reader", "TripleStore", "TripleStoreConnector", "open_reader", "open_store"]


def open_store(settings: StoreSettings, workspace: Workspace) -> TripleStore:
    """The store that the settings name. Nothing is made or connected to until it is used."""
    if problem := settings.problem():
        raise UsageError(problem)
    match settings:
        case SesameMemory(filename):
            from arcomem.triples.memory import MemoryStore

            return MemoryStore(filename)
        case SesameRemote(url):
            from arcomem.triples.sesame.store import SesameStore

            return SesameStore(url)
        case H2RDF(url, user, table):
            from arcomem.triples.h2rdf.store import H2RDFStore

            return H2RDFStore(url, user, table)
    from arcomem.triples.embedded.store import EmbeddedStore

    return EmbeddedStore(workspace.triples)


def open_reader(settings: StoreSettings, workspace: Workspace) -> Reader:
    """What runs have left in a store. It is safe to use, from any thread, while one writes."""
    if isinstance(settings, SesameMemory):
        from arcomem.triples.memory import FileReader

        return FileReader(settings.filename)
    return open_store(settings, workspace)
