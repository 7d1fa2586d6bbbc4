"""A problem as coordinate descent takes it: a point that moves one weight at a time, and keeps its scores."""

import math
from typing import Any

import numpy as np

from solvers.linalg.columns import column_squares, transposed
from solvers.linalg.data import Array


class Coordinates:
    """A point x with its scores, so that a coordinate's derivative or change costs only that one column.

    As in a `FiniteSum`, x is the flat weights followed by the intercepts, if the problem has any.

    Parameters
    ----------
    problem : Problem
        A problem with the ability `HasCoordinates`. A solver gets this object from `problem.coordinates(w)`.
    w : ndarray
        The flat weights to start from, which are copied.

    Attributes
    ----------
    x : ndarray
        The point. Change it only through `set`.
    w : ndarray
        The weights in x, as a `Step` takes them. They share its memory.
    size : int
        The length of x.
    lipschitz : ndarray
        For each coordinate, a positive Lipschitz constant of its derivative.
    """

    def __init__(self, problem: Any, w: Array) -> None:
        self._problem, self._penalty = problem, problem.scaled_regularizer()
        self._outputs, self._columns = problem.scores_per_row(), transposed(problem.X).source
        rows = problem.finite_sum()
        self.x, self.size = rows.point(w), rows.size
        self.w = rows.iterate(self.x)
        self._scores = rows.scores(self.x).reshape(problem.n, -1)
        self._slopes = self._slopes_of(slice(None))
        squares = np.append(column_squares(problem.X, problem.row_weights), [1.0] * problem.intercept)
        self.lipschitz = problem.curvature * np.repeat(np.where(squares > 0, squares, 1.0), self._outputs)

    def derivative(self, j: int) -> float:
        """The derivative of the risk in x[j]."""
        rows, values, output = self._read(j)
        return float(values @ self._slopes[rows, output])

    def prox(self, j: int, v: float, step: float) -> float:
        """The value of x[j] that minimises step·λΩ + ½(x[j] − v)². For an intercept it is v."""
        if j >= len(self.w):
            return v
        shrunk = max(abs(v) - step * self._penalty.weight, 0.0)
        return float(math.copysign(shrunk, v) / (1 + step * self._penalty.strength))

    def set(self, j: int, value: float) -> None:
        """Give x[j] this value. It costs nothing if x[j] has it already."""
        if change := value - self.x[j]:
            rows, values, output = self._read(j)
            self.x[j] = value
            self._scores[rows, output] += change * values
            self._slopes[rows] = self._slopes_of(rows)

    def _read(self, j: int) -> tuple[Array | slice, Array, int]:
        """The rows that coordinate j touches, its column's values there, and the output that it feeds."""
        if not 0 <= j < self.size:
            raise IndexError(f"a coordinate is a whole number from 0 to {self.size - 1}, not {j}")
        X, columns, (feature, output) = self._problem.X, self._columns, divmod(j, self._outputs)
        if feature == X.d:
            return slice(None), np.ones(X.n), output
        if isinstance(columns, np.ndarray):
            X.passes += 1 / X.d
            return slice(None), columns[feature], output
        start, stop = columns.indptr[feature : feature + 2]
        X.passes += (stop - start) / max(X.nnz, 1)
        return columns.indices[start:stop], columns.data[start:stop], output

    def _slopes_of(self, rows: Array | slice) -> Array:
        """The derivatives of the risk in the scores of these rows."""
        problem, scores = self._problem, self._scores[rows]
        slopes = problem.row_loss.evaluate(scores if self._outputs > 1 else scores[:, 0], problem.y[rows])[1]
        return np.asarray(slopes.reshape(scores.shape) * problem.row_weights[rows, None])
