"""skglm's proximal Newton method with working sets (Bertrand et al., 2022)."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_matrix
from skglm import SparseLogisticRegression

from solvers.method import Run, Step, needs
from solvers.peers.reruns import Attempt, solves, tightening
from solvers.problems.l1_logistic import L1Logistic


@needs(check=solves(L1Logistic))
def skglm(problem: L1Logistic, run: Run) -> Iterator[Step]:
    """Each point's time is that of storing the matrix by columns once, and of one `fit`."""
    X = problem.data.X
    columns = np.array(X, order="F") if isinstance(X, np.ndarray) else csc_matrix(X)
    labels = problem.y.copy()
    yield Step(0, np.zeros(problem.size))

    def fit(tolerance: float) -> Attempt:
        estimator = SparseLogisticRegression(problem.lam, tol=tolerance, max_iter=1000, fit_intercept=False)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            estimator.fit(columns, labels)
        return Attempt(estimator.coef_.ravel(), estimator.n_iter_ >= estimator.max_iter)

    # Its tolerance bounds the distance of the gradient from the subdifferential.
    yield from tightening(fit, 1.0, run)
