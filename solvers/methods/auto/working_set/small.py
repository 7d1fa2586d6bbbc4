"""Newton's method in one compiled call, for data so small that Python would take most of each step.

With few weights, a dense Hessian has them all. With many, under the L1 norm, the steps sweep sparse columns.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.blocks import padded
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.linalg.narrow_gram import NARROW
from solvers.linalg.rows import DenseRows, SparseRows
from solvers.methods.auto.working_set.certificate import BOUND, OBJECTIVE, certify
from solvers.methods.auto.working_set.hessian import decouple
from solvers.methods.auto.working_set.objective import Objective
from solvers.methods.auto.working_set.passes import OFFSET_SIZE, evaluate
from solvers.methods.auto.working_set.prediction import extrapolation
from solvers.methods.auto.working_set.risk import FALL, FIRST_DAMPING, LEAST_DAMPING, RISE, Risk
from solvers.methods.auto.working_set.small_steps import (
    MOST_SWEEPS,
    Task,
    fill_hessian,
    lasso_step,
    ridge_step,
    sparse_step,
    whole,
)
from solvers.methods.auto.working_set.sparse_model import ACCURACY, relative_lengths
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored
from solvers.runtime.compiled import vector_kernel

#: With more entries, a sampled Hessian saves more than Python costs. A path needs few Hessians for each λ.
MOST_ENTRIES, MOST_PATH_ENTRIES = 400_000, 1_000_000
#: Likewise for sweeps over sparse columns, where a longer path gains more by sharing its passes.
MOST_SWEPT, MOST_PATH_SWEPT = 300_000, 110_000
TALLEST_SWEPT = 4  # With more rows for each feature, a dense Hessian is smaller than the columns.
MOST_STEPS = 40  # A λ that needs more is left to the general method.
MOST_LAMS = 100  # One call takes so many, since it cannot be interrupted.
FAST = 0.02  # The Hessian is kept after a step that leaves this share of the gap.


def is_small(problem: Composite, run: Run) -> bool:
    X, K, is_path = problem.X, problem.scores_per_row(), len(run.next_lams) > 2
    if isinstance(problem.regularizer, Factored):
        return False
    if _is_wide(problem):
        if K > 1 or X.is_dense or not problem.scaled_regularizer().weight:
            return False
        return X.n <= TALLEST_SWEPT * X.d and X.nnz <= (MOST_PATH_SWEPT if is_path else MOST_SWEPT)
    entries = (X.n * X.d if _is_expanded(problem) else 2 * X.nnz) * K * (K + 1) / 2
    return not problem.row_loss.quadratic and entries <= (MOST_PATH_ENTRIES if is_path else MOST_ENTRIES)


def _is_wide(problem: Composite) -> bool:
    return (problem.X.d + 1) * problem.scores_per_row() > NARROW


def _is_expanded(problem: Composite) -> bool:
    """Whether the Hessian comes from dense rows, as it must for several classes."""
    return problem.task == "multiclass" or problem.X.nnz > 0.2 * problem.X.n * problem.X.d


def small_newton(problem: Composite, run: Run) -> Iterator[Step]:
    """For a problem that Newton's method takes. It reports its last step alone."""
    problem.X.keep_dense(always=_is_expanded(problem) and not _is_wide(problem))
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
        relative_lengths(risk) if _is_wide(problem) else l1[:0],
        *_variables(risk.d, risk.outputs),
        objective.scale,
        risk.columns.sizes,
        risk.columns.parts,
        objective.constants,
        run.tol,
        min(MOST_STEPS, run.max_iterations or MOST_STEPS),
    )
    done, passes = _follow(task, x, l1, l2, out, *_step_arguments(problem, risk, l1 * (0.1 * run.tol)))
    problem.X.passes += passes
    (w, b), (objectives, bounds, steps) = risk.models(out[:done, :-3].T), out[:done, -3:].T.tolist()
    if objectives[0] < math.inf:
        run.solved.append(Solved(w[1:], b[1:], objectives[1:], bounds[1:], lasting=True))
        point = Iterate(w[0], b[0])
        yield Step(max(int(steps[0]), 1), point, bounds[0], objectives[0], exact=True, lasting=True)


