"""Newton's method for a smooth loss under a ridge, with few features and rows in shards.

A step is one round and one pass: each shard sends its part of the risk, of the gradient and of the Hessian.
The Hessian comes from a sample of evenly spaced rows, until a step shows that it misses something.
"""

import math
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from solvers.driver.method import Iterate, Run, Step
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import DenseRows
from solvers.linalg.shards.array import Sharded, summed
from solvers.losses.base import RowLoss
from solvers.methods.auto.duals import first_intercept
from solvers.methods.auto.lagrangian.sharded import MOST_GATHERED, curved
from solvers.methods.auto.lagrangian.systems import Curvature, NewtonSystem

MOST_WEIGHTS = 1000
SAMPLED_ROWS = 500  # For each weight. The Hessian then errs by about a tenth in its worst direction.
#: A cold start first fits the sample alone, if that is at most one row in so many, for up to so many steps.
LEAST_STRIDE, MOST_SAMPLE_STEPS = 8, 8
BLOCK_ENTRIES = 2**18  # So many are still in the cache when the gradient reads them again.
SUFFICIENT_DECREASE, SHORTEST_STEP = 0.1, 0.01


def takes_shards(problem: Any) -> bool:
    is_small = (
        problem.size <= MOST_WEIGHTS and len(problem.X.shards.numbers) * problem.size**2 <= MOST_GATHERED
    )
    return bool(is_small and problem.smooth and problem.scaled_regularizer().quadratic)


class _Point(NamedTuple):
    #: The weights, and then any intercepts.
    x: Array
    objective: float
    #: The loss's derivatives, which stay in the shards, and the gradients of the risk and of J.
    a: Sharded
    risk_gradient: Array
    gradient: Array
    #: The slope of J along the Newton step from here.
    slope: float


def shard_newton(problem: Any, run: Run) -> Iterator[Step]:
    """It ends where steps no longer help, and `auto` then goes on with its fallback."""
    yield Step(0, run.w0)
    size, K, ridge = problem.size, problem.scores_per_row(), problem.scaled_regularizer().strength
    x = np.append(run.w0, first_intercept(problem, problem.scores_at(run.w0))[: K * problem.intercept])
    stride = max(problem.n // (SAMPLED_ROWS * len(x)), 1)
    if stride >= LEAST_STRIDE and not run.w0.any():
        for point in islice(_points(problem, x, stride, reads_all=False), MOST_SAMPLE_STEPS):
            x = point.x
            if -point.slope <= point.objective / SAMPLED_ROWS:  # That is as near as the sample's optimum is.
                break
    for iteration, point in enumerate(_points(problem, x, stride, reads_all=True), 1):
        (w, b), objective, bound = np.split(point.x, [size]), point.objective, -math.inf
        if (gap := float(point.gradient @ point.gradient) / (2 * ridge)) <= 2 * run.tol * objective:
            bound = problem.bound_from(point.a, objective, point.risk_gradient[:size] if K == 1 else None)
        iterate = Iterate(w, None if not problem.intercept else b if K > 1 else float(b[0]))
        yield Step(iteration, iterate, bound, objective, {"gap": gap}, exact=True)


def _points(problem: Any, origin: Array, stride: int, reads_all: bool) -> Iterator[_Point]:
    """Newton's iterates for the risk of all rows, or of the sample alone."""
    X, K, size, ridges = problem.X, problem.scores_per_row(), problem.size, np.zeros(len(origin))
    ridges[:size] = problem.scaled_regularizer().strength
    given = problem.shard_loss, X, problem.y, problem.row_weights, K, problem.intercept, reads_all
    p, t, least, slope = np.zeros(len(origin)), 1.0, math.inf, 0.0
    while True:
        x, X.passes = origin + t * p, X.passes + (1 if reads_all else 1 / stride)
        found = Sharded(X.shards, None, _one_pass, *given, x, stride)
        risk, risk_gradient, hessian = summed(itemgetter(1, 2, 3), found)
        objective, g = risk + problem.regularization(x[:size]), risk_gradient + ridges * x
        if objective < least + SUFFICIENT_DECREASE * t * slope:
            # No row need be curved, and softmax does not see a common shift, so the intercepts are damped.
            damping = np.where(ridges, ridges, 1e-3 * np.abs(g[size:]).max(initial=0.0) + 1e-12)
            origin, p, t, least = x, cholesky(hessian, damping)(-g), 1.0, objective
            a = Sharded(X.shards, np.zeros((0, K) if K > 1 else 0), itemgetter(0), found)
            yield _Point(x, objective, a, risk_gradient, g, slope := float(g @ p))
        elif reads_all and stride > 1:
            stride, t, least = 1, 0.0, math.inf
        elif (t := t / 4) < SHORTEST_STEP:
            return


def _one_pass(
    loss: RowLoss,
    X: Matrix,
    y: Array,
    c: Array,
    K: int,
    intercept: bool,
    reads_all: bool,
    x: Array,
    stride: int,
) -> tuple[Array | None, float, Array, Array]:
    system, rows = NewtonSystem(X, K, intercept, False), np.arange(0, X.n, stride)

    scores, shares = system.scores(x, rows), c[rows] * (c.sum() / c[rows].sum())
    used, second, outer = curved(shares, *loss.smoothed(scores, y[rows])[1:])
    hessian = system.hessian(Curvature(rows[used], 1.0, second, outer))
    if not reads_all:
        values, a = loss.evaluate(scores, y[rows])
        return None, float(shares @ values), system.combine((a.T * shares).T, rows), hessian
    a, risk, step = np.empty((X.n, *scores.shape[1:])), 0.0, int(BLOCK_ENTRIES / (X.row_length + K)) + 1
    W, b = x[: system.split].reshape(system.shape), x[system.split :] if intercept else 0.0
    gradient = np.zeros_like(W)
    for start in range(0, X.n, step):
        at = slice(start, min(start + step, X.n))
        # On a dense block that is in the cache, BLAS is faster than our products by rows.
        dense = X.rows.values[at] if isinstance(X.rows, DenseRows) else None
        rows = np.arange(at.start, at.stop)
        values, a[at] = loss.evaluate((X.dot(W, rows) if dense is None else dense @ W) + b, y[at])
        slopes = (a[at].T * c[at]).T
        risk += float(c[at] @ values)
        gradient += X.combine(slopes, rows) if dense is None else dense.T @ slopes
    return a, risk, np.append(gradient, c @ a if intercept else []), hessian
