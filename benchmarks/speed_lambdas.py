"""The λ that validation chooses for each case of a speed experiment, beside those that the experiment runs.

    python -m benchmarks.speed_lambdas speed speed_unseen

A fifth of the training rows is held out. The score is the error rate, or for regression the problem's own
loss. λ falls by factors of 10 until the score stops improving, and the choice is the largest λ whose score is
within 1% of the least: on tall data the score is flat over many decades, and its very minimum is noise.
"""

import math
import sys
from typing import Any

import riskbench
from benchmarks.common import heading, row
from harness.config.catalog import Catalog
from harness.config.experiments import named
from harness.config.overrides import Request, requests
from harness.running.cell import labelled
from harness.solve import load_problem

GRID = [10.0**-k for k in range(9)]
MARGIN = 1.01
SECONDS = 60


def validation_score(data: Any, case: Request, lam: float) -> float:
    assert case.problem
    options = {"problem": case.problem, "tol": 1e-3, "max_seconds": SECONDS, **case.problem_options}
    result = riskbench.solve(data.X, data.y, lam=lam, **options)
    if result.status != "converged":
        print(
            f"{case.dataset}, {case.problem}, λ={lam:g}: scored at a gap of {result.gap:.2g}", file=sys.stderr
        )
    if not result.w.any():
        return math.inf
    if data.task != "regression":
        return float((result.predict(data.X_test) != data.y_test).mean())
    loss = load_problem(case.problem)[1].loss_type()
    return float(loss.evaluate(result.predict(data.X_test), data.y_test)[0].mean())


def choose(case: Request) -> tuple[float, float]:
    """The chosen λ and its score. The search goes to 1e-4 at least, and then on while it gains."""
    data = riskbench.load_dataset(case.dataset, problem=case.problem, validation=0.2, **case.dataset_options)
    scores: dict[float, float] = {}
    for lam in GRID:
        scores[lam] = validation_score(data, case, lam)
        chosen = max(value for value, score in scores.items() if score <= MARGIN * min(scores.values()))
        if lam < min(2e-4, chosen) and scores[chosen] < math.inf:
            break
    return chosen, scores[chosen]


def main() -> None:
    heading("experiment", "data", "problem", "chosen λ", "validation score", "λ in the experiment")
    for name in sys.argv[1:] or ["speed", "speed_unseen"]:
        for block in named(name, Catalog()).blocks:
            case = next(requests(block.axes))
            row(
                name,
                labelled(case.dataset, case.dataset_options),
                labelled(str(case.problem), case.problem_options),
                *choose(case),
                ", ".join(f"{lam:g}" for lam in block.axes["lam"]),
            )


if __name__ == "__main__":
    main()
