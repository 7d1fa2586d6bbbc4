"""Lower bounds that use how closely a bundle's planes confine the minimiser w* of (λ/2)‖w‖² + R(w).

An error δ in the mean slope costs the usual bound δ²/λ, which is ruinous beside a huge column and a small λ.
But it costs at most δ·|w*|, and planes that rise in every direction show that w* is small there.

Measure each weight in units of its size, zⱼ = sizeⱼ·wⱼ, and let row t of A be plane t's slope in z, times a
weight ωₜ ≥ 0. If ⟨slopeₜ, w⟩ ≤ cₜ for every t, the positive entries of Az add up to at most ⟨ω, c⁺⟩. So

    ‖Az‖ ≤ 2⟨ω, c⁺⟩ + |1ᵀAz|,

and A's least singular value turns that into a limit on ‖z‖.
"""

import math
from typing import Any

import numpy as np

from solvers.linalg import rounding
from solvers.linalg.data import Array
from solvers.problems.tangents import Tangents

#: A slope's error enters the inequality twice. The mean slope and the singular value are rounded too.
ERRORS = 5


def confined_bound(tangents: Tangents, alpha: Array, planes: Array, objective: float) -> float:
    """A bound on J* from the planes' mean under α, or −∞. Some point must attain the objective.

    A row of `planes` holds a slope, an offset and a steepness.
    """
    problem, (steep,) = tangents.problem, planes[:, -1].nonzero()
    (used,), lam = problem.slope_sizes.nonzero(), problem.lam
    if not (len(steep) and len(used) and problem.risk_floor == 0 < objective):
        return -math.inf
    sizes, omega = problem.slope_sizes[used], alpha[steep] / alpha[steep].sum()
    slopes, offsets = planes[steep][:, used], planes[steep, -2]
    A = omega[:, None] * slopes / sizes
    error = ERRORS * tangents.unit * planes[:, -1].max() * math.sqrt(len(used))
    # Neither R(w*) nor (λ/2)‖w*‖² exceeds the objective, which is doubled for its own error.
    radius = math.sqrt(4 * objective / lam)
    limit = 2 * omega @ np.maximum(2 * objective - offsets, 0) + np.linalg.norm(omega @ slopes) * radius
    # At z*, each of the first two blocks has a product of norm at most `limit`, and the third has 0.
    blocks = np.vstack([A, np.diag(np.minimum(limit / (sizes * radius), 1.0))])
    symmetries = _symmetries(problem)[:, used] * np.abs(blocks).max()
    _, values, directions = np.linalg.svd(np.vstack([blocks, symmetries]), full_matrices=False)
    error += rounding.error(values[0], len(values))  # The decomposition is that of a matrix this far off.
    # The errors in A add to that limit in proportion to ‖z*‖, which is at most this length.
    length = np.linalg.norm(sizes) * radius
    if values[-1] > error:
        length = min(length, 2 * limit / (values[-1] - error))
    extents = (2 * limit + error * length) * np.linalg.norm(directions / values[:, None], axis=0)
    # The bound is the least value of λΩ plus the mean plane, at its worst slope, within those extents.
    mean = alpha @ planes / alpha.sum()
    worst = np.abs(mean[used]) + 2 * tangents.unit * mean[-1] * sizes
    w = np.minimum(worst / lam, extents / sizes)
    return rounding.lower_sum(float(mean[-2]), -float(w @ (worst - lam * w / 2)), terms=len(alpha) + len(w))


def _symmetries(problem: Any) -> Array:
    """Rows that are orthogonal to w*. Where a risk only compares classes, weights sum to 0 over them."""
    if problem.task == "binary":
        return np.empty((0, problem.size))
    classes = len(problem.data.classes)
    rows = problem.size // classes
    # The last rows of a chain hold its transitions.
    features = rows - classes if problem.task == "sequence" else rows
    return np.kron(np.eye(features, rows), np.ones(classes))
