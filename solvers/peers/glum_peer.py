"""glum's iteratively reweighted least squares, with coordinate descent where there is an L1 term."""

from typing import Any

from glum import GeneralizedLinearRegressor

from solvers.driver.method import Run
from solvers.peers.objectives import by_columns, l1_ratio, loss_of, solves, too_wide, with_elastic_nets
from solvers.peers.reruns import Attempt, Call, Effort, Fit, rerun

FAMILIES = {"least_squares": "normal", "logistic": "binomial", "poisson": "poisson"}
PAIRS = with_elastic_nets(*FAMILIES)


def _check(problem: Any, settings: Any) -> str | None:
    return solves(*PAIRS, intercept=PAIRS)(problem, settings) or too_wide(problem)


@rerun(_check)
def glum(problem: Any, run: Run) -> Call:
    """Each point's time is that of storing the matrix by columns, and of one `fit`."""
    family = FAMILIES[loss_of(problem)]
    settings = {"alpha": problem.lam, "l1_ratio": l1_ratio(problem), "fit_intercept": problem.intercept}
    settings |= {"family": family, "random_state": run.seed % 2**32}

    def prepare() -> Fit:
        X, y = by_columns(problem.data.X), problem.data.y.copy()
        y = (y + 1) / 2 if family == "binomial" else y

        def fit(effort: Effort) -> Attempt:
            estimator = GeneralizedLinearRegressor(gradient_tol=effort.tolerance, **settings).fit(X, y)
            return Attempt(estimator.coef_, estimator.n_iter_ >= estimator.max_iter, estimator.intercept_)

        return fit

    return Call(prepare, Effort(None, 0.1))
