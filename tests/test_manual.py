import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import riskbench
from harness.cli import methods_page
from harness.cli.main import main
from harness.config.catalog import Catalog

ROOT = Path(__file__).resolve().parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "data" / "README.md", *MANUAL]
SOURCES = [
    file.as_posix()
    for folder in ("riskbench", "solvers", "harness", "benchmarks", "tests", "examples")
    for file in (ROOT / folder).rglob("*.py")
]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


@pytest.mark.slow
def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    for language, code in re.findall(r"^```(python|yaml|sh)\n(.*?)^```", tutorial, re.M | re.S):
        if code.startswith("# mine/"):
            file = Path(code.split()[1])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(code)
        elif language == "sh":
            assert main(shlex.split(code)[1:]) == 0
        else:
            exec(code, names)
    assert names["result"].status == "converged" and names["accuracy"] > 0.95
    assert 0 < names["features"][0] < names["features"][1] < names["features"][2] < 30
    assert (tmp_path / "results" / "first" / "suboptimality_iterations.png").is_file()
    comparison = riskbench.compare("ocas", "bmrm", "dataset=breast_cancer", measure="iterations")
    assert comparison.ratio.value.high < 0.5
    assert list(riskbench.load_runs("results").query("solver == 'descent'").status) == ["budget"]


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(code_blocks("python.md", "python") + code_blocks("results.md", "python")), names)
    assert len(names["runs"]) == 4 and names["solution"].w.shape == (30,)


def test_the_example_of_a_saved_model_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(code_blocks("models.md", "python")), names := {})
    assert names["probabilities"].argmax(axis=1).tolist() == [0, 0, 1, 1]


@pytest.mark.slow
def test_the_examples_of_cross_validation_run():
    exec("".join(code_blocks("paths.md", "python")), names := {})
    assert 0 < (names["weights"] != 0).sum() < 30


def test_the_readmes_example_runs():
    exec("".join(code_blocks("../README.md", "python")), names := {})
    assert names["result"].status == "converged"


@pytest.mark.slow
def test_the_example_of_compare_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(code_blocks("deciding.md", "python")), names := {})
    assert names["found"].wins == 2


def test_a_loss_may_be_for_regression():
    class Pinball(riskbench.Loss):
        task = "regression"
        risk_floor = 0.0

        def loss(self, scores):
            residuals = self.y - scores
            weights = np.where(residuals > 0, 0.9, -0.1)
            return weights @ residuals / self.n, -weights / self.n

    X = np.random.default_rng(0).normal(size=(500, 4))
    y = X[:, 0] + np.random.default_rng(1).normal(size=500)
    result = riskbench.solve(X, y, problem=Pinball, lam=1e-3, solver="ocas", intercept=True)
    assert result.status == "converged" and np.mean(y <= result.predict(X)) == pytest.approx(0.9, abs=0.02)


def test_the_manual_shows_the_examples_as_they_are():
    shown = code_blocks("extending.md", "python") + code_blocks("extending.md", "yaml")
    files = {file.read_text() for file in (ROOT / "examples").rglob("*") if file.suffix in (".py", ".yaml")}
    assert len(shown) == 9 and set(shown) <= files


def test_the_generated_page_is_current():
    assert (ROOT / "docs" / "methods.md").read_text().strip() == methods_page.page(Catalog()), "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_files_that_a_page_names_exist(page):
    """A page may give a path from any folder, so some file's path must end with it. The reader's own files,
    which are in mine/ or begin with my_, do not exist yet.
    """
    named = re.findall(r"`(?:\.\./)*((?!mine/|[\w/]*/my_)\w+/[\w/]+\.py)`", page.read_text())
    assert [name for name in named if not any(source.endswith(f"/{name}") for source in SOURCES)] == []


def test_the_index_leads_to_every_page():
    index = (ROOT / "docs" / "index.md").read_text()
    assert [page.name for page in MANUAL if f"({page.name})" not in index] == ["index.md"]


def test_the_api_page_lists_every_export():
    first_cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "api.md").read_text(), re.M)
    listed = re.findall(r"`(\w+)`", " ".join(first_cells))
    assert sorted(listed) == sorted(set(riskbench.__all__) - {"__version__"})
