"""The manual names only what exists."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import nodalong
from tests.test_guides import CLI, command_for

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
INDEX = ROOT / "docs" / "README.md"
COMMAND = re.compile(r"(?:`|^ *(?=nodalong .*--)|&& )nodalong ([a-z][^`#&\n]*)", re.M)
TOP_PATH = re.compile(r"(?<![\w/.-])(?:benchmarks|docs|examples|src|tests|training)/[\w./-]*")
MODULE_PATH = re.compile(r"(?<![\w/.-])(?:\w+/)+\w+\.py\b")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"<h\d>(.*)</h\d>", html_of(page))
    return {re.sub(r"<.*?>|[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def links_of(page):
    for link in re.findall(r'(?:href|src)="([^":]*)"', html_of(page)):
        file, _, anchor = link.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


@every_page
def test_every_link_and_anchor_exists(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


@every_page
def test_every_named_path_exists(page):
    text = page.read_text(encoding="utf-8")
    named = {path.rstrip(".") for path in TOP_PATH.findall(text) + MODULE_PATH.findall(text)}
    folders = ROOT, ROOT / "src" / "nodalong"
    assert not [path for path in named if not any((each / path).exists() for each in folders)]


@every_page
def test_every_command_and_option_exists(page):
    for words in COMMAND.findall(page.read_text(encoding="utf-8")):
        command = command_for(words.split())
        options = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", words)) <= {"--help", *options}, words


def test_the_index_leads_to_every_page_and_names_every_command():
    assert INDEX in {file for file, _ in links_of(PAGES[0])}
    assert set(PAGES[1:]) <= {INDEX, *(file for file, _ in links_of(INDEX))}
    text = INDEX.read_text(encoding="utf-8")
    assert not [name for name in CLI.list_commands(None) if f"`{name}`" not in text]


def test_the_source_names_only_pages_that_exist():
    folders = (ROOT / name for name in ("src", "benchmarks", "training", "examples"))
    texts = (file.read_text("utf-8") for folder in folders for file in folder.rglob("*.py"))
    named = {page for text in texts for page in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named and not [page for page in named if not (ROOT / page).exists()]


def test_the_readmes_dialog_passes_its_test(tmp_path):
    for text, name in re.findall(r"```yaml\n(# (\S+):.*?)```", PAGES[0].read_text("utf-8"), re.S):
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = nodalong.run_scenarios(tmp_path / "tour.scenario.yaml", jobs=1)
    assert result.ok and result.passed >= 4
