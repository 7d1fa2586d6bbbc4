"""Newton's method in one compiled call, for data so small that Python would take most of each step.

Every weight is in the working set, and every row in the Hessian.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.blocks import padded
from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.linalg.narrow_gram import NARROW, narrow_gram
from solvers.linalg.rows import DenseRows, Rows
from solvers.losses.row_function import RowFunction
from solvers.methods.auto.working_set.certificate import BOUND, OBJECTIVE, Constants, certify
from solvers.methods.auto.working_set.hessian import decouple, scatter
from solvers.methods.auto.working_set.objective import Objective
from solvers.methods.auto.working_set.passes import OFFSET_SIZE, evaluate
from solvers.methods.auto.working_set.prediction import extrapolation
from solvers.methods.auto.working_set.risk import FALL, FIRST_DAMPING, LEAST_DAMPING, RISE
from solvers.methods.auto.working_set.subproblem import minimise_from
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored
from solvers.runtime.compiled import vector_kernel

#: With more entries, a sampled Hessian saves more than Python costs. A path needs few Hessians for each λ.
MOST_ENTRIES, MOST_PATH_ENTRIES = 400_000, 1_000_000
MOST_STEPS = 40  # A λ that needs more is left to the general method.
MOST_LAMS = 100  # One call takes so many, since it cannot be interrupted.
FAST = 0.02  # The Hessian is kept after a step that leaves this share of the gap.
_whole: Any = np.int64  # For a literal argument, numba would compile a second copy of the callee.


class Task(NamedTuple):
    rows: Rows
    y: Array
    weights: Array
    loss: RowFunction
    block_rows: int
    every_row: Array
    #: The shape in which `evaluate` takes a point.
    shape: tuple[int, ...]
    curvatures: Array
    #: As in `Variables`, but with intercepts even where they stay 0.
    at: Array
    owners: Array
    #: `Objective.scale`, and the columns and constants that `certify` takes.
    scale: float
    sizes: Array
    parts: Array
    constants: Constants
    tol: float
    most_steps: int


def is_small(problem: Composite, run: Run) -> bool:
    """Least squares is left to the moments, which need few calls and less compiling."""
    X, K = problem.X, problem.scores_per_row()
    if problem.row_loss.quadratic or isinstance(problem.regularizer, Factored) or (X.d + 1) * K > NARROW:
        return False
    entries = (X.n * X.d if _is_expanded(problem) else 2 * X.nnz) * K * (K + 1) / 2
    return entries <= (MOST_PATH_ENTRIES if len(run.next_lams) > 2 else MOST_ENTRIES)


def _is_expanded(problem: Composite) -> bool:
    """Whether the Hessian comes from dense rows, as it must for several classes."""
    return problem.task == "multiclass" or problem.X.nnz > 0.2 * problem.X.n * problem.X.d


def small_newton(problem: Composite, run: Run) -> Iterator[Step]:
    """For a problem that Newton's method takes. It reports its last step alone."""
    problem.X.keep_dense(always=_is_expanded(problem))
    with np.errstate(all="ignore"):
        objective = Objective(problem, is_path=False)
    risk, penalty, x = objective.whole, problem.scaled_regularizer(), objective.whole.origin.x
    x = risk.start_at(problem, run.w0) if run.w0.any() else x
    shares = np.array([problem.lam, *run.next_lams[:MOST_LAMS]]) / problem.lam
    l1, l2, out = penalty.weight * shares, penalty.strength * shares, np.empty((len(shares), len(x) + 3))
    task = Task(
        risk.rows,
        risk.y,
        risk.weights,
        risk.loss,
        risk.block_rows(risk.width),
        np.arange(risk.n),
        risk.by_feature(x).shape,
        risk.curvatures.ravel(),
        *_variables(risk.d, risk.outputs),
        objective.scale,
        risk.columns.sizes,
        risk.columns.parts,
        objective.constants,
        run.tol,
        min(MOST_STEPS, run.max_iterations or MOST_STEPS),
    )
    dense = risk.rows.values if isinstance(risk.rows, DenseRows) else None
    slots = np.arange(risk.d + 1, dtype=np.int32) if dense is None else None
    accuracies = 0.1 * run.tol * l1 if penalty.weight else None
    done, passes = _follow(task, dense, slots, x, l1, l2, accuracies, out)
    problem.X.passes += passes
    (w, b), (objectives, bounds, steps) = risk.models(out[:done, :-3].T), out[:done, -3:].T.tolist()
    if objectives[0] < math.inf:
        run.solved.append(Solved(w[1:], b[1:], objectives[1:], bounds[1:], lasting=True))
        yield Step(
            max(int(steps[0]), 1), Iterate(w[0], b[0]), bounds[0], objectives[0], exact=True, lasting=True
        )


