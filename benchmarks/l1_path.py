"""`solve_path` over 20 values of λ with the L1 norm, beside the paths of celer and scikit-learn.

Our time includes a certificate of 1e-4 at each λ. A peer gets the loosest of its tolerances at which all 20
objectives are within 1e-4 of the optimum.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from celer import celer_path
from sklearn.linear_model import LogisticRegression, lasso_path
from threadpoolctl import threadpool_limits

import riskbench
from benchmarks.common import datasets, heading, row, seconds
from solvers.data import Array, Features
from solvers.peers.objectives import by_columns

DATASETS = ["adult9", "ccat_subset", "mnist_dense_binary", "covertype_standard_binary"]
TOLERANCES = 10 ** -np.arange(1, 10, 0.5)
PATIENCE = 20  # A peer is left once a path that is not accurate enough has taken this many times ours.

#: From X, y, the λ values and a tolerance to the weights, a column for each λ.
Path = Callable[[Features, Array, Array, float], Array]


def celer_lasso(X: Features, y: Array, lams: Array, tol: float) -> Array:
    return celer_path(by_columns(X), y, "lasso", alphas=lams, tol=tol, prune=True)[1]


def celer_logistic(X: Features, y: Array, lams: Array, tol: float) -> Array:
    return celer_path(by_columns(X), y, "logreg", alphas=lams * len(y), tol=tol, use_PN=True)[1]


def sklearn_lasso(X: Features, y: Array, lams: Array, tol: float) -> Array:
    return lasso_path(by_columns(X), y, alphas=lams, tol=tol, max_iter=10**5)[1]


def sklearn_logistic(X: Features, y: Array, lams: Array, tol: float) -> Array:
    """scikit-learn has no public path for this loss, so LIBLINEAR starts cold at each λ."""
    model = partial(LogisticRegression, l1_ratio=1, solver="liblinear", fit_intercept=False, tol=tol)
    return np.column_stack([model(C=1 / (lam * len(y))).fit(X, y).coef_[0] for lam in lams])


PEERS: dict[str, list[Path]] = {
    "least_squares": [celer_lasso, sklearn_lasso],
    "logistic": [celer_logistic, sklearn_logistic],
}


def objectives(problem: str, X: Features, y: Array, lams: Array, W: Array) -> Array:
    scores, targets = X @ W, y[:, None]
    losses = np.logaddexp(0, -targets * scores) if problem == "logistic" else (scores - targets) ** 2 / 2
    return losses.mean(axis=0) + lams * np.abs(W).sum(axis=0)


def race(problem: str, X: Features, y: Array, depth: float) -> list[str | float]:
    """The λ values fall from the least that gives w = 0 to `depth` times that."""
    largest = np.abs(X.T @ y).max() / len(y) / (2 if problem == "logistic" else 1)
    lams = largest * np.geomspace(1, depth, 20)

    def ours(tol: float = 1e-4) -> Array:
        results = riskbench.solve_path(X, y, problem=problem, regularizer="l1", lams=lams, tol=tol)
        assert all(result.status == "converged" for result in results)
        return np.array([result.objective for result in results])

    targets, limit = (1 + 1e-4) * ours(1e-6), PATIENCE * seconds(ours, repeats=1)[0]
    calls: dict[Path, Callable[[], Array]] = {}
    cells: dict[Path, str | float] = {}
    for peer in PEERS[problem]:
        for tol in TOLERANCES:
            began = time.process_time()
            W = peer(X, y, lams, tol)
            cells[peer] = f"> {(spent := time.process_time() - began):.3g}"
            if np.all(objectives(problem, X, y, lams, W) <= targets):
                calls[peer] = partial(peer, X, y, lams, tol)
            if peer in calls or spent > limit:
                break
    own, *others = seconds(ours, *calls.values(), repeats=3)
    cells.update(zip(calls, others, strict=True))
    return [*cells.values(), own, min(others) / own if others else f"> {PATIENCE}"]


def main() -> None:
    warnings.simplefilter("ignore")  # The peers warn when they stop early, which the targets catch.
    heading("data", "problem", "least λ / largest", "celer", "scikit-learn", "ours", "fastest peer / ours")
    for name, data in datasets(sys.argv[1:] or DATASETS):
        for problem in PEERS:
            for depth in (1e-2, 1e-3):
                with threadpool_limits(1):
                    row(name, problem, depth, *race(problem, data.X.copy(), data.y.astype(float), depth))


if __name__ == "__main__":
    main()
