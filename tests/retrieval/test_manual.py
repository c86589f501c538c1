import subprocess
import sys

from tests.manual import blocks, shell


def test_the_examples_of_queries_run(tmp_path):
    session, operator = blocks("docs/queries.md", "python")
    (tmp_path / "early.py").write_text(operator)
    for script in blocks("docs/queries.md", "sh"):
        assert "harbour-gazette.example" in shell(script, tmp_path), script
    printed = subprocess.check_output([sys.executable, "-c", session], cwd=tmp_path, text=True)
    assert "<strong>sea level</strong>" in printed


def test_the_example_of_an_experiment_runs(tmp_path):
    (script,) = blocks("docs/evaluation.md", "sh")
    assert shell(script, tmp_path).split()[:5] == [
        *("measure", "topic", "dirichlet.run", "rm3.run", "MAP")
    ]
