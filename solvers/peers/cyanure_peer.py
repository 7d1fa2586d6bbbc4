"""Cyanure's variance-reduced methods, with Catalyst or quasi-Newton acceleration (Mairal, 2019)."""

import logging
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from cyanure.estimators import Classifier, Regression

from solvers.method import Run, Step, needs
from solvers.peers.objectives import by_rows, is_l1, loss_of, solves
from solvers.peers.reruns import Attempt, Effort, reruns

logging.getLogger("Cyanure").setLevel(logging.WARNING)  # It announces each multiclass fit.

LOSSES = {
    "logistic": "logistic",
    "softmax": "logistic",
    "squared_hinge": "sqhinge",
    "least_squares": "square",
}
Method = Literal["auto", "miso", "catalyst-miso", "qning-miso", "acc-svrg", "qning-svrg", "qning-ista"]


def _check(problem: Any, settings: Any) -> str | None:
    if loss_of(problem) == "softmax" and problem.size == 2 * problem.X.d:
        return "its softmax needs three classes or more"
    return solves(*(f"{loss} with {norm}" for loss in LOSSES for norm in ("l2", "l1")))(problem, settings)


@needs(check=_check)
def cyanure(problem: Any, run: Run, *, method: Method = "auto") -> Iterator[Step]:
    """Each point's time is that of one `fit`, with its duality gap left until the end."""
    loss = loss_of(problem)
    settings = {
        "loss": LOSSES[loss],
        "penalty": "l1" if is_l1(problem) else "l2",
        "lambda_1": problem.lam / (2 if loss == "squared_hinge" else 1),  # Its squared hinge is half of ours.
        "solver": method,
        "fit_intercept": False,
        "verbose": False,
        "n_threads": run.threads,
        "random_state": run.seed % 2**31,
    }

    def fit(effort: Effort) -> Attempt:
        limits = {"max_iter": effort.limit, "duality_gap_interval": effort.limit, "tol": effort.tolerance}
        kind = Regression if loss == "least_squares" else Classifier
        estimator = kind(**{k: v for k, v in settings.items() if k != "loss" or kind is Classifier}, **limits)
        estimator.fit(by_rows(problem.data.X), problem.y)
        return Attempt(np.ravel(estimator.coef_), True)

    yield from reruns(problem, run, lambda: fit, Effort())
