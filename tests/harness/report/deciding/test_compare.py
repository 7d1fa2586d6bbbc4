import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import riskbench
from harness.analysis.expressions import Scope
from harness.analysis.record import records_of
from harness.figures.draw import draw
from harness.running.run import pack
from harness.running.tuning import FIRST_SEED
from tests.harness.made import announce, store
from tests.harness.support import EXAMPLES, ROOT, SMALL, cli

MISS = (1.0, 0.5, 0.4)


def compare(folder, filters="", **options):
    return riskbench.compare("new", "old", filters, folder, **options)


def cases(folder, ratios):
    """The baseline takes 2 seconds in each."""
    for lam, ratio in enumerate(ratios, start=1):
        store(folder, "new", step=ratio, lam=lam)
        store(folder, "old", lam=lam)


def test_cases_are_paired_and_counted(results, capsys):
    cases(results, [0.25, 0.5, 1.0, 2.0])
    store(results, "new", lam=9)
    found = compare(results)
    assert (found.wins, found.ties, found.losses, found.verdict) == (2, 1, 1, "not shown")
    assert found.ratio.value == pytest.approx([0.5**0.5] * 2)
    assert found.cases.solver_low.tolist() == [0.5, 1, 2, 4] and "1 cases are left out" in str(found)
    assert compare(results, measure="iterations").ties == compare(results, measure="passes").ties == 4
    assert compare(results, "lam=1,2", target=0.5).cases.baseline_high.tolist() == [1, 1]
    status, text = cli(capsys, "compare", "new", "old", "--results-dir", results, "lam=1,4", "--tie", "1.5")
    assert status == 0 and "wins 1, ties 1, losses 0" in text


def test_swapping_the_solvers_inverts_the_answer(results):
    cases(results, [0.2, 0.25, 0.3])
    one, other = compare(results), riskbench.compare("old", "new", results_dir=results)
    assert (one.verdict, other.verdict) == ("better", "worse")
    assert one.ratio.interval == pytest.approx([1 / end for end in reversed(other.ratio.interval)])


@pytest.mark.parametrize(
    ("new", "old", "ratio", "outcome"),
    [
        ({}, {"errors": MISS, "step": 4}, (0, 0.25), "win"),
        ({"errors": MISS, "step": 4}, {}, (4, math.inf), "loss"),
        ({"step": 4}, {"errors": MISS}, (0, 4), "undecided"),
        ({"errors": MISS}, {"errors": MISS}, (0, math.inf), "undecided"),
        ({"step": 4}, {"errors": MISS, "status": "stalled"}, (0, 4), "win"),
        ({"errors": (), "status": "failed"}, {}, (0, math.inf), "loss"),
        ({"errors": (0.0,)}, {"errors": (0.0,)}, (1, 1), "tie"),
        ({"errors": (0.0,)}, {}, (0, 0), "win"),
    ],
)
def test_a_run_that_missed_the_target_is_a_bound(results, new, old, ratio, outcome):
    store(results, "new", **new)
    store(results, "old", **old)
    found = compare(results)
    assert found.ratio.value == pytest.approx(ratio) and found.cases.outcome.tolist() == [outcome]
    assert found.verdict == "not shown" and "nan" not in str(found)


def test_misses_are_not_dropped_to_flatter_a_solver(results):
    cases(results, [0.1, 0.11, 0.12])
    for lam in range(4, 16):
        store(results, "new", MISS, step=5, lam=lam)
        store(results, "old", lam=lam)
    found = compare(results)
    assert (found.wins, found.losses, found.verdict) == (3, 12, "worse")


def test_the_seeds_of_one_case_give_its_interval(results):
    for seed, step in enumerate([0.4, 0.5, 0.625]):
        store(results, "new", step=step, seed=seed)
        store(results, "old", seed=seed)
    width = 1.25 ** (4.302653 / 3**0.5)
    assert compare(results).ratio.interval == pytest.approx((0.5 / width, 0.5 * width))


