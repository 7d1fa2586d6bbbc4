"""Minimise ⟨g, d⟩ + ½dᵀ(H + ridges)d + weight·‖w + d‖₁ over d, by cyclic coordinate descent.

It is `cd` for least squares, and the subproblem of proximal Newton. Every few sweeps, extrapolation gives a
direction that is searched exactly. H is a Gram matrix, or AᵀA − mmᵀ given by the columns of A.
"""

from typing import NamedTuple

import numpy as np

from solvers.compiled import kernel, vector_kernel
from solvers.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rows import DenseRows, Rows, SparseRows, row_add, row_dot, row_entry, row_span
from solvers.methods.coordinate.extrapolation import MEMORY, extrapolation_shares


class Hessian(NamedTuple):
    """With `squared`, row which[j] of `rows` is column j of A, and the image of d is Ad and then ⟨m, d⟩.

    Otherwise that row is row j of H, and the image is Hd and then 0.
    """

    rows: Rows
    which: Array
    diagonal: Array
    #: m: what minimising over an intercept takes out of each column.
    means: Array
    squared: bool
    image_size: int


class Lasso(NamedTuple):
    g: Array
    w: Array
    ridges: Array
    weight: float


def from_gram(gram: Array) -> Hessian:
    size = len(gram)
    return Hessian(DenseRows(gram), np.arange(size), gram.diagonal().copy(), np.zeros(size), False, size + 1)


def from_columns(columns: Rows, chosen: Array, scales: Array, entries: int, intercept: bool) -> Hessian:
    """A holds the chosen columns with each row multiplied by its scale. `entries` bounds its non-zeros."""
    rows, squares, sums = _scaled(columns, chosen, scales, entries)
    means = sums * (intercept / (float(np.linalg.norm(scales)) or 1.0))
    return Hessian(rows, np.arange(len(chosen)), centred(squares, means), means, True, len(scales) + 1)


def centred(squares: Array, means: Array) -> Array:
    """The diagonal of H, rounded up."""
    return np.asarray(np.maximum(squares - means * means, 1e-12 * squares))


def minimise(H: Hessian, lasso: Lasso, goal: float, sweeps: int) -> tuple[Array, int]:
    """w + d once the least subgradient's 1-norm is within the goal, and how many of the sweeps that took."""
    points, images = np.tile(lasso.w, (MEMORY + 1, 1)), np.zeros((MEMORY + 1, H.image_size))
    for done in range(0, sweeps, MEMORY):
        if last := _sweeps(H, lasso, goal, points, images):
            return points[last], done + last
        if (shares := extrapolation_shares(points, H.diagonal + lasso.ridges)) is None:
            break
        p, image = shares @ (points[1:] - points[-1]), shares @ (images[1:] - images[-1])
        step = _best_step(H, lasso, points[-1], images[-1], p, image)
        points[0], images[0] = points[-1] + step * p, images[-1] + step * image
    return points[-1], sweeps


def _best_step(H: Hessian, lasso: Lasso, point: Array, image: Array, p: Array, p_image: Array) -> float:
    paired, damped = np.append(p_image[:-1] if H.squared else p, -p_image[-1]), lasso.ridges * p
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
            slope = row_dot(rows, H.which[j], image) - H.means[j] * image[-1] if H.squared else image[j]
            slope += g[j] + ridges[j] * (old - w[j])
            violated += abs(slope + weight * np.sign(old)) if old != 0.0 else max(abs(slope) - weight, 0.0)
            aim = curvature * old - slope
            new = (aim - weight * np.sign(aim)) / curvature if abs(aim) > weight and curvature > 0.0 else 0.0
            points[turn, j] = new
            if new != old:
                row_add(rows, H.which[j], new - old, image)
                image[-1] += (new - old) * H.means[j]
        if violated <= goal:
            return turn
    return 0


@kernel
def _scaled(columns: Rows, chosen: Array, scales: Array, entries: int) -> tuple[SparseRows, Array, Array]:
    """A, with each column's squared length and product with the scales. Rows of scale 0 are left out.

    Single precision is enough for a Hessian.
    """
    indptr, squares, sums = np.zeros(len(chosen) + 1, np.uint32), np.empty(len(chosen)), np.empty(len(chosen))
    indices, values, at = np.empty(entries + 1, np.uint32), np.empty(entries + 1, np.float32), 0
    for place in range(len(chosen)):
        start, stop = row_span(columns, chosen[place])
        square = total = 0.0
        for k in range(start, stop):
            i, value = row_entry(columns, chosen[place], k)
            scaled = np.float32(value * scales[i])
            indices[at], values[at] = i, scaled
            square += np.float64(scaled) ** 2
            total += scaled * scales[i]
            at += scaled != 0.0
        indptr[place + 1], squares[place], sums[place] = at, square, total
    return SparseRows(indptr, indices, values), squares, sums
