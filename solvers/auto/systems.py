"""The Newton systems (ridge·I + Σ cᵢxᵢxᵢᵀ)·p = r of a linear model, by Cholesky or by conjugate gradients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvers.data import Array
from solvers.linalg.gram import add_gram, solve_positive
from solvers.linalg.matrix import Matrix

CHOLESKY_LIMIT = 3000  # The largest system to factorise: 72 MB, and a third of a second.
CG_STEPS = 500


@dataclass
class Design:
    """The data matrix, with a last column of ones if there is an intercept."""

    X: Matrix
    intercept: bool

    @property
    def size(self) -> int:
        return int(self.X.d + self.intercept)

    def dot(self, w: Array, rows: Array | None = None) -> Array:
        scores = self.X.dot(w[: self.X.d], rows)
        return scores + w[-1] if self.intercept else scores

    def combine(self, weights: Array, rows: Array | None = None) -> Array:
        total = self.X.combine(weights, rows)
        return np.append(total, weights.sum()) if self.intercept else total


def conjugate_gradients(
    times: Callable[[Array], Array], right: Array, accuracy: float, scale: Array | float = 1.0
) -> Array:
    """Solve until a step adds little to the quadratic model's fall (Nash and Sofer, 1990).

    `scale` is a diagonal preconditioner. Every iterate is a direction of descent.
    """
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual / scale
    size, fall = np.vdot(residual, direction), 0.0
    for steps in range(1, CG_STEPS + 1):
        image = times(direction)
        curvature = np.vdot(direction, image)
        if not (curvature > 0 and size > 0):
            break
        step = size / curvature
        solution += step * direction
        fall += step * size
        if steps * step * size <= accuracy * fall:
            break
        residual -= step * image
        scaled = residual / scale
        size, before = np.vdot(residual, scaled), size
        direction *= size / before
        direction += scaled
    return solution


class CholeskySystem:
    """Keeps the Gram matrix between calls, and revisits only the rows whose weight has changed."""

    # Subtracting rows leaves rounding errors, so the sum starts afresh after this many times its rows.
    REFRESH = 30

    def __init__(self, design: Design) -> None:
        self.design = design
        self.held = np.zeros(design.X.n)
        self.gram = np.zeros((design.X.d, design.X.d))
        self.border = np.zeros(design.size)
        self.edits = 0

    def solve(self, rows: Array, weights: Array, ridge: float, right: Array) -> Array:
        """`rows` holds every row whose weight is not zero, now or in the last call."""
        self._update(rows, weights)
        d = self.design.X.d
        matrix = np.empty((self.design.size, self.design.size))
        matrix[:d, :d] = self.gram
        if self.design.intercept:
            matrix[d] = matrix[:, d] = self.border
        matrix.flat[:: len(matrix) + 1] += ridge
        return solve_positive(matrix, right)

    def _update(self, rows: Array, weights: Array) -> None:
        change = weights - self.held[rows]
        edited, wanted = np.flatnonzero(change != 0), np.count_nonzero(weights != 0)
        self.edits += len(edited)
        self.held[rows[edited]] = weights[edited]
        if len(edited) >= wanted or self.edits > self.REFRESH * wanted:
            self.gram[:], self.border[:], self.edits = 0.0, 0.0, 0
            change, edited = weights, np.flatnonzero(weights != 0)
        add_gram(self.design.X, change[edited], rows[edited], self.gram)
        if self.design.intercept:
            self.border += self.design.combine(change[edited], rows[edited])


@dataclass
class IterativeSystem:
    design: Design
    accuracy: float = 0.1

    def solve(self, rows: Array, weights: Array, ridge: float, right: Array) -> Array:
        curved = np.flatnonzero(weights != 0)
        design, rows, weights = self.design, rows[curved], weights[curved]

        def times(p: Array) -> Array:
            return ridge * p + design.combine(weights * design.dot(p, rows), rows)

        return conjugate_gradients(times, right, self.accuracy)


def system_for(design: Design) -> CholeskySystem | IterativeSystem:
    return CholeskySystem(design) if design.size <= CHOLESKY_LIMIT else IterativeSystem(design)
