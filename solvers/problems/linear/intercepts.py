"""The best intercepts of a smooth multiclass loss, by Newton's method on the cached scores."""

import math
from functools import partial

import numpy as np

from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.newton_search import newton_search
from solvers.linalg.rounding import error
from solvers.linalg.shards.array import summed
from solvers.losses.base import RowLoss
from solvers.problems.linear.positions import Fit

MAX_NEWTON_STEPS = 100
MAX_LOG_ODDS = 100.0
STAGE_FACTOR = 4.0
# A gradient below this differs from 0 only by rounding.
GRADIENT_TOLERANCE = 1e-8


def best_intercepts(loss: RowLoss, scores: Array, y: Array, weights: Array, guess: Array | float) -> Fit:
    """Return the fit at the best intercepts. They sum to 0, as a common shift changes no probability."""
    b, found = _newton(loss, scores, y, weights, guess)
    if not found and np.isfinite(scores).all():
        # Huge scores make the loss almost piecewise linear, and the steps zigzag. So the scores are scaled
        # down and back up in stages, as in the ε-scaling of Sinkhorn's method.
        b = np.zeros_like(b)
        for stage in range(math.ceil(math.log(float(np.ptp(scores)) + 1, STAGE_FACTOR)), -1, -1):
            b = _newton(loss, scores / STAGE_FACTOR**stage, y, weights, STAGE_FACTOR * b)[0]
    b -= b.mean()
    values, a = loss.evaluate(scores + b, y)
    value, feasible = float(weights @ values), loss.balanced(a, y, weights)
    floor = float(weights @ ((feasible * (scores + b)).sum(axis=1) - loss.conjugate(feasible, y)))
    rounding = error(value + float(weights @ np.abs(feasible) @ np.abs(b)))
    return Fit(value, feasible * weights[:, None], b, max(value - floor, 0.0) + rounding)


def _newton(
    loss: RowLoss, scores: Array, y: Array, weights: Array, guess: Array | float
) -> tuple[Array, bool]:
    """Return the intercepts that Newton's method reaches, and whether they are near the best."""
    b, last = np.zeros(scores.shape[1]) + guess, np.inf
    # No two of the best intercepts are further apart, unless a class is too rare for its own to matter.
    max_difference = float(np.ptp(scores)) + MAX_LOG_ODDS
    noise = max(1e-13, error(1.0, scores.shape[0]))
    for _ in range(MAX_NEWTON_STEPS):
        a, second, outer = loss.smoothed(scores, y, b)
        assert outer is not None
        gradient = weights @ a
        gradient_norm = float(np.abs(gradient).max())
        if gradient_norm <= 1e-15 * float((weights @ np.abs(a)).max()) or noise > gradient_norm >= last:
            return b, True
        # The damping bounds the step where the probabilities are saturated, and vanishes at the solution.
        hessian = np.diag(weights @ second + 0.1 * gradient_norm) - outer.T @ (outer * weights[:, None])
        p = cholesky(hessian + hessian.diagonal().mean() / len(b))(-gradient)
        along = partial(summed, _along, loss, scores + b, y, weights, p)
        if (length := float(np.abs(p).max())) > 0.1:
            p *= newton_search(along, float(gradient @ p), 0.3, (max_difference + float(np.ptp(b))) / length)
        b += p
        last = gradient_norm
    return b, last < GRADIENT_TOLERANCE


def _along(loss: RowLoss, scores: Array, y: Array, weights: Array, p: Array, t: float) -> tuple[float, float]:
    at = loss.smoothed(scores, y, t * p)
    return float(weights @ (at.first @ p)), float(weights @ at.along(np.broadcast_to(p, scores.shape)))
