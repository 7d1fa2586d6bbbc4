"""`auto` for the L1-regularized SVM: AGM finds the rows and features that matter, and HiGHS finishes."""

import math
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import sparse

from solvers.data import Array
from solvers.method import Run, Step, needs
from solvers.methods.accelerated.agm import agm_inf
from solvers.problems.l1_hinge import L1Hinge

WARM_UP = 400  # Steps of AGM before the first linear program.
UNFINISHED = "HiGHS ran out of time or failed on a linear program"


def _check(problem: object, _settings: object) -> str | None:
    return None if isinstance(problem, L1Hinge) else "it solves only the L1-regularized hinge"


@needs(check=_check)
def highs(problem: L1Hinge, run: Run) -> Iterator[Step]:
    """The peer: the whole linear program in one call, which reports nothing until it is done."""
    yield Step(0, run.w0)
    rows, columns = np.ones(problem.n, dtype=bool), np.ones(problem.size, dtype=bool)
    deadline = time.perf_counter() + (run.max_seconds or math.inf)
    if solved := _restricted(problem, rows, ~rows, columns, deadline):
        w, _, alpha = solved
        yield Step(0, run.w0)  # Until now it had nothing better, and its curve must show that.
        yield Step(1, w, float(problem.penalty().least(problem.X.combine(alpha * problem.y), alpha.sum())))
    else:
        run.notes.append(UNFINISHED)
        yield Step(1, run.w0)


@needs(check=_check)
def auto_l1_hinge(problem: L1Hinge, run: Run) -> Iterator[Step]:
    """Solve the dual (agm-2010, Eq. 42) on working sets that grow until nothing outside them is violated.

    Rows far from the margin are merged or dropped, as by Portnoy and Koenker (1997). Scaled to meet the
    constraints of the features that were left out, each solution gives a lower bound.
    """
    deadline = time.perf_counter() + (run.max_seconds or math.inf)
    for step in islice(agm_inf(problem, run), WARM_UP + 1):
        deadline += yield from _off_the_clock(step)
    w = step.point().w
    saddle, penalty = problem.smoothed("euclidean"), problem.penalty()
    slack = 1 - problem.y * (problem.X.dot(w) + problem.best_intercept(w))
    columns = np.abs(w) > 1e-3 * np.abs(w).max()
    rows, inside = np.zeros(problem.n, dtype=bool), slack > 0
    _admit(rows, 1 / (np.abs(slack) + 1e-300), 6 * int(columns.sum()) + 200)
    while solved := _restricted(problem, rows, inside & ~rows, columns, deadline):
        w, b, alpha = solved
        pull, slack = saddle.pull(alpha), 1 - problem.y * (problem.X.dot(w) + b)
        objective = penalty.value(w) + saddle.value(saddle.scores(w), 0.0)
        bound = float(penalty.least(pull, alpha.sum()))
        step = Step(step.iteration + 1, w, bound, objective)
        deadline += yield from _off_the_clock(step)
        new_rows = _admit(rows, np.where(inside, -slack, slack), int(rows.sum()))
        if not _admit(columns, np.abs(pull) - problem.lam, int(columns.sum()) + 20) and not new_rows:
            run.notes.append("the linear program is solved as far as HiGHS's tolerances allow")
            return
    run.notes.append(UNFINISHED)
    yield replace(step, iteration=step.iteration + 1)


def _off_the_clock(step: Step) -> Generator[Step, None, float]:
    """Yield a step, and return the time that the harness then took, which is no part of the budget."""
    paused = time.perf_counter()
    yield step
    return time.perf_counter() - paused


def _admit(chosen: Array, urgency: Array, most: int) -> bool:
    """Mark the most urgent entries that are not yet chosen. Whether there was any."""
    waiting = np.flatnonzero(~chosen & (urgency > 0))
    chosen[waiting[np.argsort(-urgency[waiting])[:most]]] = True
    return len(waiting) > 0


def _restricted(
    problem: L1Hinge, rows: Array, merged: Array, columns: Array, deadline: float
) -> tuple[Array, float, Array] | None:
    """(w, b, α) with w = 0 outside `columns`, one α for all the merged rows, and α = 0 for the others."""
    from scipy.optimize import linprog

    n, y, width = problem.n, problem.y, int(columns.sum())
    block = sparse.csr_array(problem.data.X[rows][:, columns]) * y[rows, None]
    weights = merged / max(merged.sum(), 1)
    signed = sparse.vstack([block, problem.X.combine(weights * y)[None, columns]]).T
    balance = np.append(y[rows], weights @ y)[None] * problem.intercept
    A = sparse.bmat([[signed, -sparse.eye_array(width)], [sparse.csr_array(balance), None]])
    upper = np.r_[np.ones(block.shape[0]), merged.sum(), np.full(width, problem.lam * n)]
    gains = np.arange(len(upper)) <= block.shape[0]
    options = {
        "time_limit": max(deadline - time.perf_counter(), 0) + 0.1,
        "primal_feasibility_tolerance": 1e-9,
    }
    bounds = np.c_[-upper * ~gains, upper]
    result = linprog(-1.0 * gains, A_eq=A, b_eq=np.zeros(width + 1), bounds=bounds, options=options)
    if not result.success:
        return None
    w, beta = np.zeros(problem.size), weights * result.x[block.shape[0]]
    w[columns], beta[rows] = -result.eqlin.marginals[:-1], result.x[: block.shape[0]]
    # HiGHS meets its constraints only to a tolerance, and the projection meets them exactly.
    alpha = problem.smoothed("euclidean").domain.nearest(beta / n).x
    return w, -float(result.eqlin.marginals[-1]) * problem.intercept, alpha
