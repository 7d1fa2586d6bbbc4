"""Newton's method for a smooth loss under a ridge, with few features and rows in shards.

A step is one round and one pass: each shard sends its part of the risk, of the gradient and of the Hessian.
The Hessian comes from evenly spaced rows, until a step shows that they miss something.
"""

import math
from collections.abc import Iterator
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from solvers.driver.method import Iterate, Run, Step
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.shards.array import Sharded, summed
from solvers.losses.base import RowLoss
from solvers.methods.auto.duals import first_intercept
from solvers.methods.auto.lagrangian.sharded import MOST_GATHERED, curved
from solvers.methods.auto.lagrangian.systems import Curvature, NewtonSystem

MOST_WEIGHTS = 1000
SAMPLED_ROWS = 500  # For each weight. The Hessian then errs by about a tenth in its worst direction.
BLOCK_ENTRIES = 2**18  # So many are still in the cache when the gradient reads them again.
SUFFICIENT_DECREASE, SHORTEST_STEP = 0.1, 0.05


def takes_shards(problem: Any) -> bool:
    is_small = (
        problem.size <= MOST_WEIGHTS and len(problem.X.shards.numbers) * problem.size**2 <= MOST_GATHERED
    )
    return bool(is_small and problem.smooth and problem.scaled_regularizer().quadratic)


def shard_newton(problem: Any, run: Run) -> Iterator[Step]:
    """It ends where steps no longer help, and `auto` then goes on with its fallback."""
    yield Step(0, run.w0)
    size, K, ridge = problem.size, problem.scores_per_row(), problem.scaled_regularizer().strength
    b = first_intercept(problem, problem.scores_at(run.w0))[: K * problem.intercept]
    x, ridges = np.append(run.w0, b), np.append(np.full(size, ridge), np.zeros(len(b)))
    stride = max(problem.n // (SAMPLED_ROWS * len(x)), 1)
    origin, p, t, least, slope = x, np.zeros(len(x)), 1.0, math.inf, 0.0
    for iteration in count(1):
        x = origin + t * p
        a, risk, gradient, hessian = _evaluated(problem, x, stride)
        w, objective = x[:size], risk + problem.regularization(x[:size])
        if not objective < least + SUFFICIENT_DECREASE * t * slope:
            if stride == 1 and t < SHORTEST_STEP:
                return
            t, stride, least, slope = (t / 4, 1, least, slope) if stride == 1 else (0.0, 1, math.inf, 0.0)
            continue
        g, bound = gradient + ridges * x, -math.inf
        if (gap := float(g @ g) / (2 * ridge)) <= 2 * run.tol * objective:
            bound = problem.bound_from(a, objective, gradient[:size] if K == 1 else None)
        iterate = Iterate(w, None if not problem.intercept else x[size:] if K > 1 else float(x[-1]))
        yield Step(
            iteration,
            iterate,
            bound,
            objective,
            {"gap": gap},
            exact=True,
        )
        # No row need be curved, and softmax does not see a common shift, so the intercepts are damped.
        damping = np.where(ridges, ridges, 1e-3 * np.abs(g[size:]).max(initial=0.0) + 1e-12)
        origin, p, t, least = x, cholesky(hessian, damping)(-g), 1.0, objective
        slope = float(g @ p)


def _evaluated(problem: Any, x: Array, stride: int) -> tuple[Sharded, float, Array, Array]:
    """The loss's derivatives, which stay in the shards, and the risk with its gradient and Hessian."""
    X, K, shards = problem.X, problem.scores_per_row(), problem.X.shards
    X.passes += 1
    rows = X, problem.y, problem.row_weights
    found = Sharded(shards, None, _one_pass, problem.shard_loss, *rows, K, problem.intercept, x, stride)
    a = Sharded(shards, np.zeros((0, K) if K > 1 else 0), itemgetter(0), found)
    risk, gradient, hessian = summed(itemgetter(1, 2, 3), found)
    return a, risk, gradient, hessian


def _one_pass(
    loss: RowLoss, X: Matrix, y: Array, c: Array, K: int, intercept: bool, x: Array, stride: int
) -> tuple[Array, float, Array, Array]:
    system, risk, gradient = NewtonSystem(X, K, intercept, False), 0.0, np.zeros(len(x))
    a, step = np.empty((X.n, K) if K > 1 else X.n), int(BLOCK_ENTRIES / (X.row_length + K)) + 1
    for start in range(0, X.n, step):
        rows, at = np.arange(start, min(start + step, X.n)), slice(start, start + step)
        values, a[at] = loss.evaluate(system.scores(x, rows), y[at])
        risk += float(c[at] @ values)
        gradient += system.combine((a[at].T * c[at]).T, rows)
    rows = np.arange(0, X.n, stride)
    local = loss.smoothed(system.scores(x, rows), y[rows])
    used, second, outer = curved(c[rows] * (c.sum() / c[rows].sum()), local.second, local.outer)
    return a, risk, gradient, system.hessian(Curvature(rows[used], 1.0, second, outer))
