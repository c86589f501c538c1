import pytest
from rdflib import Graph, Literal

from arcomem.common.errors import ArcomemError, UsageError
from arcomem.triples import open_reader, open_store
from arcomem.triples.settings import SesameMemory
from tests.triples.stores import EX, numbered, values


def test_turtle_goes_to_stdout_at_the_end(workspace, written, capfd):
    with open_store(SesameMemory(), workspace) as store:
        store.replace("urn:a", written((EX.s, EX.p, "é")))
        assert capfd.readouterr().out == ""
    graph = Graph().parse(data=capfd.readouterr().out, format="turtle")
    assert set(graph) == {(EX.s, EX.p, Literal("é"))}
    assert not workspace.root.exists()


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
@pytest.mark.parametrize("extension", ["ttl", "nt", "rdf", "xml", "jsonld", "nq", "trig", "N3"])
def test_a_files_extension_chooses_its_format(workspace, written, tmp_path, extension):
    path = tmp_path / "new" / f"out.{extension}"
    with open_store(SesameMemory(str(path)), workspace) as store:
        store.replace("urn:a", written(*numbered([1, 2])))
        store.replace("urn:b", written(*numbered([2])))
    assert sorted(value.toPython() for value in Graph().parse(path).objects()) == [1, 2]
    assert values(open_reader(SesameMemory(str(path)), workspace)) == [1, 2]


def test_an_interrupted_run_leaves_the_earlier_file(workspace, written, tmp_path):
    path = tmp_path / "out.nt"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), open_store(SesameMemory(str(path)), workspace) as store:
        store.replace("urn:a", written(*numbered([1])))
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"


def test_what_cannot_work_is_said_first(workspace, tmp_path):
    assert ".ttl" in SesameMemory("out.doc").problem()
    assert ".ttl" in SesameMemory("turtle").problem()
    with pytest.raises(UsageError, match="stdout"):
        open_reader(SesameMemory(), workspace)
    with pytest.raises(ArcomemError, match="run the configuration first"):
        values(open_reader(SesameMemory(str(tmp_path / "out.nt")), workspace))
    (tmp_path / "file").touch()
    with pytest.raises(ArcomemError, match="can't be written"):
        open_store(SesameMemory(str(tmp_path / "file" / "a" / "out.nt")), workspace).check()