def seeds(folder, solver, steps):
    return [store(folder, solver, step=step, seed=seed) for seed, step in enumerate(steps)]


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [([0.2, 1.1], "undecided"), ([0.2, 0.9], "win"), ([0.9, 3], "undecided"), ([0.5] * 11 + [2], "win")],
)
def test_seeds_whose_range_covers_the_rival_decide_nothing_unless_they_are_many(results, steps, outcome):
    seeds(results, "new", steps), seeds(results, "old", [1])
    assert compare(results).cases.outcome.tolist() == [outcome]


def test_the_costs_are_those_of_the_tables(results):
    """The geometric mean of the seeds would put new first."""
    announce(results, "sweep", seeds(results, "new", [0.01, 2, 2.5]) + seeds(results, "old", [1, 1, 1]))
    stored = riskbench.load_experiment("sweep", results)
    draw([{"name": "t", "kind": "times", "blocks": ["sweep"]}], stored.runs, stored.traces, results)
    found, tabulated = compare(results), pd.read_csv(results / "t.csv")["CPU seconds to 2%"]
    assert [float(text.split()[0]) for text in tabulated] == [4, 2]
    assert found.cases[["solver_low", "baseline_low"]].values.tolist() == [[4, 2]] and not found.wins


@pytest.mark.parametrize(("errors", "shown"), [(MISS, "> 2"), ((), "unknown")])
def test_failed_seeds_are_misses_in_a_table_too(results, errors, shown):
    """Its one lucky seed would put new first."""
    failed = [store(results, errors=errors, seed=seed, status="failed") for seed in (1, 2)]
    announce(results, "sweep", seeds(results, "new", [0.1]) + failed + seeds(results, "old", [0.5] * 3))
    stored = riskbench.load_experiment("sweep", results)
    draw([{"name": "t", "kind": "times", "blocks": ["sweep"]}], stored.runs, stored.traces, results)
    assert pd.read_csv(results / "t.csv")["CPU seconds to 2%"].tolist() == [shown, "1"]
    assert compare(results).losses == 1


def test_a_wide_interval_does_not_print_as_zero(results):
    for dataset, step in (("one", 0.1), ("two", 1.0)):
        store(results, dataset=dataset, step=step)
        store(results, "old", dataset=dataset)
    (table,) = (file for file in compare(results).write(results / "t") if file.name == "t.md")
    assert "1.40e-07 to 7.13e+05" in table.read_text()


STEPS = {"new": [1, 1, 1, 1], "a": [2, 9, 3, 8], "b": [5, 0.5, 4, 6], "c": [7, 8, 9, 7]}


def field(folder, **more):
    runs = [
        store(folder, name, step=s, dataset=f"d{at}") for name in STEPS for at, s in enumerate(STEPS[name])
    ]
    announce(folder, "trial", runs, **more)


def test_several_baselines_widen_each_interval_and_the_best_is_taken_case_by_case(results):
    field(results)
    found = riskbench.compare("new", ["a", "b", "c"], (), results)
    for name, one in found.each.items():
        expected = stats.ttest_1samp(-np.log(STEPS[name]), 0).confidence_interval(1 - 0.05 / 3)
        assert one.ratio.interval == pytest.approx(np.exp(expected))
    assert found.summary.verdict.tolist() == ["not shown", "not shown", "better", "not shown"]
    assert riskbench.compare("new", "a", (), results).verdict == "better"
    assert found.cases.baseline_label.tolist() == ["a", "b", "a", "b"] and (found.wins, found.losses) == (
        3,
        1,
    )
    assert found.ratio.value == pytest.approx([1 / stats.gmean([2, 0.5, 3, 6])] * 2)