@cache
def _variables(d: int, outputs: int) -> tuple[Array, Array]:
    classes, features = np.divmod(np.arange(outputs * (d + 1)), d + 1)
    return features * padded(outputs) + classes, np.where(features < d, classes * (d + 1) + d, -1)


@vector_kernel
def _follow(
    task: Task,
    dense: Array | None,
    slots: Array | None,
    x: Array,
    l1: Array,
    l2: Array,
    accuracies: Array | None,
    out: Array,
) -> tuple[int, int]:
    """Solve for each pair of penalties in turn, from the point x, until one is not certified.

    A row of `out` gets the point, the objective, the bound and the number of steps. Return the number of rows
    that were filled, and of passes. `accuracies` are those of the subproblems, or None without the L1 norm.
    Dense rows come as `dense` too, and sparse ones with `slots`. What an argument of None rules out is not
    compiled.
    """
    size, given, sizes, parts = len(x), task.constants, task.sizes, task.parts
    at, owners = task.at, task.owners
    H, centre, gradients = np.empty((len(at), len(at))), np.zeros(len(at)), np.empty((len(l1), size))
    damping, passes, is_stale, none = FIRST_DAMPING, 1, True, centre[:0]
    gradient, means = _at(task, x, damping)
    for k in range(len(l1)):
        own_l1, own_l2 = l1[k : k + 1], l2[k : k + 1]
        found = certify(x, gradient, means, own_l1, own_l2, sizes, parts, none, none, given)
        objective, bound, steps = found[OBJECTIVE, 0], found[BOUND, 0], 0
        gap = objective - bound
        while objective - bound > task.tol * bound and steps < task.most_steps:
            if is_stale:
                _hessian(task, dense, slots, H)
                passes += 1
                if accuracies is not None:
                    centre[:] = 0.0
                    decouple(H, owners, centre)
            a, b, c = (
                extrapolation(l2 if accuracies is None else l1, k)
                if k >= 3 and not steps
                else (0.0, 0.0, 0.0)
            )
            target, slope = np.zeros((size, 1)), np.empty(len(at))
            for v in range(len(at)):
                u = at[v]
                target[u, 0], slope[v] = x[u, 0], gradient[u, 0]
                if a:
                    target[u, 0] = a * out[k - 1, u] + b * out[k - 2, u] + c * out[k - 3, u]
                    slope[v] = a * gradients[k - 1, u] + b * gradients[k - 2, u] + c * gradients[k - 3, u]
                slope[v] *= owners[v] >= 0 or given.intercept
            if accuracies is None:
                _ridge_step(H, at, owners, l2[k], slope, target)
            else:
                _lasso_step(H, at, owners, centre, l1[k], l2[k], accuracies[k : k + 1], slope, target)
            allowed = objective + given.rounding * (objective + means[OFFSET_SIZE, 0])
            steps, is_stale = steps + 1, True
            for shortened in range(1 if a else 12):  # An extrapolated step need not go downhill.
                new_gradient, new_means = _at(task, target, damping)
                found = certify(
                    target, new_gradient, new_means, own_l1, own_l2, sizes, parts, none, none, given
                )
                passes += 1
                if found[OBJECTIVE, 0] <= allowed:
                    x, gradient, means, objective = target, new_gradient, new_means, found[OBJECTIVE, 0]
                    is_stale = objective - found[BOUND, 0] > max(FAST * gap, task.tol * objective)
                    gap, bound = objective - found[BOUND, 0], max(bound, found[BOUND, 0])
                    if not shortened:
                        damping = max(damping * FALL, LEAST_DAMPING)
                    break
                damping = min(damping * RISE, 1.0)
                for v in range(size):
                    target[v, 0] = x[v, 0] + 0.3 * (target[v, 0] - x[v, 0])
        for v in range(size):
            out[k, v], gradients[k, v] = x[v, 0], gradient[v, 0]
        out[k, size], out[k, size + 1], out[k, size + 2] = objective, bound, steps
        if not objective - bound <= task.tol * bound:
            return k + 1, passes
    return len(l1), passes


