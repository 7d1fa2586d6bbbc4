"""The best intercepts of a smooth multiclass loss, by Newton's method on the cached scores."""

from functools import partial

import numpy as np

from solvers.data import Array
from solvers.linalg.gram import solve_positive
from solvers.linalg.newton_search import newton_search
from solvers.losses.base import RowLoss
from solvers.problems.positions import Fit

STEPS = 100


def best_intercepts(loss: RowLoss, scores: Array, y: Array, shares: Array, guess: Array | float) -> Fit:
    """They sum to 0, since a common constant changes no probability."""
    b, last = np.zeros(scores.shape[1]) + guess, np.inf
    for _ in range(STEPS):
        a, second, outer = loss.smoothed(scores, y, b)
        assert outer is not None
        gradient = shares @ a
        steepness = float(np.abs(gradient).max())
        if steepness <= 1e-15 * float((shares @ np.abs(a)).max()) or 1e-13 > steepness >= last:
            break
        # The damping bounds the step where the probabilities are saturated, and vanishes at the solution.
        hessian = np.diag(shares @ second + 0.1 * steepness) - outer.T @ (outer * shares[:, None])
        p = solve_positive(hessian + hessian.diagonal().mean() / len(b), -gradient)
        along = partial(_along, loss, scores + b, y, shares, p)
        b += p * (newton_search(along, float(gradient @ p), 0.3) if np.abs(p).max() > 0.1 else 1.0)
        last = steepness
    b -= b.mean()
    values, a = loss.evaluate(scores + b, y)
    value, feasible = float(shares @ values), loss.balanced(a, y, shares)
    floor = float(shares @ ((feasible * (scores + b)).sum(axis=1) - loss.conjugate(feasible, y)))
    return Fit(value, feasible * shares[:, None], b, max(value - floor, 0.0))


def _along(loss: RowLoss, scores: Array, y: Array, shares: Array, p: Array, t: float) -> tuple[float, float]:
    at = loss.smoothed(scores, y, t * p)
    return float(shares @ (at.first @ p)), float(shares @ at.along(np.broadcast_to(p, scores.shape)))
