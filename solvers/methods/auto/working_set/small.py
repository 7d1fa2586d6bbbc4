"""Newton's method in one compiled call, for data so small that Python would take most of each step.

Every weight is in the working set, and every row in the Hessian.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.linalg.narrow_gram import NARROW, narrow_gram
from solvers.linalg.rows import DenseRows, Rows
from solvers.losses.row_function import RowFunction
from solvers.methods.auto.working_set.certificate import BOUND, OBJECTIVE, Constants, certify
from solvers.methods.auto.working_set.hessian import decouple, scatter
from solvers.methods.auto.working_set.objective import Objective
from solvers.methods.auto.working_set.passes import BLOCK_SCORES, OFFSET_SIZE, evaluate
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
    #: `Objective.scale`, and the columns and constants that `certify` takes.
    scale: float
    sizes: Array
    parts: Array
    constants: Constants
    tol: float
    most_steps: int


def is_small(problem: Composite, run: Run) -> bool:
    """Least squares is left to the moments, which need as few calls and less compiling."""
    X, is_path = problem.X, len(run.next_lams) > 2
    if (
        problem.task == "multiclass"
        or problem.row_loss.quadratic
        or isinstance(problem.regularizer, Factored)
    ):
        return False
    entries = X.n * X.d if _is_expanded(problem) else 2 * X.nnz
    return X.d < NARROW and entries <= (MOST_PATH_ENTRIES if is_path else MOST_ENTRIES)


def _is_expanded(problem: Composite) -> bool:
    """Whether the Hessian comes sooner from dense rows."""
    return problem.X.nnz > 0.2 * problem.X.n * problem.X.d


def small_newton(problem: Composite, run: Run) -> Iterator[Step]:
    """For a problem that Newton's method takes. It reports its last step alone."""
    problem.X.keep_dense(always=_is_expanded(problem))
    with np.errstate(all="ignore"):
        objective = Objective(problem, run.tol, path_length=1)
    risk, penalty, x = objective.whole, problem.scaled_regularizer(), objective.whole.origin.x
    if run.w0.any():
        x = np.append(run.w0, problem.fit(problem.scores_at(run.w0)).b or 0.0).reshape(-1, 1)
    shares = np.array([problem.lam, *run.next_lams[:MOST_LAMS]]) / problem.lam
    l1, l2, out = penalty.weight * shares, penalty.strength * shares, np.empty((len(shares), len(x) + 3))
    data = risk.rows, risk.y, risk.weights, risk.loss, objective.scale
    limits = run.tol, min(MOST_STEPS, run.max_iterations or MOST_STEPS)
    task = Task(*data, *risk.columns[1:], objective.constants, *limits)
    dense = risk.rows.values if isinstance(risk.rows, DenseRows) else None
    slots = np.arange(len(x), dtype=np.int32) if dense is None else None
    accuracies = 0.1 * run.tol * l1 if penalty.weight else None
    done, passes = _follow(task, dense, slots, x, l1, l2, accuracies, out)
    problem.X.passes += passes
    w, (b, objectives, bounds, steps) = out[:done, :-4], out[:done, -4:].T.tolist()
    b = b if problem.intercept else [None] * done
    if objectives[0] < math.inf:
        run.solved.append(Solved(w[1:], b[1:], objectives[1:], bounds[1:]))
        yield Step(max(int(steps[0]), 1), Iterate(w[0], b[0]), bounds[0], objectives[0], exact=True)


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
    size, n, given, sizes, parts = len(x), len(task.y), task.constants, task.sizes, task.parts
    curvatures, weighted, every_row = np.empty(n, np.float32), np.empty(n), np.empty(n, np.int64)
    damping, passes, is_stale = FIRST_DAMPING, 1, True
    gradient, means = _at(task, x, damping, curvatures)
    H, centre, gradients = np.empty((size, size)), np.empty(size), np.empty((len(l1), size))
    none = centre[:0]
    for k in range(len(l1)):
        own_l1, own_l2 = l1[k : k + 1], l2[k : k + 1]
        found = certify(x, gradient, means, own_l1, own_l2, sizes, parts, none, none, given)
        objective, bound, steps = found[OBJECTIVE, 0], found[BOUND, 0], 0
        gap = objective - bound
        while objective - bound > task.tol * bound and steps < task.most_steps:
            if is_stale:
                for i in range(n):
                    every_row[i], weighted[i] = i, task.weights[i] * curvatures[i]
                if dense is not None:
                    H = narrow_gram(dense, every_row, weighted)
                if slots is not None:
                    H = np.zeros((size, size))
                    scatter(task.rows, every_row, weighted, slots, H)
                passes += 1
                for v in range(size):
                    H[size - 1, v], centre[v] = H[size - 1, v] * given.intercept, 0.0
                if accuracies is not None:
                    owners = np.empty(size, np.int64)
                    for v in range(size):
                        owners[v] = size - 1 if v < size - 1 else -1
                    decouple(H, owners, centre)
            a, b, c = (
                extrapolation(l2 if accuracies is None else l1, k)
                if k >= 3 and not steps
                else (0.0, 0.0, 0.0)
            )
            target, slope = np.empty((size, 1)), np.empty(size)
            for v in range(size):
                target[v, 0], slope[v] = x[v, 0], gradient[v, 0]
                if a:
                    target[v, 0] = a * out[k - 1, v] + b * out[k - 2, v] + c * out[k - 3, v]
                    slope[v] = a * gradients[k - 1, v] + b * gradients[k - 2, v] + c * gradients[k - 3, v]
            slope[size - 1] *= given.intercept
            if accuracies is None:
                _ridge_step(H, l2[k], slope, target)
            else:
                _lasso_step(H, centre, l1[k], l2[k], accuracies[k : k + 1], slope, target)
            allowed = objective + given.rounding * (objective + means[OFFSET_SIZE, 0])
            steps, is_stale = steps + 1, True
            for shortened in range(1 if a else 12):  # An extrapolated step need not go downhill.
                new_gradient, new_means = _at(task, target, damping, curvatures)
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
def _at(task: Task, x: Array, damping: float, curvatures: Array) -> tuple[Array, Array]:
    """The gradient and the means."""
    gradient, block, floor = np.zeros((len(x), 1)), _whole(BLOCK_SCORES), damping / task.scale
    rows, y, weights, loss, one = task.rows, task.y, task.weights, task.loss, _whole(1)
    flat, out, none = x.reshape(-1), gradient.reshape(-1), np.empty(0)
    return gradient, evaluate(
        rows, y, weights, loss, one, block, one > 0, floor, flat, out, none, curvatures, _whole(0), len(y)
    )


@inlined
def _ridge_step(H: Array, l2: float, slope: Array, x: Array) -> None:
    ridges = np.zeros(len(x))
    for v in range(len(x) - 1):
        ridges[v], slope[v] = l2, slope[v] + l2 * x[v, 0]
    step = substitute(factorise(H, ridges), slope)
    for v in range(len(x)):
        x[v, 0] -= step[v]


@inlined
def _lasso_step(
    H: Array, centre: Array, l1: float, l2: float, accuracy: Array, slope: Array, x: Array
) -> None:
    """The subproblem's last variable is the step of the intercept at the centre."""
    last, terms = len(x) - 1, np.zeros((4, 1, len(x)))
    for v in range(last):
        terms[0, 0, v], terms[1, 0, v] = x[v, 0], slope[v] - centre[v] * slope[last]
        terms[2, 0, v], terms[3, 0, v] = l1, l2
    terms[1, 0, last] = slope[last]
    minimise_from(_whole(0), _whole(0), last < 0, H, terms, accuracy)
    x[last, 0] += terms[0, 0, last]
    for v in range(last):
        x[last, 0] -= centre[v] * (terms[0, 0, v] - x[v, 0])
        x[v, 0] = terms[0, 0, v]
