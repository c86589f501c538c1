"""The examples on the pages that a newcomer reads first run as they are written."""

import re

import pytest

from tests.conftest import ROOT
from tests.manual import blocks, shell

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_readme(tmp_path, crawl):
    (tmp_path / "configurations").symlink_to(ROOT / "configurations")
    script = "".join(blocks("README.md", "sh")).replace("~/my-archives", str(crawl))
    printed = shell(re.sub(r"make demo.*|\.venv/bin/", "", script), tmp_path)
    assert "Sea wall to be raised" in printed and "text/css" in printed


def test_the_configuration_reference_and_running_from_python(project, crawl, capsys):
    (project.folder / "crawl").symlink_to(crawl)
    project.path.write_text(*blocks("docs/configuration.md", "xml"))
    exec(*blocks("docs/running.md", "python"), {})
    assert "metadata" in capsys.readouterr().out
    assert "harbour-gazette" in (project.folder / "knowledge.ttl").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
