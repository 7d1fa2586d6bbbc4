"""Pegasos (Shalev-Shwartz, Singer and Srebro, 2007), the baseline of bmrm-2007 and pragam-2009."""

import math
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, Literal

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.methods.checks import check_curvature
from solvers.methods.stochastic import pegasos_loops as loops
from solvers.problems.abilities import HasBoxDual, HasQuadraticRegularizer, HasRisk
from solvers.problems.linear.composite import Composite

# Between two yields, the method takes this fraction of the steps so far, and reads at most this many rows.
YIELD_FRACTION, YIELD_ROWS = 0.02, 2**16


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    batch = settings["batch"]
    if batch != "all" and (isinstance(batch, bool) or not isinstance(batch, int | np.integer) or batch < 1):
        return f"batch must be a whole number from 1 up, or 'all', not {batch!r}"
    if batch == "all":  # Its long first steps would take an exponential loss out of range.
        return check_curvature(problem, {}) if isinstance(problem, Composite) and problem.smooth else None
    if problem.why_not(HasBoxDual):
        return "it samples rows of the unweighted binary hinge only; batch=all (pegasos_n) takes any risk"
    if problem.intercept:
        return "a sample of rows cannot find the unregularized intercept; batch=all (pegasos_n) can"
    return None


@needs(HasRisk, HasQuadraticRegularizer, check=_check)
def pegasos(
    problem: Any, run: Run, *, batch: int | Literal["all"] = 1, project: bool = True
) -> Iterator[Step]:
    """Step 1/(λt) down a subgradient on `batch` random rows, then project on a ball that holds the optimum.

    The iterate is the last, not an average. The first step scales w by 1 − 1/t = 0, so a warm start only
    chooses that step's subgradient. There is no lower bound, so only the budget ends a run.
    """
    if batch == "all" or batch >= problem.n:
        yield from _full_batch(problem, run, project)
    else:
        yield from _sampled(problem, run, int(batch), project)


def _full_batch(problem: HasRisk, run: Run, project: bool) -> Iterator[Step]:
    lam, w, radius = problem.lam, run.w0, math.inf
    for t in count():
        risk, slope = problem.risk(w)
        yield Step(t, w, objective=lam * problem.regularizer.value(w) + risk)
        if t == 0 and project:
            # Strong convexity gives λ‖w*‖² ≤ R(0) − min R, which for the hinge is the usual radius 1/√λ.
            at_zero = problem.risk(np.zeros(len(w)))[0] if w.any() else risk
            radius = math.sqrt(max(at_zero - problem.risk_floor, 0.0) / lam)
        w = t / (t + 1) * w - slope / (lam * (t + 1))
        if (norm := math.sqrt(w @ w)) > radius:
            w *= radius / norm


def _sampled(problem: HasBoxDual, run: Run, batch: int, project: bool) -> Iterator[Step]:
    """w is kept as scale·v, with ‖v‖² beside it, so that a step costs only its rows' non-zeros."""
    X, order = problem.X, np.arange(problem.n)
    v, state = run.w0.copy(), np.array([1.0, run.w0 @ run.w0])
    limit = 1 / problem.lam if project else math.inf
    t = 0
    while True:
        yield Step(t, lambda: state[0] * v)
        steps = min(int(YIELD_FRACTION * t), YIELD_ROWS // batch, (run.max_iterations or 2**62) - t)
        steps = max(steps, 1)
        chosen = loops.draw(order, run.rng.random(steps * batch), batch)
        visited = loops.descend(X.rows, problem.y, chosen, batch, t, problem.lam, limit, v, state)
        X.passes += visited / X.n
        t += steps
