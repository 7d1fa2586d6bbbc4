import csv

import pytest

import riskbench
from tests.harness.stored import built, run

EXPERIMENT = """
overrides: [dataset=breast_cancer, dataset.normalize=standard, "solver=solve,sklearn,sklearn_saga,highs",
            problem=logistic, "lam=0.1,0.01",
            race=1000, stop=optimum, tol=1e-4, repeats=3, alone=true, budget.seconds=10]
blocks: [{name: cases}]
figures:
  - {name: cases, kind: race, blocks: [cases]}
  - {name: summary, kind: race_summary, blocks: [cases]}
"""


@pytest.mark.slow
def test_the_summary_is_that_of_each_cases_fastest_peer_over_ours(results):
    (folder := results.parent / "conf" / "experiment").mkdir(parents=True)
    (folder / "trial.yaml").write_text(EXPERIMENT)
    runs = riskbench.run("experiment=trial", results, config_dir=folder.parent, quiet=True, jobs=1)
    times = runs[runs.status == "converged"].groupby(["lam", "solver"]).cpu_seconds.median().unstack()
    ratios = times.drop(columns="solve").min(axis=1) / times.solve
    (file,) = results.rglob("summary.csv")
    assert "highs" not in file.with_suffix(".md").read_text(), "a peer that does not fit is not missing"
    overall = next(csv.DictReader(file.read_text().splitlines()))
    assert overall["number"] == "2"
    assert float(overall["geometric mean"]) == pytest.approx(ratios.prod() ** 0.5, rel=0.02)
    assert float(overall["worst ratio"]) == pytest.approx(ratios.min(), rel=0.02)


def test_a_killed_peer_is_over_its_budget_and_a_case_that_no_one_finishes_has_no_ratio():
    table = built(
        run("solve", [1, 1e-7]),
        run("peer", [1, 1e-7], step=3),
        run("hung", [1], status="budget", error="killed", budget_seconds=20),
        run("solve", [1, 0.5], lam=1.0),
        run("peer", [1, 0.5], lam=1.0),
        kind="race_summary",
    )
    assert table.rows[0][:4] == ["all", "1", "3", "3"]
    assert "No ratio for 1 of 2 cases: in 1 of them neither side arrives." in table.notes


def test_a_case_that_we_do_not_finish_does_not_hide_a_worse_ratio():
    table = built(
        run("solve", [1, 1e-7], step=10),
        run("peer", [1, 1e-7]),
        run("solve", [1, 0.5], lam=1.0, status="budget"),
        run("peer", [1, 1e-7], lam=1.0),
        kind="race_summary",
    )
    assert table.rows[0][3] == "< 0.100"
