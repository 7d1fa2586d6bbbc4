"""glmnet's pathwise coordinate descent (Friedman, Hastie and Tibshirani, 2010), as the package `glmstar`."""

from typing import Any

import numpy as np
from glmnet import FishNet, GaussNet, LogNet, MultiClassNet
from glmnet.paths.fastnet import FastNetControl

from solvers.driver.method import Run
from solvers.linalg.data import Array
from solvers.peers.objectives import by_columns, l1_ratio, loss_of, solves, with_elastic_nets
from solvers.peers.reruns import Attempt, Call, Effort, Fit, at_one_lam, rerun

ESTIMATORS = {"least_squares": GaussNet, "logistic": LogNet, "softmax": MultiClassNet, "poisson": FishNet}
PAIRS = with_elastic_nets(*ESTIMATORS)


@rerun(solves(*PAIRS, intercept=PAIRS))
def glmnet(problem: Any, run: Run) -> Call:
    """Each point's time is that of storing the matrix by columns, and of one `fit` at this λ alone."""
    return at_one_lam(path(problem, run, np.array([problem.lam])))


def path(problem: Any, run: Run, lams: Array) -> Call:
    """One `fit` for all these λ, which descend. The attempt has a row of w and an entry of b for each."""
    y, l1, l2 = problem.data.y.copy(), l1_ratio(problem), 1 - l1_ratio(problem)
    if loss_of(problem) == "least_squares":  # It gives y unit scale, which divides the L2 term by that scale.
        l2 *= y.std() if problem.intercept else np.sqrt(np.mean(y**2))
    settings = {"alpha": l1 / (l1 + l2), "lambda_values": lams * (l1 + l2), "standardize": False}

    def prepare() -> Fit:
        X = by_columns(problem.data.X)

        def fit(effort: Effort) -> Attempt:
            control = FastNetControl(thresh=effort.tolerance, fdev=0, devmax=1)
            estimator = ESTIMATORS[loss_of(problem)](
                fit_intercept=problem.intercept, control=control, **settings
            )
            estimator.fit(X, y)
            w, b = estimator.coefs_.reshape(-1, problem.size), estimator.intercepts_
            if np.isfinite(estimator.lambda_values_).sum() < len(lams):  # It met its limit on passes.
                return Attempt(np.zeros((len(lams), problem.size)), True, np.zeros(len(lams)))
            return Attempt(w, False, b)

        return fit

    return Call(prepare, Effort(None, 0.1))
