"""The examples in docs/knowledge-base.md."""

from arcomem.config import load_configuration
from tests.manual import blocks, shell
from tests.projects import process

PAGE = "docs/knowledge-base.md"


def test_the_module_and_the_commands_run(project, crawl):
    project.code(*blocks(PAGE, "python"))
    project.configure(
        process("metadata", "CaptureMetadata"),
        process("revisited", "mine.Revisited", "local", after=["metadata"]),
    )
    project.run(inputs=[crawl])
    total = project.select("SELECT (SUM(?n) AS ?t) { ?page <http://example.org/captures> ?n }")
    assert total == project.select("SELECT (COUNT(*) AS ?t) { ?c a arcomem:Capture }") != [("0",)]
    printed = shell(*blocks(PAGE, "sh"), project.folder)
    assert "text/html" in printed
    assert printed.count("urn:arcomem:process:") == 3


def test_each_store_is_a_valid_configuration(project):
    kinds = []
    for element in blocks(PAGE, "xml"):
        project.configure(process("metadata", "CaptureMetadata"), top=element)
        kinds.append(type(load_configuration(project.path).triple_store).__name__)
    assert kinds == ["SesameMemory", "SesameRemote", "H2RDF"]
