import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import riskbench
from harness.analysis.costs import cost
from harness.analysis.experiments import load_experiment
from harness.analysis.record import records_of
from harness.claims.files import Claim, Paper
from harness.store.optima import Bracket, read_bracket, tighten
from tests.harness.support import EXAMPLES, SMALL, cli

pytestmark = pytest.mark.slow  # Each test starts a worker, or reads a sweep that did.
QUIET = {"draw": False, "quiet": True, "jobs": 1}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    riskbench.run("-m dataset=breast_cancer solver=bmrm,dual_cd lam=0.1,0.01", folder, **QUIET | {"jobs": 2})
    return folder


@pytest.fixture
def copy(swept, results):
    return shutil.copytree(swept, results)


def stamps(folder):
    return {file.name: file.stat().st_mtime_ns for file in folder.glob("runs/*")}


def test_stored_runs_are_certified_and_say_where_they_come_from(swept):
    runs = riskbench.load_runs(swept)
    assert len(runs) == 4 and set(runs.status) == {"converged"}
    assert (runs.optimum_upper - runs.optimum_lower <= 1e-7 * runs.optimum_lower).all()
    assert np.allclose(runs.objective, runs.optimum_upper, rtol=1e-6, atol=0)
    run = runs.iloc[0]
    assert (run.n_samples, run.n_features, run.threads, run.jobs, run.format_version) == (569, 30, 1, 2, 1)
    assert json.loads(run.config)["lam"] == run.lam and json.loads(run.versions)["numpy"] == np.__version__


def test_traces_run_from_the_start_to_the_stored_solution(swept):
    X, y = load_breast_cancer(return_X_y=True)
    X, y = (X - X.mean(0)) / X.std(0), 2 * y - 1
    traces = riskbench.load_traces(swept)
    for run in riskbench.load_runs(swept).itertuples():
        trace = traces[traces.run_id == run.run_id]
        assert (trace.iteration.iloc[0], trace.objective.iloc[0]) == (0, 1)
        assert trace.cpu_seconds.is_monotonic_increasing and trace.objective.min() == run.objective
        w = riskbench.load_solution(run.run_id, swept).w
        assert run.lam / 2 * w @ w + np.maximum(1 - y * (X @ w), 0).mean() == pytest.approx(run.objective)
        assert (
            pd.read_parquet(swept / "runs" / f"{run.run_id}.parquet").objective.tolist()
            == trace.objective.tolist()
        )


def test_a_rerun_does_only_what_is_missing_or_damaged(copy):
    first, second, third, whole = sorted(copy.glob("runs/*"))
    first.unlink()
    second.write_bytes(second.read_bytes()[:300])
    (copy / "solutions" / f"{third.stem}.npz").write_bytes(b"PK")
    before = stamps(copy)
    with pytest.warns(UserWarning, match=second.name):
        assert len(riskbench.load_runs(copy)) == 2
        riskbench.run("dataset=breast_cancer solver=bmrm,dual_cd lam=0.1,0.01", copy, **QUIET)
    assert [name for name, stamp in stamps(copy).items() if before.get(name) == stamp] == [whole.name]
    assert len(riskbench.load_runs(copy)) == 4


def test_brackets_only_tighten(tmp_path):
    tighten(tmp_path, "x", Bracket(1.0, 3.0, 5.0))
    tighten(tmp_path, "x", Bracket(0.5, 2.0, 1.0))
    assert read_bracket(tmp_path, "x") == Bracket(1.0, 2.0, 5.0)
    assert tighten(tmp_path, "x", Bracket(2.5, 4.0)) == Bracket(1.0, 2.0, 5.0)
    assert read_bracket(tmp_path, "x") == Bracket(2.5, 4.0)


def test_editing_a_plugin_reruns_its_cells_only_and_figures_take_the_newest(copy, plugins):
    def objective():
        overrides = [*SMALL, "solver=bmrm,descent", "budget.iterations=5"]
        riskbench.run(overrides, copy, config_dir=plugins, **QUIET)
        return load_experiment("sweep", copy).runs.set_index("solver").objective["descent"]

    original, before = objective(), stamps(copy)
    source = (plugins / "methods.py").read_text()
    (plugins / "methods.py").write_text(source.replace("0.02 *", "0.01 *"))
    assert objective() > original
    assert len(stamps(copy)) == len(before) + 1 and stamps(copy).items() >= before.items()
    (plugins / "methods.py").write_text(source)
    assert objective() == original
    assert len(stamps(copy)) == len(before) + 1
    assert set(load_experiment("all_sweeps", copy).runs.solver) == {"bmrm", "dual_cd", "descent"}


