import re
from pathlib import Path

import pytest

from harness.cli import methods_page
from harness.config.catalog import Catalog

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(code_blocks("python.md", "python") + code_blocks("results.md", "python")), names)
    assert len(names["runs"]) == 4 and names["solution"].w.shape == (30,)


def test_the_example_of_compare_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(code_blocks("deciding.md", "python")), names := {})
    assert names["found"].wins == 2


def test_the_manual_shows_the_examples_as_they_are():
    shown = code_blocks("extending.md", "python") + code_blocks("extending.md", "yaml")
    files = {file.read_text() for file in (ROOT / "examples").rglob("*") if file.suffix in (".py", ".yaml")}
    assert len(shown) == 7 and set(shown) <= files


def test_the_generated_page_is_current():
    assert (ROOT / "docs" / "methods.md").read_text().strip() == methods_page.page(Catalog()), "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
