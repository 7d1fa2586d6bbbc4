"""The Hessian of a smooth risk, as products with vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from solvers.linalg.data import Array


def hessian_product(problem: Any, w: Array) -> Callable[[Array], Array]:
    """Return v ↦ ∇²R(w)·v for a `Composite`.

    With an intercept, R is the minimum over b. Its Hessian is then a Schur complement: b follows the scores
    at the rate that keeps its own derivative 0.
    """
    scores, weights = problem.scores_at(w), problem.row_weights
    derivatives = problem.row_loss.smoothed(scores, problem.y, problem.fit(scores).b)
    if problem.intercept:
        of_intercepts = np.diag(problem.totals(derivatives.second))
        if derivatives.outer is not None:
            of_intercepts -= derivatives.outer.T @ (derivatives.outer * weights[:, None])
        # It is singular for softmax, where a common shift of the intercepts changes nothing.
        inverse = np.linalg.pinv(of_intercepts, 1e-12, hermitian=True)

    def times(v: Array) -> Array:
        rates = problem.scores_at(np.asarray(v, dtype=np.float64).reshape(problem.size))
        if problem.intercept:
            rates = rates - inverse @ problem.totals(derivatives.times(rates))
        return np.asarray(problem.gradient_from(problem.weighted(derivatives.times(rates))))

    return times