def test_the_best_is_only_a_bound_while_a_baseline_was_cut_short_but_not_if_it_gave_up(results):
    store(results, "new"), store(results, "a", step=4), store(results, "stuck", MISS, 0.1, status="stalled")
    assert riskbench.compare("new", results_dir=results).ratio.value == (0.25, 0.25)
    store(results, "short", MISS, 0.1)
    found = riskbench.compare("new", results_dir=results)
    assert (found.ratio.value, found.undecided) == (pytest.approx((0.25, 10)), 1)


def test_an_experiment_gives_the_baselines_and_labels_of_the_written_tables(results, tmp_path, capsys):
    field(results, labels={"new": "Ours", "a": "A & co"})
    store(results, "elsewhere", dataset="d0")
    stem = tmp_path / "out" / "versus"
    status, text = cli(
        capsys, "compare", "new", "experiment=trial", "--results-dir", results, "--output", stem
    )
    assert status == 0 and "98.33%" in text and "elsewhere" not in text
    summary, cases = (pd.read_csv(f"{stem}{end}.csv") for end in ("", "_cases"))
    assert summary.baseline.tolist() == ["A & co", "b", "c", "the best in each case"] and len(cases) == 16
    assert summary.ratio_low[2] == pytest.approx(1 / stats.gmean(STEPS["c"]))
    assert r"A \& co & 4 & 0" in stem.with_suffix(".tex").read_text()
    assert list(riskbench.compare("new", "a,c", (), results).each) == ["a", "c"]
    with pytest.raises(riskbench.InputError, match="is a folder"):
        riskbench.compare("new", "a", (), results).write(tmp_path)


def test_each_untuned_setting_is_a_baseline_and_one_that_cannot_be_paired_is_named(results):
    store(results, "old"), at(results, 0.5), at(results, 2), store(results, "far", lam=9)
    store(results, "peer", trace={"passes": [0, 0, 0]})
    found = riskbench.compare("old", results_dir=results, measure="passes")
    assert list(found.each) == ["new (0.5)", "new (2)"]
    assert "far is left out" in str(found) and "peer is left out" in str(found)


def test_times_are_never_compared_across_machines(results):
    store(results, "new")
    store(results, "old", machine="two")
    with pytest.raises(riskbench.InputError, match="on one machine"):
        compare(results)
    assert compare(results, measure="iterations").ties == 1


def test_only_the_newest_code_and_the_longest_run_count(results):
    cases(results, [0.1])
    store(results, "new", step=3, lam=1, code_hash="b")
    store(results, "new", MISS[:2], lam=1, code_hash="b", budget_seconds=1)
    assert compare(results).ratio.value == pytest.approx((3, 3))


def test_passes_that_are_unknown_are_refused(results):
    store(results, "new")
    store(results, "old", trace={"passes": [0, 0, 0]})
    with pytest.raises(riskbench.InputError, match="old does not count its passes"):
        compare(results, measure="passes")


def at(folder, step, **more):
    return store(folder, step=step, label=f"new ({step})", **{"solver.step": step}, **more)


def test_of_several_settings_the_user_chooses(results):
    store(results, "old"), at(results, 0.5), at(results, 2)
    with pytest.raises(riskbench.InputError, match=r"several ways.*solver\.step=0\.5"):
        compare(results)
    assert compare(results, "solver.step=2").losses == 1
    assert riskbench.compare("new (0.5)", "new", (), results).ratio.value == pytest.approx((0.25, 0.25))