def _step_arguments(problem: Composite, risk: Risk, accuracies: Array) -> tuple[Any, ...]:
    """What `_follow` takes as `dense`, `slots`, `ridge`, `accuracies` and `columns`."""
    if _is_wide(problem):
        X = csc_array(risk.X.source)
        indptr, indices = (a.astype(np.int32, copy=False).view(np.uint32) for a in (X.indptr, X.indices))
        return None, None, None, None, SparseRows(indptr, indices, X.data)
    dense = risk.rows.values if isinstance(risk.rows, DenseRows) else None
    slots = np.arange(risk.d + 1, dtype=np.int32)[None] if dense is None else None
    has_l1 = problem.scaled_regularizer().weight > 0
    return dense, slots, None if has_l1 else True, accuracies if has_l1 else None, None


@lru_cache(4)
def _variables(d: int, outputs: int) -> tuple[Array, Array]:
    classes, features = np.divmod(np.arange(outputs * (d + 1)), d + 1)
    return features * padded(outputs) + classes, np.where(features < d, classes * (d + 1) + d, -1)


@vector_kernel
def _follow(
    task: Task,
    x: Array,
    l1: Array,
    l2: Array,
    out: Array,
    dense: Array | None,
    slots: Array | None,
    ridge: bool | None,
    accuracies: Array | None,
    columns: SparseRows | None,
) -> tuple[int, float]:
    """Solve for each pair of penalties in turn, from the point x, until one is not certified.

    A row of `out` gets the point, the objective, the bound and the number of steps. Return the number of rows
    that were filled, and of passes. The other arguments say how to take a step, and numba compiles no code
    for one that is None. A dense Hessian is summed from `dense` rows, or from sparse ones with `slots`. It is
    solved under a `ridge` alone, or under the L1 norm to the `accuracies`. Otherwise `columns` are swept.
    """
    size, given, sizes, parts = len(x), task.constants, task.sizes, task.parts
    at, owners, order = task.at, task.owners, len(task.at) if columns is None else 0
    H, centre, gradients = np.empty((order, order)), np.zeros(order), np.empty((3, size))
    damping, passes, is_stale, sweeps, none = FIRST_DAMPING, 1.0, True, 0, centre[:0]
    gradient, means = _at(task, x, damping)
    for k in range(len(l1)):
        own_l1, own_l2 = l1[k : k + 1], l2[k : k + 1]
        found = certify(x, gradient, means, own_l1, own_l2, sizes, parts, none, none, given)
        objective, bound, steps = found[OBJECTIVE, 0], found[BOUND, 0], 0
        gap = objective - bound
        while objective - bound > task.tol * bound and steps < task.most_steps and sweeps < MOST_SWEEPS:
            if is_stale and (dense is not None or slots is not None):
                fill_hessian(task, dense, slots, H)
                passes += 1
                if accuracies is not None:
                    centre[:] = 0.0
                    decouple(H, owners, centre)
            a, b, c = extrapolation(l1 if l1[k] else l2, k) if k >= 3 and not steps else (0.0, 0.0, 0.0)
            target, slope = np.zeros((size, 1)), np.empty(len(at))
            for v in range(len(at)):
                u = at[v]
                target[u, 0], slope[v] = x[u, 0], gradient[u, 0]
                if a:
                    target[u, 0] = a * out[k - 1, u] + b * out[k - 2, u] + c * out[k - 3, u]
                    slope[v] = a * gradients[0, u] + b * gradients[1, u] + c * gradients[2, u]
                slope[v] *= owners[v] >= 0 or given.intercept
            if ridge is not None:
                ridge_step(H, at, owners, l2[k], slope, target)
            if accuracies is not None:
                lasso_step(H, at, owners, centre, l1[k], l2[k], accuracies[k : k + 1], slope, target)
            if columns is not None:
                sweeps, read = sparse_step(task, columns, l1[k], l2[k], 0.0 if a else ACCURACY, slope, target)
                passes += (sweeps + 1) * read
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
            out[k, v], gradients[2, v], gradients[1, v] = x[v, 0], gradients[1, v], gradients[0, v]
            gradients[0, v] = gradient[v, 0]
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
        whole(0),
        len(task.y),
    )
    return gradient, means
