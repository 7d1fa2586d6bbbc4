"""Every notebook runs from top to bottom, on the embedded data."""

import os
import re
from pathlib import Path

import pytest

nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A stand-in for notebooks/, beside the repository's results."""
    top = tmp_path_factory.mktemp("checkout")
    (top / "results").symlink_to(ROOT / "results", target_is_directory=True)
    (top / "notebooks").mkdir()
    return top / "notebooks"


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_notebook_runs(file, folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.delenv("RISKBENCH_DATA", raising=False)
    notebook = nbformat.read(file, as_version=4)
    check = "assert not riskbench.load_runs(results).eval('status == \"failed\"').any()"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    if file.stem.endswith("paper"):
        check_the_paper(folder / "tour_results" / "trial", str(outputs))


def check_the_paper(trial, printed):
    pdf = (trial / "convergence.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ *0 0 ([\d.]+)", pdf)[1]) == pytest.approx(3.25 * 72)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert "Tuning: the best value of step" in (costs := (trial / "costs.tex").read_text(encoding="utf-8"))
    assert "Not tuned: Newton-CG; Random CD; L-BFGS." in costs and "Ours is tuned to step=" in costs
    assert "Newton-CG &" in (trial / "versus.tex").read_text(encoding="utf-8")
    assert "4 baselines hold together at 95%" in printed and "edge of" not in printed
    assert "trial agrees with the published result (15 of its 15 runs compared)" in printed
