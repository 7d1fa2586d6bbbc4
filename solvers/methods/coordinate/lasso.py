"""Minimise ⟨g, d⟩ + ½dᵀ(H + ridges)d + Σ weightⱼ·|wⱼ + dⱼ| over d, by cyclic coordinate descent.

It is `cd` for least squares, and the subproblem of proximal Newton. Every few sweeps, extrapolation gives a
direction that is searched exactly. H is a Gram matrix, or AᵀA − mmᵀ given by the columns of A.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rows import DenseRows, Rows, row_add, row_dot
from solvers.methods.coordinate.extrapolation import EXTRAPOLATION_SWEEPS, extrapolation_weights
from solvers.runtime.compiled import inner, vector_kernel

ZEROS_EVERY = 3  # Most variables at 0 stay there, so only one sweep in so many visits them.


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
    #: Each variable's class, and for each class its rows' √p and 1/√(1 − p). `_turn` says what they are for.
    classes: Array = np.zeros(0, np.int64)
    roots: Array = np.zeros((0, 2, 0))


class Lasso(NamedTuple):
    g: Array
    w: Array
    ridges: Array
    #: The L1 norm's factor for each variable.
    weights: Array


def from_gram(gram: Array) -> Hessian:
    size, rows = len(gram), DenseRows(gram)
    return Hessian(rows, np.arange(size), gram.diagonal().copy(), np.zeros(size), False, size + 1)


@register_jitable
def centred(squares: Any, means: Any) -> Any:
    """The diagonal of H, rounded up."""
    return np.maximum(squares - means * means, 1e-12 * squares)


@register_jitable
def violation(slope: float, x: float, l1: float) -> float:
    """The size of the least subgradient, or a negative number if it is 0 with some to spare."""
    return abs(slope + l1) if x > 0.0 else abs(slope - l1) if x < 0.0 else abs(slope) - l1


@vector_kernel
def minimise(
    H: Hessian, lasso: Lasso, goal: float, accuracy: float, sweeps: int, order: Array
) -> tuple[Array, int]:
    """w + d, and how many of the sweeps it took. A sweep visits the variables in this order.

    It stops once the least subgradient has a 1-norm within the goal, or no entry beyond the accuracy.
    """
    (g, w, ridges, weights), size, turn = lasso, len(lasso.g), 0
    points, images = (
        np.empty((EXTRAPOLATION_SWEEPS + 1, size)),
        np.empty((EXTRAPOLATION_SWEEPS + 1, H.image_size)),
    )
    point, image, curvatures = np.empty(size), np.zeros(H.image_size), np.empty(size)
    for j in range(size):
        point[j], curvatures[j] = w[j], H.diagonal[j] + ridges[j]
    for done in range(sweeps):
        for j in range(size):
            points[turn, j] = point[j]
        for i in range(len(image)):
            images[turn, i] = image[i]
        if turn == EXTRAPOLATION_SWEEPS:
            _extrapolate(H, lasso, extrapolation_weights(points, curvatures), points, images)
            turn = 0
            for j in range(size):
                point[j] = points[0, j]
            for i in range(len(image)):
                image[i] = images[0, i]
        total, worst, takes_zeros, turn = 0.0, 0.0, done < 2 or turn % ZEROS_EVERY == 0, turn + 1
        present = -1
        for j in order:
            old, curvature, weight = point[j], curvatures[j], weights[j]
            if old == 0.0 and weight > 0.0 and not takes_zeros:
                continue
            if len(H.roots) and H.classes[j] != present:
                present = _turn(H.roots, image, present, H.classes[j])
            slope = row_dot(H.rows, H.which[j], image) - H.means[j] * image[-1] if H.squared else image[j]
            slope += g[j] + ridges[j] * (old - w[j])
            off = violation(slope, old, weight)
            if off > 0.0:
                total, worst, aim = total + off, max(worst, off), curvature * old - slope
                moves = abs(aim) > weight and curvature > 0.0
                point[j] = (aim - weight * np.sign(aim)) / curvature if moves else 0.0
                row_add(H.rows, H.which[j], point[j] - old, image)
                image[-1] += (point[j] - old) * H.means[j]
        if present >= 0:
            _turn(H.roots, image, present, np.int64(-1))  # type: ignore[arg-type]
        if not (total > goal and worst > accuracy):
            return point, done + 1
    return point, sweeps


@inner
def _turn(roots: Array, image: Array, old: int, new: int) -> int:
    """Put away one class's part of the image and make ready another's. −1 is no class.

    Under softmax a row's Hessian is diag(p) − ppᵀ. The image holds each class's change of scores times √p,
    and then their mean under p, whose square is subtracted. While one class is swept, its part is the
    residual of a problem with one output, and the mean leaves it out.
    """
    n = roots.shape[2]
    means = image[len(roots) * n :]
    own, root, inverse = image[old * n :], roots[old, 0], roots[old, 1]
    for i in range(n if old >= 0 else 0):
        own[i] = inverse[i] * (own[i] + root[i] * inverse[i] * means[i])
        means[i] += root[i] * own[i]
    own, root, inverse = image[new * n :], roots[new, 0], roots[new, 1]
    for i in range(n if new >= 0 else 0):
        own[i], means[i] = inverse[i] * (own[i] - root[i] * means[i]), means[i] - root[i] * own[i]
    return new


@inlined
def _extrapolate(H: Hessian, lasso: Lasso, mixture: Array, points: Array, images: Array) -> None:
    """Make the first rows the best point on the ray from the last ones through their mixture."""
    (g, w, ridges, weights), point, image, p, p_image = lasso, points[-1], images[-1], points[0], images[0]
    for history in (points, images):
        for i in range(history.shape[1]):
            total = 0.0
            for turn in range(EXTRAPOLATION_SWEEPS):
                total += mixture[turn] * (history[turn + 1, i] - history[EXTRAPOLATION_SWEEPS, i])
            history[0, i] = total
    slope, curvature = -p_image[-1] * image[-1], -p_image[-1] * p_image[-1]
    added = len(image) - 1 - H.roots.shape[2]
    for i in range(len(image) - 1):
        paired = p[i] if not H.squared else p_image[i] if i < added else -p_image[i]
        slope, curvature = slope + paired * image[i], curvature + paired * p_image[i]
    knots, jumps, ahead = np.empty(len(p)), np.empty(len(p)), 0
    for j in range(len(p)):
        sign = np.sign(point[j] if point[j] != 0.0 else p[j])
        slope += p[j] * (g[j] + weights[j] * sign + ridges[j] * (point[j] - w[j]))
        curvature += ridges[j] * p[j] * p[j]
        if point[j] * p[j] < 0.0:
            knots[ahead], jumps[ahead], ahead = -point[j] / p[j], 2 * weights[j] * abs(p[j]), ahead + 1
    step = minimise_piecewise(slope, curvature, knots[:ahead], jumps[:ahead]) if curvature > 0.0 else 0.0
    for history in (points, images):
        for i in range(history.shape[1]):
            history[0, i] = history[EXTRAPOLATION_SWEEPS, i] + (step * history[0, i] if step else 0.0)