def test_the_manuals_examples_run_and_redraw_without_their_configs(results, capsys):
    status, text = cli(
        capsys, "run", "experiment=my_trial", "--config-dir", EXAMPLES, "--results-dir", results
    )
    assert status == 0 and "Subgradient" in text
    runs = riskbench.load_runs(results).query("lam == 0.1").set_index("solver")
    assert runs.objective["subgradient"] == pytest.approx(runs.optimum_lower["bmrm"], rel=0.01)
    figure = results / "my_trial" / "convergence.png"
    figure.unlink()
    assert cli(capsys, "figures", "my_trial", "--results-dir", results)[0] == 0 and figure.exists()


def test_a_users_file_is_solved_and_tested(tmp_path, results, capsys):
    train = tmp_path / "a, b=é $x$.svm"
    train.write_text("7 1:1\n3 1:-1\n7 1:2\n")
    (tmp_path / "test").write_text("7 1:1\n3 1:1\n")
    words = [
        "--data",
        train,
        "lam=1",
        "--test-data",
        tmp_path / "test",
        "name=../up",
        "--results-dir",
        results,
    ]
    status, text = cli(capsys, "run", *words)
    assert status == 0 and "test error" in text
    assert riskbench.load_traces(results).test_error.iloc[-1] == 0.5
    assert riskbench.load_runs(results).objective[0] == pytest.approx(2 / 9 + 2 / 9)
    assert not (tmp_path / "up").exists() and len(load_experiment("../up", results).runs) == 1


def test_a_solution_that_is_mostly_zeros_takes_little_space(tmp_path, results):
    (tmp_path / "wide.svm").write_text("1 1:1 1000000:1\n-1 2:1\n")
    (run_id,) = riskbench.run("reference.seconds=0", results, data=tmp_path / "wide.svm", **QUIET).run_id
    w = riskbench.load_solution(run_id, results).w
    assert w.shape == (10**6,) and w.nonzero()[0].tolist() == [0, 1, 10**6 - 1]
    assert (results / "solutions" / f"{run_id}.npz").stat().st_size < w.nbytes / 100


@pytest.mark.parametrize(("words", "jobs"), [([], 1), (["alone=false"], 2), (["hydra.launcher.n_jobs=2"], 2)])
def test_cells_are_timed_one_at_a_time_unless_asked_otherwise(results, monkeypatch, words, jobs):
    monkeypatch.setattr("harness.running.command.cpu_count", lambda **_: 2)
    overrides = [*SMALL, "solver=bmrm", "seed=0,1", "budget.iterations=2", "reference.seconds=0", *words]
    assert riskbench.run(overrides, results, draw=False, quiet=True).jobs.tolist() == [jobs, jobs]


def test_a_dry_run_tells_stored_from_missing_and_writes_nothing(copy, capsys):
    before = sorted(copy.rglob("*"))
    words = ["run", "dataset=breast_cancer", "solver=bmrm", "lam=0.1,0.5", "--results-dir", copy]
    status, text = cli(capsys, *words, "--dry-run", "--jobs", "1")
    assert status == 0 and "1 stored, 1 to run; 1 optima" in text and "at most 0:02:00" in text
    assert "lam: 0.5" in cli(capsys, *words, "--cfg", "job")[1]
    assert sorted(copy.rglob("*")) == before


@pytest.fixture
def few_points(monkeypatch):
    for name in ("FIRST", "LOGARITHMIC", "LINEAR"):  # The traces here are shorter than a pack's.
        monkeypatch.setattr(f"harness.store.packs.{name}", 5)


def test_a_pack_stays_whole_where_thinning_would_change_a_verdict(
    copy, tmp_path, capsys, monkeypatch, few_points
):
    whole = load_experiment("sweep", copy).traces
    longest = whole.groupby("run_id").size().max()
    claim = Claim(
        "id",
        "1",
        "A run is long.",
        blocks=["sweep"],
        value="total(objective > 0)",
        holds=f"value >= {longest}",
    )
    monkeypatch.setattr(
        "harness.claims.verdicts.read_papers",
        lambda: [Paper(paper="p", experiment="sweep", title="", claims=[claim])],
    )
    assert cli(capsys, "pack", "sweep", "--results-dir", copy, "--into", tmp_path / "small")[0] == 0
    assert len(load_experiment("sweep", tmp_path / "small").traces) == len(whole)


