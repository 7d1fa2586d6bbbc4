"""The kernel SVM's dual by Mehrotra's predictor-corrector method, for a kernel matrix on which SMO crawls.

It minimises ½αᵀQα − Σαᵢ over 0 ≤ α ≤ C, where Qᵢⱼ = yᵢyⱼKᵢⱼ. The multipliers of the two bounds are each
row's excess margin and its loss, and that of ⟨y, α⟩ = 0 is the bias. A step factorises an n × n matrix.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from solvers.driver.method import Run, Step
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.interior import step_length
from solvers.methods.kernel.dual import certified, feasible
from solvers.problems.kernel.kernel_hinge import KernelHinge
from solvers.runtime.interrupts import checkpoint

MOST_STEPS = 100  # It needs 10 to 30 unless rounding holds it up.
LEAST_GAP = 1e-14  # The sum of the products αᵢ·multiplierᵢ, over Σαᵢ, below which it is all rounding error.
MOST_ROWS = 4000  # A step then takes about a second, and 400 MB.


def worth_steps(problem: Any) -> int:
    """How many iterations of `decomposition` cost about as much as this method, or 0 if it is unfit."""
    return 512 if isinstance(problem, KernelHinge) and problem.n <= MOST_ROWS else 0


def interior_point(problem: KernelHinge, run: Run) -> Iterator[Step]:
    y, n = problem.y, problem.n
    K = problem.gram.block(np.arange(n))
    # Row 0 is α and its multiplier, and row 1 is C − α and its.
    slack, multipliers, b = np.full((2, n), problem.C / 2), np.ones((2, n)), 0.0
    slack[0] = min(problem.C / 2, 1 / (K.diagonal().mean() or 1.0))
    slack[1] = problem.C - slack[0]
    multipliers[1] = slack[0] / slack[1]
    for iteration in range(MOST_STEPS):
        checkpoint()
        solve = cholesky(K, (multipliers / slack).sum(axis=0) + problem.gram.noise**2)
        residual = 1 - y * (K @ (y * slack[0]) + b)
        moves, changes, _ = _direction(problem, solve, residual, slack, multipliers, np.zeros_like(slack))
        length, gap = step_length((slack, moves), (multipliers, changes)), np.vdot(slack, multipliers)
        mu = (np.vdot(slack + length * moves, multipliers + length * changes) / gap) ** 3 * gap / (2 * n)
        moves, changes, shift = _direction(
            problem, solve, residual, slack, multipliers, mu - length * moves * changes
        )
        length = step_length((slack, moves), (multipliers, changes))
        slack, multipliers, b = slack + length * moves, multipliers + length * changes, b + length * shift
        yield _report(
            problem, K, iteration, y * slack[0], slack[0] * K.diagonal() < 1e-3 * multipliers[0], run.tol
        )
        if not gap > LEAST_GAP * slack[0].sum():
            break
    run.notes.append("rounding errors in the kernel values keep the duality gap from narrowing further")


def _direction(
    problem: KernelHinge,
    solve: Callable[[Array], Array],
    residual: Array,
    slack: Array,
    multipliers: Array,
    products: Array,
) -> tuple[Array, Array, float]:
    """The Newton step towards slack·multipliers = products, for those two and for the bias."""
    y, wanted = problem.y, products / slack
    move, per_shift = solve(y * (residual + wanted[0] - wanted[1])), solve(np.ones(len(y)))
    shift = float((move.sum() + y @ slack[0]) / per_shift.sum()) if problem.intercept else 0.0
    moves = np.outer([1, -1], y * (move - shift * per_shift))
    return moves, wanted - multipliers - multipliers * moves / slack, shift


def _report(problem: KernelHinge, K: Array, iteration: int, a: Array, inactive: Array, tol: float) -> Step:
    """The inactive coefficients are never quite 0. They are dropped if that costs little."""
    dual = feasible(problem, a)
    bound = certified(problem, dual, float(dual @ (problem.y - K @ dual / 2)))
    sparse = np.where(inactive, 0.0, a)
    whole, without = (problem.evaluate(point, K @ point)["objective"] for point in (a, sparse))
    if without <= max(whole, bound * (1 + tol)):
        return Step(iteration, sparse, bound, without)
    return Step(iteration, a, bound, whole)
