"""What is shown is what ran."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskbench
from harness.cli.closing import closing_table
from harness.config.catalog import Catalog
from harness.running.run import pack
from harness.store.runs import read_run, run_file, write_trace
from tests.harness.made import announce, store
from tests.harness.support import SMALL, cli

QUIET = {"draw": False, "quiet": True, "jobs": 1}


@pytest.fixture(autouse=True)
def undrawn_packs(monkeypatch):
    monkeypatch.setattr("harness.running.run.draw_experiment", lambda *_: [])


def test_the_closing_table_tests_the_model_that_was_returned(results):
    errors = {"test_error": [0.282, 0.1, 0.015]}
    announce(results, "sweep", [store(results, "perceptron", (0.5, 2.0, 3.0), trace=errors, objective=4.0)])
    assert closing_table(riskbench.load_experiment("sweep", results)).split()[-1] == "0.015"


@pytest.mark.slow
def test_files_of_one_name_are_two_datasets(tmp_path, results):
    for month, x in (("jan", 1), ("feb", 3), ("jan", 2)):
        (tmp_path / month).mkdir(exist_ok=True)
        (tmp_path / month / "train.svm").write_text(f"1 1:{x}\n-1 1:-{x}\n")
        riskbench.run("solver=bmrm lam=1", results, data=tmp_path / month / "train.svm", **QUIET)
    runs = riskbench.load_experiment("all_sweeps", results).runs
    objectives = dict(zip(runs.dataset_label, runs.objective, strict=True))
    assert objectives == pytest.approx({"jan/train.svm": 1 / 8, "feb/train.svm": 1 / 18})
    assert riskbench.load_runs(results).dataset_label.nunique() == 3
    pack("all_sweeps", results, tmp_path / "sent")
    sent = riskbench.load_experiment("all_sweeps", tmp_path / "sent")
    assert set(sent.runs.dataset_label) == set(sent.runs.data_file) == set(objectives) and not sent.missing


def test_old_runs_on_files_of_one_name_are_told_apart_by_their_content(results):
    announce(results, "sweep", [store(results, dataset="train.csv", data_hash=c * 20) for c in "ab"])
    labels = riskbench.load_experiment("sweep", results).runs.dataset_label
    assert labels.tolist() == ["train.csv [aaaaaa]", "train.csv [bbbbbb]"]


@pytest.mark.parametrize("name", [[], ["name=mine"]])
def test_a_smaller_budget_does_not_hide_the_longer_run(results, name):
    for iterations in (8, 2):
        riskbench.run([*SMALL, "solver=bmrm", f"budget.iterations={iterations}", *name], results, **QUIET)
    last = riskbench.load_experiment("mine" if name else "sweep", results)
    assert last.runs.iterations.tolist() == [2] and "60 s or 8 iterations" in closing_table(last)
    assert riskbench.load_experiment("all_sweeps", results).runs.iterations.tolist() == [8]


def test_raising_a_budget_reruns_only_what_had_not_converged(results, capsys):
    words = [*SMALL, "solver=auto,pegasos_n"]
    first = riskbench.run([*words, "budget.iterations=100"], results, **QUIET).set_index("solver")
    assert first.status.to_dict() == {"auto": "converged", "pegasos_n": "budget"}
    more = [*words, "budget.iterations=150", "budget.seconds=90"]
    assert "1 stored, 1 to run" in cli(capsys, "run", *more, "--dry-run", "--results-dir", results)[1]
    for other in ("budget.seconds=30", "tol=1e-7", "--force"):
        assert "0 stored" in cli(capsys, "run", *more, other, "--dry-run", "--results-dir", results)[1]
    runs = riskbench.run([*more, "repeats=2"], results, **QUIET)
    assert set(runs.run_id) & set(first.run_id) == {first.run_id["auto"]}
    assert len(runs) == 4 and runs.config_id.nunique() == 2 and len(riskbench.load_runs(results)) == 5


def test_passes_that_were_not_counted_are_unknown(results, tmp_path):
    runs = [store(results, "peer", trace={"passes": [0, 0, 0]}), store(results, "ours")]
    file = run_file(results, runs[0]["run_id"])
    assert pd.read_parquet(file).passes.isna().all()
    record, table = read_run(file, trace=True)
    write_trace(file, record, table.drop_columns("passes").append_column("passes", [np.zeros(3)]))
    announce(results, "sweep", runs)
    pack("sweep", results, tmp_path / "sent")
    for traces in (
        riskbench.load_traces(results),
        riskbench.load_experiment("sweep", tmp_path / "sent").traces,
    ):
        assert traces.groupby("solver").passes.count().to_dict() == {"peer": 0, "ours": 3}


@pytest.mark.slow
def test_the_published_peers_have_no_passes():
    traces = riskbench.load_experiment("agm_2010", Path(__file__).parents[3] / "results").traces
    known = traces.groupby("solver").passes.count()
    assert known["highs"] == known["sklearn"] == 0 < known["agm_inf"]


@pytest.mark.slow
def test_the_passes_of_a_peers_adapter_are_not_taken_for_the_peers(results):
    for solver in ("highs_ipm", "my_peer", "scipy_lbfgs"):
        store(results, solver, trace={"passes": [0, 2, 3]}, versions='{"peer": "1.0"}')
    known = riskbench.load_traces(results).groupby("solver").passes.count()
    assert known.to_dict() == {"highs_ipm": 0, "my_peer": 0, "scipy_lbfgs": 3}
    published = riskbench.load_experiment("agm_2010", Path(__file__).parents[3] / "results").traces
    assert published[published.solver.isin(["highs", "liblinear"])].passes.isna().all()


@pytest.mark.slow
def test_a_pack_replaces_another_only_when_told_to(results, tmp_path, capsys):
    other, sent = tmp_path / "other", tmp_path / "sent"
    announce(results, "sweep", [first := store(results, "a")])
    announce(other, "sweep", [store(other, "b")])
    assert [cli(capsys, "pack", "--results-dir", results, "--into", sent)[0] for _ in "12"] == [0, 0]
    status, text = cli(capsys, "pack", "--results-dir", other, "--into", sent)
    assert status == 2 and "--force" in text
    assert riskbench.load_experiment("sweep", sent).runs.solver.tolist() == ["a"]
    announce(results, "sweep", [first, store(results, "c")])
    assert cli(capsys, "pack", "--results-dir", results, "--into", sent)[0] == 0
    whole = shutil.copytree(results, tmp_path / "whole")
    assert cli(capsys, "pack", "--results-dir", other, "--into", whole)[0] == 2
    assert cli(capsys, "pack", "--results-dir", other, "--into", sent, "--force")[0] == 0
    assert riskbench.load_experiment("sweep", sent).runs.solver.tolist() == ["b"]


def test_an_experiment_gives_a_label_once_and_a_figure_may_change_it(results, tmp_path):
    table = {"kind": "table", "blocks": ["sweep"], "rows": ["label"]}
    figures = [table | {"name": "one"}, table | {"name": "two", "labels": {"new": "This"}}]
    announce(results, "mine", [store(results)], figures=figures, labels={"new": "As run"})
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_text(f"labels: {{new: Ours}}\nfigures: {figures}")
    for folders, first in (([], "As run"), ([tmp_path], "Ours")):
        stored = riskbench.load_experiment("mine", results, Catalog(folders))
        assert [spec["labels"] for spec in stored.specs] == [{"new": first}, {"new": "This"}]


def test_a_block_with_a_key_that_would_be_ignored_is_refused(results, tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_text("blocks: [{name: b, override: [lam=1]}]")
    with pytest.raises(riskbench.InputError, match="`override`"):
        riskbench.run("experiment=mine", results, config_dir=tmp_path)


def test_a_failed_cell_is_reported_in_python_too(results, tmp_path, capsys):
    (tmp_path / "solver").mkdir()
    (tmp_path / "solver" / "breaks.yaml").write_text("target: breaks.py:breaks")
    (tmp_path / "breaks.py").write_text("def breaks(problem, run):\n    yield 1 / 0\n")
    riskbench.run([*SMALL, "solver=breaks"], results, config_dir=tmp_path, draw=False, jobs=1)
    assert "division by zero" in capsys.readouterr().err.partition("failed: ")[2]
