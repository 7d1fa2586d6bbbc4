"""Feasible dual variables where some features are unpenalised.

Such a feature, like the intercept, demands Σ cᵢaᵢzᵢ = 0 for its column z. The domain of l* holds 0, so each
aᵢ may be multiplied by any sᵢ from 0 to 1. The s nearest to a constant, in the norm weighted by cᵢ|aᵢ|, comes
from one least-squares problem. With several classes, each wrong class of a row is scaled by itself.

Rounding leaves the sums near 0 and not at it. The same least-squares problem then bounds how far a further
scaling, which would be exact, can be from 1.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from solvers.linalg.accurate import accurate_combine
from solvers.linalg.data import Array, dense
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import error
from solvers.losses.simplex import dual_of

#: A column that lies within this relative distance of the span of the others is taken to lie in it.
DEPENDENT = 1e-12
#: A dual variable this far below the largest becomes 0, since no scaling of it could offset another.
NEGLIGIBLE = 1e-15
#: A dual variable that would shrink below this fraction becomes 0, and the others are scaled again.
LEAST_SCALE, MOST_ROUNDS = 0.01, 5


class Feasible(NamedTuple):
    """Multiplying each entry of `a` by some number from 1 − `doubt` to 1 makes it exactly feasible."""

    a: Array
    doubt: float


class Unpenalised:
    """The constraints of a `Composite`, as a matrix with a row for each dual variable that can be scaled."""

    def __init__(self, problem: Any, features: Array) -> None:
        columns, K = dense(problem.X.source[:, features]), problem.scores_per_row()
        self.matrix = np.hstack([columns, np.ones((problem.n, int(problem.intercept)))])
        self.y, self.weights, self.entries = problem.y, problem.row_weights, np.arange(problem.n)
        if K > 1:
            self.entries = np.flatnonzero(np.arange(K) != problem.y[:, None])
            rows, wrong = np.divmod(self.entries, K)
            signs = (np.eye(K)[wrong] - np.eye(K)[problem.y[rows]])[:, 1:]  # The others imply the first's.
            self.matrix = (self.matrix[rows, :, None] * signs[:, None]).reshape(len(rows), -1)
            self.weights = self.weights[rows]
        self._kept = np.zeros(0, np.int64), self.matrix[:0]

    def feasible(self, a: Array) -> Feasible:
        """Dual variables near `a`, which lies in the domain of l*. At worst they are 0."""
        if not self.matrix.shape[1]:
            return Feasible(a, 0.0)
        values = a.ravel()[self.entries]
        values[np.abs(values) < NEGLIGIBLE * np.abs(values).max()] = 0.0
        for _ in range(MOST_ROUNDS):
            (live,) = np.nonzero(self.weights * values)
            if not len(live) or not np.isfinite(values).all():
                break
            scales, doubt = _scales(self._independent(live), self.weights[live] * values[live])
            if scales.min() >= LEAST_SCALE and doubt < 1:
                found = np.zeros(a.shape)
                found.flat[self.entries[live]] = values[live] * (scales / scales.max())
                return Feasible(found if a.ndim == 1 else dual_of(found, self.y), doubt)
            values[live[~(scales >= LEAST_SCALE)]] = 0.0
        return Feasible(np.zeros(a.shape), 0.0)

    def _independent(self, rows: Array) -> Array:
        """These rows of the matrix, in columns that span all of its columns there."""
        if not np.array_equal(rows, self._kept[0]):
            part = self.matrix[rows]
            self._kept = rows, part.take(spanning(part), axis=1)
        return self._kept[1]


def spanning(columns: Array, intercept: bool = False) -> Array:
    """The numbers of some independent columns that span them all, with any intercept's column of ones."""
    largest = np.abs(columns).max(axis=0)
    columns = columns / np.where(largest > 0, largest, 1.0)
    least = DEPENDENT * np.linalg.norm(columns, axis=0).max()
    R, order = linalg.qr(columns - intercept * columns.mean(axis=0), mode="r", pivoting=True)
    return np.asarray(order[: np.count_nonzero(np.abs(R.diagonal()) > least)])


def _scales(Z: Array, slopes: Array) -> tuple[Array, float]:
    """The s with Zᵀ(s·slopes) = 0, and the doubt that rounding leaves. Both are NaN if there is no such s."""
    if not Z.shape[1]:
        return np.ones(len(Z)), 0.0
    (matrix := Matrix(Z)).keep_dense()
    R = np.linalg.qr(Z * np.sqrt(np.abs(slopes))[:, None], "r")
    with np.errstate(all="ignore"):
        # Row i of this matrix says how |slopesᵢ| changes, relative to itself, with each of the sums.
        rates = linalg.cho_solve((R, False), Z.T, check_finite=False).T * np.sign(slopes)[:, None]
        scales = 1 - rates @ (slopes @ Z)
        scales -= rates @ accurate_combine(matrix, scales * slopes)
        sums = np.abs(accurate_combine(matrix, scales * slopes)) + error(np.abs(scales * slopes) @ np.abs(Z))
        # One factor of 2 is for dividing by the largest scale, and one for the errors of the rates.
        return scales, 4 * float(np.max(np.abs(rates) @ sums / np.abs(scales))) + error(1.0)
