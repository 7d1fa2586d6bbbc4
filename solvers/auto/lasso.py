"""The subproblem of proximal Newton: minimise ⟨g, d⟩ + ½dᵀHd + weight·‖w + d‖₁ over a working set.

Cyclic coordinate descent solves it, sped up by Anderson extrapolation (Bertrand and Massias, 2021). H is
given as a Gram matrix where that is small, and otherwise as AᵀA by the columns of A.
"""

from typing import NamedTuple

import numpy as np

from solvers.compiled import kernel, vector_kernel
from solvers.data import Array
from solvers.linalg.rows import DenseRows, Rows, SparseRows, row_add, row_dot, row_entry, row_span

MEMORY = 5  # Sweeps between extrapolations.
RELAX = 1.0


class Quadratic(NamedTuple):
    """With `squared`, row j of `rows` is column j of A and the image of d is Ad. Otherwise it is Hd."""

    rows: Rows
    diagonal: Array
    squared: bool
    image_size: int


def from_gram(gram: Array) -> Quadratic:
    return Quadratic(DenseRows(gram), gram.diagonal().copy(), False, len(gram))


def from_columns(columns: Rows, chosen: Array, scales: Array, entries: int) -> Quadratic:
    """A holds the chosen columns with each row multiplied by its scale. `entries` bounds its non-zeros."""
    return Quadratic(*_scaled(columns, chosen, scales, entries), True, len(scales))


def minimise(
    H: Quadratic, g: Array, w: Array, weight: float, accuracy: float, sweeps: int
) -> tuple[Array, int]:
    """w + d, once the optimality conditions are violated by `accuracy` times as much as at d = 0, or less.

    Also return the number of sweeps, which is about `sweeps` at most.
    """
    points, images = np.tile(w, (MEMORY + 1, 1)), np.zeros((MEMORY + 1, H.image_size))
    goal = accuracy * violation(g, w, weight)

    def value(point: Array, image: Array) -> float:
        d = point - w
        curved = image @ image if H.squared else d @ image
        return float(g @ d + 0.5 * curved + weight * (np.abs(point) - np.abs(w)).sum())

    for done in range(0, sweeps, MEMORY):
        last = _sweeps(H.rows, H.diagonal, H.squared, g, weight, goal, points, images, RELAX)
        if last:
            return points[last], done + last
        point, image = points[-1], images[-1]
        changes = np.diff(points, axis=0)
        products = changes @ changes.T
        if scale := products.trace():
            shares = np.linalg.solve(products / scale + 1e-12 * np.eye(MEMORY), np.ones(MEMORY))
            shares /= shares.sum()
            leap = shares @ points[1:], shares @ images[1:]
            if value(*leap) < value(point, image):
                point, image = leap
        points[0], images[0] = point, image
    return points[-1], sweeps


def violation(g: Array, w: Array, weight: float) -> float:
    """The 1-norm of the least subgradient."""
    return float(np.abs(np.where(w == 0, np.maximum(np.abs(g) - weight, 0), g + weight * np.sign(w))).sum())


@vector_kernel
def _sweeps(
    rows: Rows,
    diagonal: Array,
    squared: bool,
    g: Array,
    weight: float,
    goal: float,
    points: Array,
    images: Array,
    relax: float,
) -> int:
    """Fill each row of `points` by a sweep from the one before. Return the row that met the goal, or 0."""
    for turn in range(1, len(points)):
        image, violated = images[turn], 0.0
        for i in range(len(image)):
            image[i] = images[turn - 1, i]
        for j in range(len(g)):
            old, curvature = points[turn - 1, j], (diagonal[j] + 1e-12 * weight) / relax
            slope = g[j] + (row_dot(rows, j, image) if squared else image[j])
            violated += abs(slope + weight * np.sign(old)) if old != 0.0 else max(abs(slope) - weight, 0.0)
            aim = curvature * old - slope
            points[turn, j] = new = np.sign(aim) * max(abs(aim) - weight, 0.0) / curvature
            if new != old:
                row_add(rows, j, new - old, image)
        if violated <= goal:
            return turn
    return 0


@kernel
def _scaled(columns: Rows, chosen: Array, scales: Array, entries: int) -> tuple[SparseRows, Array]:
    """Single precision is enough for a Hessian. Rows whose scale is 0 are left out."""
    indptr, diagonal = np.zeros(len(chosen) + 1, np.uint32), np.empty(len(chosen))
    indices, values, at = np.empty(entries + 1, np.uint32), np.empty(entries + 1, np.float32), 0
    for place in range(len(chosen)):
        start, stop = row_span(columns, chosen[place])
        total = 0.0
        for k in range(start, stop):
            i, value = row_entry(columns, chosen[place], k)
            scaled = np.float32(value * scales[i])
            indices[at], values[at] = i, scaled
            total += np.float64(scaled) ** 2
            at += scaled != 0.0
        indptr[place + 1], diagonal[place] = at, total
    return SparseRows(indptr, indices, values), diagonal