@inlined
def _at(task: Task, x: Array, damping: float) -> tuple[Array, Array]:
    """The gradient and the means. This also renews the curvatures."""
    gradient, outputs = np.zeros((len(x), 1)), task.constants.outputs
    means = evaluate(
        task.rows,
        task.y,
        task.weights,
        task.loss,
        outputs,
        task.block_rows,
        outputs > 0,
        damping / task.scale,
        x.reshape(task.shape),
        gradient.reshape(task.shape),
        np.empty(0),
        task.curvatures,
        _whole(0),
        len(task.y),
    )
    return gradient, means


@inlined
def _hessian(task: Task, dense: Array | None, slots: Array | None, H: Array) -> None:
    """Fill in the lower triangle, with a Gram matrix for each pair of classes."""
    order, width, weighted = len(task.sizes) + 1, task.constants.width, np.empty(len(task.y))
    for one in range(task.constants.outputs):
        for other in range(one + 1):
            for i in range(len(weighted)):
                if len(task.shape) == 1:
                    weighted[i] = task.weights[i] * task.curvatures[i]
                else:
                    p, q = task.curvatures[i * width + one], np.float64(task.curvatures[i * width + other])
                    weighted[i] = task.weights[i] * p * ((one == other) - q)
            if dense is not None:
                block = narrow_gram(dense, task.every_row, weighted, weighted[:0])
            if slots is not None:
                block = np.zeros((order, order))
                scatter(task.rows, task.every_row, weighted, slots, block)
            for u in range(order):
                for v in range(u + 1):
                    entry = block[u, v] if u < order - 1 or task.constants.intercept else 0.0
                    H[one * order + u, other * order + v] = H[one * order + v, other * order + u] = entry


@inlined
def _ridge_step(H: Array, at: Array, owners: Array, l2: float, slope: Array, x: Array) -> None:
    ridges = np.empty(len(at))
    for v in range(len(at)):
        ridges[v] = l2 if owners[v] >= 0 else 0.0
        slope[v] += ridges[v] * x[at[v], 0]
    step = substitute(factorise(H, ridges), slope)
    for v in range(len(at)):
        x[at[v], 0] -= step[v]


@inlined
def _lasso_step(
    H: Array,
    at: Array,
    owners: Array,
    centre: Array,
    l1: float,
    l2: float,
    accuracy: Array,
    slope: Array,
    x: Array,
) -> None:
    """In the subproblem, an intercept's variable is its step at the centre."""
    terms = np.zeros((4, 1, len(at)))
    for v in range(len(at)):
        terms[1, 0, v] = slope[v]
        if owners[v] >= 0:
            terms[0, 0, v], terms[1, 0, v] = x[at[v], 0], slope[v] - centre[v] * slope[owners[v]]
            terms[2, 0, v], terms[3, 0, v] = l1, l2
    minimise_from(_whole(0), _whole(0), l1 < 0, H, terms, accuracy)
    for v in range(len(at)):
        if owners[v] >= 0:
            x[at[owners[v]], 0] -= centre[v] * (terms[0, 0, v] - x[at[v], 0])
            x[at[v], 0] = terms[0, 0, v]
        else:
            x[at[v], 0] += terms[0, 0, v]
