"""The manual names only what exists."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import nodalong

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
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


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {file for file, _ in links_of(readme)}


def test_the_readmes_dialog_passes_its_test(tmp_path):
    for text, name in re.findall(r"```yaml\n(# (\S+):.*?)```", PAGES[0].read_text("utf-8"), re.S):
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = nodalong.run_scenarios(tmp_path / "tour.scenario.yaml", jobs=1)
    assert result.ok and result.passed >= 4
