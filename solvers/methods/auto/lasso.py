"""The subproblem of proximal Newton: minimise ⟨g, d⟩ + ½dᵀ(H + ridges)d + weight·‖w + d‖₁ over d.

Cyclic coordinate descent solves it. Every few sweeps, Anderson extrapolation (Bertrand and Massias, 2021)
gives a direction that is searched exactly. H is a Gram matrix, or AᵀA given by the columns of A.
"""

from typing import NamedTuple

import numpy as np

from solvers.compiled import kernel, vector_kernel
from solvers.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rows import DenseRows, Rows, SparseRows, row_add, row_dot, row_entry, row_span

MEMORY = 6  # Sweeps between extrapolations.


class Hessian(NamedTuple):
    """With `squared`, row j of `rows` is column j of A and the image of d is Ad. Otherwise it is Hd."""

    rows: Rows
    diagonal: Array
    squared: bool
    image_size: int


class Lasso(NamedTuple):
    g: Array
    w: Array
    ridges: Array
    weight: float


def from_gram(gram: Array) -> Hessian:
    return Hessian(DenseRows(gram), gram.diagonal().copy(), False, len(gram))


def from_columns(columns: Rows, chosen: Array, scales: Array, entries: int) -> Hessian:
    """A holds the chosen columns with each row multiplied by its scale. `entries` bounds its non-zeros."""
    return Hessian(*_scaled(columns, chosen, scales, entries), True, len(scales))


def minimise(H: Hessian, lasso: Lasso, goal: float, sweeps: int) -> tuple[Array, int]:
    """w + d once the least subgradient's 1-norm is within the goal, and how many of the sweeps that took."""
    points, images = np.tile(lasso.w, (MEMORY + 1, 1)), np.zeros((MEMORY + 1, H.image_size))
    for done in range(0, sweeps, MEMORY):
        if last := _sweeps(H, lasso, goal, points, images):
            return points[last], done + last
        changes = np.diff(points, axis=0)
        products = (changes * (H.diagonal + lasso.ridges)) @ changes.T
        if not products.trace():
            break
        shares = np.linalg.solve(products / products.trace() + 1e-12 * np.eye(MEMORY), np.ones(MEMORY))
        shares /= shares.sum()
        p, image = shares @ (points[1:] - points[-1]), shares @ (images[1:] - images[-1])
        step = _best_step(H, lasso, points[-1], images[-1], p, image)
        points[0], images[0] = points[-1] + step * p, images[-1] + step * image
    return points[-1], sweeps


def _best_step(H: Hessian, lasso: Lasso, point: Array, image: Array, p: Array, p_image: Array) -> float:
    paired, damped = p_image if H.squared else p, lasso.ridges * p
    curvature = float(paired @ p_image + damped @ p)
    signs = np.where(point != 0, np.sign(point), np.sign(p))
    slope = float((lasso.g + lasso.weight * signs) @ p + paired @ image + damped @ (point - lasso.w))
    ahead = np.flatnonzero(point * p < 0)
    knots, jumps = -point[ahead] / p[ahead], 2 * lasso.weight * np.abs(p[ahead])
    return minimise_piecewise(slope, curvature, knots, jumps) if curvature > 0 else 0.0


@vector_kernel
def _sweeps(H: Hessian, lasso: Lasso, goal: float, points: Array, images: Array) -> int:
    """Fill each row of `points` by a sweep from the one before. Return the row that met the goal, or 0."""
    rows, (g, w, ridges, weight) = H.rows, lasso
    for turn in range(1, len(points)):
        image, violated = images[turn], 0.0
        for i in range(len(image)):
            image[i] = images[turn - 1, i]
        for j in range(len(g)):
            old, curvature = points[turn - 1, j], H.diagonal[j] + ridges[j]
            slope = g[j] + ridges[j] * (old - w[j]) + (row_dot(rows, j, image) if H.squared else image[j])
            violated += abs(slope + weight * np.sign(old)) if old != 0.0 else max(abs(slope) - weight, 0.0)
            aim = curvature * old - slope
            points[turn, j] = new = (aim - weight * np.sign(aim)) / curvature if abs(aim) > weight else 0.0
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
