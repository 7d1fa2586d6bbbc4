"""Dual variables whose gradient suits a few outsize columns to its last digits.

The bound loses the squared error of the gradient over 2λ, and that error grows with a column's size. So the
dual variables that have room to move take one Newton step on those columns alone, and on the intercepts. The
step is far too small to matter to the other columns or to the loss.
"""

from functools import partial

import numpy as np

from solvers.linalg.accurate import accurate_combine
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.losses.base import Derivatives
from solvers.methods.auto.lagrangian.systems import LARGEST, Curvature, NewtonSystem
from solvers.methods.auto.traits import Linear
from solvers.methods.auto.whitening import Whitening
from solvers.methods.coordinate.blocks import LabelTable
from solvers.problems.multiclass.labels import LabelHinge


def corrected_bound(
    problem: Linear, duals: Array, w: Array, objective: float, space: Whitening | None = None
) -> float:
    """The bound from dual variables beside the weights w. With no whitened `space`, all columns count."""
    correct, n = partial(_corrected, problem, w, space), problem.n
    if isinstance(problem, LabelHinge):
        table = LabelTable(problem)
        signs, slack = 1.0 - 2.0 * table.truth, np.maximum(problem.shares - duals.sum(axis=1) / 2, 0.0)
        room = np.where(table.truth, np.minimum(duals, slack[:, None]), duals)
        table.beta = np.maximum(signs * correct(signs * duals, room, np.full(n, 1 / n)), 0.0)
        return table.bound(objective)
    loss, y = problem.row_loss, problem.y
    if duals.ndim == 2:
        room = duals + np.eye(duals.shape[1])[y]
    else:
        room = np.abs(duals) * (loss.clipped(1.01 * duals, y) == 1.01 * duals)
    return problem.bound_from(loss.clipped(correct(duals, room, problem.row_weights), y), objective)


def _corrected(
    problem: Linear, w: Array, space: Whitening | None, a: Array, room: Array, weights: Array
) -> Array:
    """Each entry moves in proportion to its room, and a row's entries keep their sum if it has several."""
    columns, curvature, strength = problem.X, 1.0, problem.scaled_regularizer().strength
    if space:  # A move costs what it does in a step of ascent, so the ridge takes any small column's part.
        w, columns = w.reshape(problem.X.d, -1)[space.outsize].ravel(), space.outsize_columns
        curvature = space.X.squared_norms.mean() / (strength * problem.n)
    can_move = room > 0 if a.ndim == 1 else np.count_nonzero(room > 1e-12 * room.max(), axis=1) > 1
    if not (0 < len(w) <= LARGEST and can_move.any()):
        return a
    system = NewtonSystem(columns, a[0].size, getattr(problem, "intercept", False), False)
    rows = np.flatnonzero(can_move)
    a, room, c = a.copy(), room[rows] / (room[rows].mean() * curvature), weights[rows]
    outer = None if a.ndim == 1 else room / np.sqrt(room.sum(axis=1, keepdims=True))
    H = Curvature(rows, 1.0, (room.T * c).T, None if outer is None else outer * np.sqrt(c)[:, None])
    ridges, x = strength * (np.arange(system.size) < len(w)), np.append(w, np.zeros(system.size - len(w)))
    solve = cholesky(system.hessian(H), ridges)
    for _ in range(2):  # The second step mends the first one's rounding errors.
        slopes = (a.T * weights).T
        gradient = np.append(accurate_combine(system.X, slopes), slopes.sum(axis=0))[: system.size]
        step = solve(gradient + ridges * x)
        x -= step
        a[rows] -= Derivatives(room, room, outer).times(system.scores(step, rows))
    return a