def test_a_tuned_solver_counts_at_its_chosen_value_and_reported_seeds(results):
    store(results, "old")
    at(results, 0.01, seed=FIRST_SEED)  # Of a grid that no experiment lists any more.
    at(results, 0.1)  # Better on the reported seed, but not chosen.
    announce(results, "first", [at(results, 4)], {"tuned": "step=4", "tuned_at_edge": False})
    trials = [at(results, step, seed=FIRST_SEED) for step in (0.5, 2)]
    announce(results, "second_tuning", trials, {"candidate": ""})
    announce(results, "second", [at(results, 2)], {"tuned": "step=2", "tuned_at_edge": True})
    found = compare(results)
    assert found.cases[["ratio_low", "solver_seeds", "solver_tuned"]].values.tolist() == [[2, 1, "step=2"]]
    assert "edge of its grid" in str(found) and compare(results, "solver.step=0.1").wins == 1
    assert compare(results, "solver.step=4").cases.solver_tuned[0] == "step=4"
    for step in (0.01, 0.5):
        with pytest.raises(riskbench.InputError, match="served only to tune"):
            compare(results, f"solver.step={step}")
    at(results, 3, code_hash="edited")
    announce(results, "third", [at(results, 3, code_hash="edited")])
    with pytest.raises(riskbench.InputError, match="several ways"):
        compare(results)


@pytest.mark.filterwarnings("ignore:.*edge of the grid")
def test_a_real_tuned_sweep(results):
    words = [
        *SMALL,
        "solver=subgradient,bmrm",
        "solver.delay=1,100",
        "tune=solver.delay",
        "budget.iterations=50",
    ]
    runs = riskbench.run(words, results, config_dir=EXAMPLES, draw=False, quiet=True, debug=True)
    (case,) = riskbench.compare("subgradient", "bmrm", (), results, measure="iterations").cases.itertuples()
    assert (case.solver_tuned, case.solver_seeds, case.baseline_tuned) == (runs.tuned.dropna().item(), 1, "")


@pytest.mark.slow
def test_the_published_packs_agree_with_their_table():
    published = riskbench.load_experiment("agm_2010", ROOT / "results")
    case = "experiment=agm_2010 dataset=adult9 problem=hinge lam=1e-4"
    runs = published.runs.query("solver == 'liblinear' and dataset == 'adult9' and lam == 1e-4")
    times = [Scope(run).interval("time_to(0.02)").high for run in records_of(runs, published.traces)]
    found = riskbench.compare("liblinear", "auto", case, ROOT / "results")
    assert found.cases.solver_low.item() == pytest.approx(np.median(times))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nwe old", "Did you mean new"),
        ("new new", "same runs"),
        ("new old lam=7", "meets the filters"),
        ("new old --target 0", "target must be"),
    ],
)
def test_bad_usage(results, capsys, words, message):
    cases(results, [1])
    status, text = cli(capsys, "compare", *words.split(), "--results-dir", results)
    assert status == 2 and message in text


def test_many_cases_of_a_dataset_are_no_more_evidence_than_one(results):
    for dataset, lam, ratio in [*(("a", lam, 0.25 + lam / 1e4) for lam in range(1, 9)), ("b", 1, 2)]:
        store(results, "new", step=ratio, dataset=dataset, lam=lam)
        store(results, "old", dataset=dataset, lam=lam)
    found, alone = compare(results), compare(results, "dataset=a")
    assert found.ratio.value == pytest.approx([0.5**0.5] * 2, rel=0.01) and found.median.interval is None
    assert (found.wins, found.over, found.verdict) == (8, "2 datasets", "not shown")
    assert (alone.over, alone.verdict) == ("8 cases of one dataset", "better")
    assert "says nothing of other data" in str(alone) and "other data" not in str(found)


@pytest.mark.slow
def test_a_thinned_trace_gives_a_range_that_holds_the_true_cost(results, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.running.run.draw_experiment", lambda *_: [])
    errors = [1 / t for t in range(1, 2000)]
    announce(results, "trial", [store(results, name, errors) for name in ("new", "old")])
    pack("trial", results, tmp_path / "sent")
    whole, thin = (
        riskbench.compare("new", "old", (), folder, measure="iterations", target=7e-4).cases.iloc[0]
        for folder in (results, tmp_path / "sent")
    )
    assert thin.solver_low < whole.solver_low == whole.solver_high == 1428 < thin.solver_high
