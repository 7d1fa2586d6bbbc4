"""Minimise ⟨g, d⟩ + ½dᵀ(H + ridges)d + Σ weightⱼ·|wⱼ + dⱼ| over d, by cyclic coordinate descent.

It is `cd` for least squares, and the subproblem of proximal Newton. Every few sweeps, extrapolation gives a
direction that is searched exactly, and on a Gram matrix so does Newton's method.
H is a Gram matrix, or AᵀA − mmᵀ given by the columns of A.
"""

from typing import NamedTuple, cast

import numpy as np

from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.linalg.rows import DenseRows, Rows, row_add, row_dot
from solvers.methods.coordinate.extrapolation import EXTRAPOLATION_SWEEPS, extrapolation_weights
from solvers.runtime.compiled import vector_kernel

NEWTON_STEPS = 6
_NONE = np.zeros(0, np.int64)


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
    #: Rows with other signs, where some of A's rows are to be subtracted from H, and the sign of each.
    signed: tuple[Rows, Array] | None = None


class Lasso(NamedTuple):
    g: Array
    w: Array
    ridges: Array
    #: The L1 norm's factor for each variable.
    weights: Array


def from_gram(gram: Array) -> Hessian:
    size = len(gram)
    return Hessian(DenseRows(gram), np.arange(size), gram.diagonal().copy(), np.zeros(size), False, size + 1)


def centred(squares: Array, means: Array) -> Array:
    """The diagonal of H, rounded up."""
    return np.asarray(np.maximum(squares - means * means, 1e-12 * squares))


def violations(g: Array, w: Array, weights: Array) -> Array:
    """The size of each entry of the least subgradient, where g is the smooth part's gradient at w."""
    return np.asarray(np.abs(np.where(w != 0, g + weights * np.sign(w), g - np.clip(g, -weights, weights))))


def minimise(
    H: Hessian, lasso: Lasso, goal: float, sweeps: int, newton: bool = True, again: Array = _NONE
) -> tuple[Array, int]:
    """w + d once the least subgradient's 1-norm is within the goal, and how many of the sweeps that took.

    A sweep visits each variable, and then those that `again` lists.
    """
    points, images = (
        np.tile(lasso.w, (EXTRAPOLATION_SWEEPS + 1, 1)),
        np.zeros((EXTRAPOLATION_SWEEPS + 1, H.image_size)),
    )
    rounds_to_newton = 2.0
    for done in range(0, sweeps, EXTRAPOLATION_SWEEPS):
        if last := _sweeps(
            H._replace(signed=None), H.signed[0] if H.signed else H.rows, lasso, goal, again, points, images
        ):
            return points[last], done + last
        if (mixture := extrapolation_weights(points, H.diagonal + lasso.ridges)) is None:
            break
        p, image = mixture @ (points[1:] - points[-1]), mixture @ (images[1:] - images[-1])
        step = _best_step(H, lasso, points[-1], images[-1], p, image)
        points[0], images[0] = points[-1] + step * p, images[-1] + step * image
        if newton and not H.squared and (rounds_to_newton := rounds_to_newton - 1) <= 0:
            rounds_to_newton = _newton_steps(H, lasso, points[0], images[0])
    return points[-1], sweeps


def _newton_steps(H: Hessian, lasso: Lasso, point: Array, image: Array) -> float:
    """Move towards the minimiser that keeps the signs, in place. Return the cost in rounds of sweeps.

    The variables that a step takes through 0 stop there. Where that does not pay, only the first does.
    """
    gram, work = cast(DenseRows, H.rows).values, 0.0

    def value(x: Array, Hd: Array) -> float:
        d = x - lasso.w
        return float(
            (lasso.g + 0.5 * (Hd + lasso.ridges * d)) @ d + lasso.weights @ (np.abs(x) - np.abs(lasso.w))
        )

    for _ in range(NEWTON_STEPS):
        at = np.flatnonzero((point != 0) | (lasso.weights == 0))
        g = lasso.g + image[:-1] + lasso.ridges * (point - lasso.w) + lasso.weights * np.sign(point)
        p = np.zeros(len(point))
        p[at] = cholesky(gram[at][:, at], lasso.ridges[at])(-g[at])
        work += len(at) ** 2 / 20
        crossing = np.flatnonzero((point * (point + p) < 0) & (lasso.weights > 0))
        knots = -point[crossing] / p[crossing]
        for step in (1.0, 0.3, 0.1, float(knots.min(initial=1.0))):
            x = point + step * p
            x[crossing[knots <= step]] = 0.0
            if value(x, Hd := gram @ (x - lasso.w)) < value(point, image[:-1]):
                point[:], image[:-1] = x, Hd
                break
        else:
            break
        if not len(crossing):
            break
    return work / (EXTRAPOLATION_SWEEPS * len(point))


def _best_step(H: Hessian, lasso: Lasso, point: Array, image: Array, p: Array, p_image: Array) -> float:
    paired, damped = np.append(p_image[:-1] if H.squared else p, -p_image[-1]), lasso.ridges * p
    if H.signed:
        paired[:-1] *= H.signed[1]
    curvature = float(paired @ p_image + damped @ p)
    signs = np.where(point != 0, np.sign(point), np.sign(p))
    slope = float((lasso.g + lasso.weights * signs) @ p + paired @ image + damped @ (point - lasso.w))
    ahead = np.flatnonzero(point * p < 0)
    knots, jumps = -point[ahead] / p[ahead], 2 * (lasso.weights * np.abs(p))[ahead]
    return minimise_piecewise(slope, curvature, knots, jumps) if curvature > 0 else 0.0


@vector_kernel
def _sweeps(
    H: Hessian, writes: Rows, lasso: Lasso, goal: float, again: Array, points: Array, images: Array
) -> int:
    """Fill each row of `points` by a sweep from the one before. Return the row that met the goal, or 0."""
    rows, (g, w, ridges, weights) = H.rows, lasso
    for turn in range(1, len(points)):
        image, violated = images[turn], 0.0
        for i in range(len(image)):
            image[i] = images[turn - 1, i]
        points[turn] = points[turn - 1]
        for visit in range(len(g) + len(again)):
            j = visit if visit < len(g) else again[visit - len(g)]
            old, curvature, weight = points[turn, j], H.diagonal[j] + ridges[j], weights[j]
            slope = row_dot(rows, H.which[j], image) - H.means[j] * image[-1] if H.squared else image[j]
            slope += g[j] + ridges[j] * (old - w[j])
            if visit < len(g):
                violated += (
                    abs(slope + weight * np.sign(old)) if old != 0.0 else max(abs(slope) - weight, 0.0)
                )
            target = curvature * old - slope
            new = (
                (target - weight * np.sign(target)) / curvature
                if abs(target) > weight and curvature > 0.0
                else 0.0
            )
            points[turn, j] = new
            if new != old:
                row_add(writes, H.which[j], new - old, image)
                image[-1] += (new - old) * H.means[j]
        if violated <= goal:
            return turn
    return 0
