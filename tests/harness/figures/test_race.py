import csv

import pytest

import riskbench

EXPERIMENT = """
overrides: [dataset=breast_cancer, dataset.normalize=standard, "solver=solve,sklearn,sklearn_saga",
            problem=logistic, "lam=0.1,0.01",
            race=1000, stop=optimum, tol=1e-4, repeats=3, alone=true, budget.seconds=10]
blocks: [{name: heats}]
figures:
  - {name: heats, kind: race, blocks: [heats]}
  - {name: summary, kind: race_summary, blocks: [heats]}
"""


def test_the_summary_is_that_of_each_cases_fastest_peer_over_ours(results):
    (folder := results.parent / "conf" / "experiment").mkdir(parents=True)
    (folder / "trial.yaml").write_text(EXPERIMENT)
    runs = riskbench.run("experiment=trial", results, config_dir=folder.parent, quiet=True, jobs=1)
    times = runs[runs.status == "converged"].groupby(["lam", "solver"]).cpu_seconds.median().unstack()
    ratios = times.drop(columns="solve").min(axis=1) / times.solve
    (file,) = results.rglob("summary.csv")
    overall = next(csv.DictReader(file.read_text().splitlines()))
    assert overall["number"] == "2"
    assert float(overall["geometric mean"]) == pytest.approx(ratios.prod() ** 0.5, rel=0.02)
    assert float(overall["worst ratio"]) == pytest.approx(ratios.min(), rel=0.02)
