"""The augmented Lagrangian method for the binary hinge, with semismooth Newton steps.

A stage minimises (λn/2)‖w‖² + Σ max over βᵢ in [0, 1] of βᵢsᵢ − (μ/2)(βᵢ − cᵢ)², where sᵢ = 1 − yᵢ⟨w, xᵢ⟩.
That is the hinge smoothed as in Example 1 of agm-2010, but about a centre c. The maximiser
β = clip(c + s/μ, 0, 1) is dual feasible and becomes the next centre, so μ need not go to 0.
Only the rows with 0 < βᵢ < 1 enter the Hessian.
"""

import math
from collections.abc import Iterator

import numpy as np

from solvers.auto.search import newton_search
from solvers.auto.systems import Design, system_for
from solvers.compiled import vector_kernel
from solvers.data import Array
from solvers.dual.coordinate import balanced
from solvers.method import Step
from solvers.problems.abilities import HasBoxDual


def binary_newton(problem: HasBoxDual, w: Array, tol: float) -> Iterator[Step]:
    design = Design(problem.X, problem.intercept)
    system = system_for(design)
    n, d, y, weight = problem.n, problem.X.d, problem.y, problem.lam * problem.n
    ridge = np.append(np.full(d, weight), np.zeros(design.size - d))
    w = np.append(w, np.zeros(design.size - d))
    rows, slack = np.arange(n), 1 - y * design.dot(w)
    centre, beta, pull, mu = np.zeros(n), np.zeros(n), np.zeros(design.size), 2.0
    decrement, idle, least = math.inf, 0, math.inf
    for iteration in range(1, 2**62):
        level = centre + slack / mu
        latest = np.clip(level, 0.0, 1.0)
        moved = np.flatnonzero(latest != beta)
        pull += design.combine((latest - beta)[moved] * y[moved], moved)
        beta = latest
        loss = np.maximum(slack, 0.0).sum()
        value = weight / 2 * (w[:d] @ w[:d]) + loss
        bound = (beta.sum() - pull @ pull / (2 * weight)) / n
        if problem.intercept:
            bound = problem.dual_value(balanced(beta, y))
        yield Step(iteration, w[:d], bound, value / n)
        least, idle = min(least, value / n - bound), 0 if value / n - bound < least else idle + 1
        if idle > 300:
            return
        unsettled = loss - beta @ slack
        if decrement < 0.1 * unsettled and unsettled > 0.3 * tol * value:
            centre, mu, decrement = beta, max(mu / 2, 1e-7), math.inf
            continue
        gradient = ridge * w - pull
        p = system.solve(rows, ((level > 0) & (level < 1)) * 1.0, mu * weight, -mu * gradient)
        rates, decrement = y * design.dot(p), -float(gradient @ p)
        if decrement > 0:
            curvature = weight * float(p[:d] @ p[:d])
            step = newton_search(
                lambda t: _along(level, rates, mu, -decrement, curvature, t),  # noqa: B023
                -decrement,
                0.01,
            )
            w, slack = w + step * p, slack - step * rates


@vector_kernel
def _along(
    level: Array, rates: Array, mu: float, slope: float, curvature: float, t: float
) -> tuple[float, float]:
    first = second = 0.0
    for i in range(len(level)):
        moved = level[i] - t / mu * rates[i]
        first += rates[i] * (min(max(level[i], 0.0), 1.0) - min(max(moved, 0.0), 1.0))
        second += rates[i] * rates[i] * ((moved > 0.0) & (moved < 1.0))
    return slope + t * curvature + first, curvature + second / mu
