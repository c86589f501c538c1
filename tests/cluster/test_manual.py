"""The manual's example."""

import pytest

from tests.manual import blocks, shell

pytestmark = pytest.mark.cluster


def test_the_first_run_on_hadoop(tmp_path):
    (example,) = blocks("docs/cluster.md", "sh")
    assert "text/html" in shell(example, tmp_path)
