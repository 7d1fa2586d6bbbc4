"""skglm's proximal Newton method with working sets (Bertrand et al., 2022)."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_matrix
from skglm import SparseLogisticRegression

from solvers.method import Run, Step, needs
from solvers.peers.reruns import rung, solves
from solvers.problems.base import Problem


@needs(check=solves("logistic with l1"))
def skglm(problem: Problem, run: Run) -> Iterator[Step]:
    """Each point's time is that of storing the matrix by columns once, and of one `fit` with a `max_iter`."""
    X = problem.data.X
    columns = np.array(X, order="F") if isinstance(X, np.ndarray) else csc_matrix(X)
    labels = problem.y.copy()
    yield Step(0, np.zeros(problem.size))
    limit = 1
    while True:
        # With its default of 1,000 Newton steps a working set, one that cannot converge runs for minutes.
        settings = {"max_iter": limit, "max_epochs": 10, "tol": 1e-8 * problem.lam, "fit_intercept": False}
        began = time.perf_counter()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            estimator = SparseLogisticRegression(problem.lam, **settings).fit(columns, labels)
        growth = rung(run, time.perf_counter() - began)
        if not np.isfinite(estimator.coef_).all():
            run.notes.append("it diverged")
            return
        yield Step(limit, estimator.coef_.ravel(), rerun=True)
        if estimator.n_iter_ < limit:
            run.notes.append("it met its least tolerance")
            return
        limit = max(limit + 1, int(limit * growth))
