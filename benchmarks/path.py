"""The cost of `solve_path` over six values of λ, against six cold solves, each certified to 1e-4."""

import numpy as np

import riskbench
from benchmarks.common import datasets, heading, row, seconds
from solvers.data import Data, Task

#: Dataset, task, problem and the least λ.
CASES: list[tuple[str, Task, str, float]] = [
    ("adult9", "binary", "hinge", 1e-5),
    ("web8", "binary", "hinge", 1e-5),
    ("covertype_100k", "binary", "hinge", 1e-6),
    ("ccat_subset", "binary", "hinge", 1e-5),
    ("mnist_test_8", "binary", "hinge", 1e-4),
    ("letter", "multiclass", "multiclass_hinge", 1e-6),
    ("adult9", "binary", "logistic", 1e-5),
    ("adult9", "binary", "l1_logistic", 1e-4),
    ("ccat_subset", "binary", "l1_logistic", 1e-5),
]


def share(data: Data, problem: str, lams: list[float]) -> str:
    def path() -> None:
        results = riskbench.solve_path(data.X, data.y, problem=problem, lams=lams, tol=1e-4)
        assert all(result.status == "converged" for result in results)

    def cold() -> None:
        for lam in lams:
            assert riskbench.solve(data.X, data.y, problem=problem, lam=lam, tol=1e-4).status == "converged"

    warm_seconds, cold_seconds = seconds(path, cold, repeats=3)
    return f"{warm_seconds:.2f} s / {cold_seconds:.2f} s = {warm_seconds / cold_seconds:.2f}"


def main() -> None:
    heading("data", "problem", "least λ", "λ in steps of 2", "λ in steps of 10")
    for name, task, problem, least in CASES:
        for _, data in datasets([name], task):
            row(
                name,
                problem,
                least,
                *(share(data, problem, list(least * s ** np.arange(6))) for s in (2, 10)),
            )


if __name__ == "__main__":
    main()
