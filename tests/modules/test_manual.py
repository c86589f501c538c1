"""The pages on modules run as they are written, and print what they show."""

import re

import pytest

from arcomem.process.registry import load_process, registered
from tests.conftest import ROOT
from tests.manual import blocks, shell


def test_the_recipes(tmp_path):
    page = (ROOT / "docs/recipes.md").read_text()
    (setup, _), *recipes = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.S)
    shell(setup, tmp_path)
    assert len(recipes) > 10
    for command, shown in recipes:
        printed = " ".join(shell(command, tmp_path).split())
        pieces = [" ".join(piece.split()) for piece in re.split("[\n…]", shown) if piece.strip()]
        assert pieces and re.search(".*".join(map(re.escape, pieces)), printed), command


def test_the_guide_for_authors(tmp_path):
    page = "docs/writing-modules.md"
    for block in blocks(page, "python") + blocks(page, "xml"):
        (tmp_path / block.split()[1]).write_text(block)  # its first line names its file
    printed = shell("".join(blocks(page, "sh")), tmp_path)
    assert printed.count("1 passed") == 2
    assert "suffix (str, default .pdf)" in printed
    assert '"https://town-library.example/"\t20' in printed and "129 links in all" in printed
    assert '"harbour"' in shell("cat arcomem-work/trial/*/*/part-*", tmp_path)


def test_the_commands_and_options_of_the_bundled_modules(tmp_path):
    (tmp_path / "build_conf.sh").symlink_to(ROOT / "build_conf.sh")
    listing = shell("".join(blocks("docs/modules.md", "sh")), tmp_path)
    page = (ROOT / "docs/modules.md").read_text()
    for name in registered():
        assert f"| {name} |" in page and f"{name}  <" in listing
        assert all(key in listing for key in load_process(name).options)


@pytest.mark.parametrize(
    ("name", "message"),
    [("2fast", "can't name a class"), ("Json", "try MyJson"), ("word-count", "would replace")],
)
def test_a_new_module_replaces_and_hides_nothing(cli, tmp_path, name, message):
    (tmp_path / "word_count.py").write_text("mine")
    assert message in cli("new-module", name, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