def test_a_pack_is_thinned_and_keeps_the_times_to_targets(copy, tmp_path, capsys, few_points):
    assert cli(capsys, "pack", "sweep", "--results-dir", copy, "--into", tmp_path / "small")[0] == 0
    whole, small = (load_experiment("sweep", folder) for folder in (copy, tmp_path / "small"))
    assert len(small.traces) < len(whole.traces) and not (tmp_path / "small" / "runs").exists()
    kept = whole.runs.columns.drop(["host", "command"])
    assert small.runs[kept].equals(whole.runs[kept])
    for target in (0.02, 1e-3, 1e-5):
        times = [
            [cost(r, "cpu_seconds", target) for r in records_of(e.runs, e.traces)] for e in (small, whole)
        ]
        assert times[0] == times[1]
    least = [e.traces.assign(least=e.traces.groupby("run_id").objective.cummin()) for e in (small, whole)]
    both = least[0].merge(least[1], on=["run_id", "iteration"])
    assert len(both) == len(small.traces) and both.least_x.equals(both.least_y)


def test_a_run_ends_at_the_certified_optimum_by_default_and_is_otherwise_the_same(results):
    overrides = [*SMALL, "solver=pegasos_n", "stop=either,gap", "tol=0.2", "budget.iterations=300"]
    ended = riskbench.run([word for word in overrides if "stop" not in word], results, **QUIET).iloc[0]
    runs = riskbench.run(overrides, results, **QUIET)
    assert ended.status == "converged" and runs.iterations.tolist() == [ended.iterations, 300]
    assert ended.iterations < 300 and ended.objective <= 1.2 * ended.optimum_lower
    short, long = (t.objective.tolist() for _, t in riskbench.load_traces(results).groupby("run_id"))
    assert all(a == b for a, b in zip(short, long, strict=False))


def test_a_gross_outlier_does_not_end_a_run_early(results):
    """Every point is within `tol` of the certified optimum here, the start included."""
    x = np.linspace(-1, 1, 41)
    np.savez(data := results.parent / "outlier.npz", X=x[:, None], y=np.append(2 * x[:-1], 1e12))
    runs = riskbench.run("problem=quantile lam=1e-4", results, data=data, **QUIET)
    assert riskbench.load_solution(runs.run_id[0], results)["w"] == pytest.approx([2.0], abs=1e-3)


def test_a_run_that_had_no_optimum_to_stop_at_is_repeated_once_it_has(results):
    overrides = [*SMALL, "solver=pegasos_n", "stop=optimum", "tol=0.2", "budget.iterations=300"]
    assert riskbench.run([*overrides, "reference.seconds=0"], results, **QUIET).iterations[0] == 300
    assert riskbench.run(overrides, results, **QUIET).iterations[0] < 300


@pytest.mark.parametrize("tolerances", [["1e-1", "1e-9"], ["1e-9,1e-1"], ["1e-1,1e-9"]])
def test_an_optimum_is_certified_as_tightly_as_any_cell_asks(results, tolerances):
    for number, tolerance in enumerate(tolerances):
        blocks = [{"overrides": [f"reference.tol={value}", f"tol={value}"]} for value in tolerance.split(",")]
        experiment = {"overrides": [*SMALL, "solver=bmrm", "budget.iterations=1"], "blocks": blocks}
        (folder := results.parent / f"conf{number}" / "experiment").mkdir(parents=True)
        (folder / "mixed.yaml").write_text(json.dumps(experiment))
        runs = riskbench.run("experiment=mixed", results, config_dir=folder.parent, **QUIET)
        width = (runs.optimum_upper / runs.optimum_lower - 1).max()
        assert (width <= 1e-9) == ("1e-9" in tolerance)


def test_a_run_that_used_up_its_budget_need_not_be_repeated(results, capsys):
    words = [*SMALL, "solver=auto,pegasos_n", "budget.iterations=200", "repeats=3", "repeat_misses=false"]
    runs = riskbench.run(words, results, **QUIET | {"jobs": 2})
    assert runs.groupby("solver").size().to_dict() == {"auto": 3, "pegasos_n": 1}
    assert load_experiment("sweep", results).missing == []
    assert cli(capsys, "run", *words, "--dry-run", "--results-dir", results)[1].count("not repeated") == 2
    assert len(riskbench.run(words[:-1], results, **QUIET)) == 6
