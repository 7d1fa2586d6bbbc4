"""celer's working sets with dual extrapolation (Massias, Gramfort and Salmon, 2018)."""

from collections.abc import Iterator

from celer import celer_path

from solvers.method import Run, Step, needs
from solvers.peers.objectives import by_columns, loss_of, solves
from solvers.peers.reruns import Attempt, Effort, Fit, reruns
from solvers.problems.base import Problem


@needs(check=solves("least_squares with l1", "logistic with l1"))
def celer(problem: Problem, run: Run) -> Iterator[Step]:
    """The call that its estimators make, with their settings. Its logistic loss is a sum, not a mean."""
    logistic = loss_of(problem) == "logistic"
    kind, alpha = ("logreg", problem.lam * problem.n) if logistic else ("lasso", problem.lam)

    def prepare() -> Fit:
        X, y = by_columns(problem.data.X), problem.y.copy()

        def fit(effort: Effort) -> Attempt:
            limits = {"max_iter": effort.limit, "tol": effort.tolerance}
            _, w, _, iterations = celer_path(
                X, y, kind, alphas=[alpha], prune=True, use_PN=True, return_n_iter=True, **limits
            )
            return Attempt(w.ravel(), iterations[0] >= effort.limit)

        return fit

    yield from reruns(problem, run, prepare, Effort())
