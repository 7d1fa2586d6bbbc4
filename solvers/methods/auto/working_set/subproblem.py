"""Minimising a quadratic with a dense Hessian, plus Σ l1ᵥ·|xᵥ| + ½·l2ᵥ·xᵥ².

Coordinate descent finds the variables in use, and Newton's method on those alone settles their values. Its
factor is kept from one minimisation to the next. Work is in the units of `Costs`.
"""

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.kept_factor import Factor, floor_of, renew, solve, work_of_factorising, work_of_renewal
from solvers.linalg.machine import inlined
from solvers.methods.coordinate.lasso import violation
from solvers.runtime.compiled import inner, vector_kernel
from solvers.runtime.interrupts import checkpoint

#: Coordinate descent and Newton's method on the non-zeros take at most so many turns.
TURNS = 24
STALE_TURNS = 4  # The ridges change under a factor that is kept, so after each so many turns it is made anew.
LONGEST = 1.5  # The longest multiple of a Newton step, which a stale factor may have made too short.
SLICE = 1e7  # After so much work, a run may be interrupted.


@vector_kernel
def scaled(
    x: Array, g: Array, l1: Array, l2: Array, penalised: Array, proximal: Array, scales: Array
) -> Array:
    """Each point's x, g, l1 and l2, with a proximal term, in variables that are multiplied by the scales."""
    terms = np.empty((4, *x.shape))
    for point in range(len(x)):
        for v in range(x.shape[1]):
            scale = scales[point, min(v, scales.shape[1] - 1)]
            terms[0, point, v] = x[point, v] * scale
            terms[1, point, v] = (g[point, v] - proximal[v] * x[point, v]) / scale
            terms[2, point, v] = l1[point] * penalised[v] / scale
            terms[3, point, v] = (l2[point] * penalised[v] + proximal[v]) / scale**2
    return terms


def minimise(H: Array, factor: Factor, terms: Array, accuracies: Array, spent: float = 0.0) -> float:
    """Move each point's x, and the quadratic's gradient g with it, to its accuracy. Return the work.

    The more work was `spent` on this Hessian before, the sooner it is thought worth factorising.
    """
    follows = len(accuracies) > 1 and bool((terms[:2] == terms[:2, :1]).all())
    point, turns, total = 0, 0, 0.0
    while point < len(accuracies):
        checkpoint()
        point, turns, work = minimise_from(point, turns, follows, H, factor, terms, accuracies, spent + total)
        total += work
    return total


@vector_kernel
def minimise_from(
    point: int,
    turns: int,
    follows: bool,
    H: Array,
    factor: Factor,
    terms: Array,
    accuracies: Array,
    spent: float,
) -> tuple[int, int, float]:
    """Go on from this turn of this point. Return where to resume, and the work.

    `follows` says that all points began at one place. Each then starts on the line through the last two
    minimisers, which a lasso's path follows for as long as its signs stay.
    """
    x, g, l1, l2, work = terms[0], terms[1], terms[2], terms[3], 0.0
    while point < len(x) and work < SLICE:
        if follows and point and not turns:
            last, first = point - 1, max(point - 2, 0)
            fall = l1[first, 0] - l1[last, 0]
            t = min((l1[last, 0] - l1[point, 0]) / fall, 1.0) if fall > 0.0 else 0.0
            for v in range(len(H)):
                x[point, v] = x[last, v] + t * (x[last, v] - x[first, v])
                g[point, v] = g[last, v] + t * (g[last, v] - g[first, v])
        given = H, factor, x[point], g[point], l1[point], l2[point]
        is_done, swept = _descend(*given, accuracies[point], spent + work)
        work, turns = work + swept, turns + 1
        if not is_done:
            factor.rows[0] *= turns % STALE_TURNS != 0
            work += _newton_steps(*given)
        if is_done or turns == TURNS:
            point, turns = point + 1, 0
    return point, turns, work


@inner
def _descend(
    H: Array, factor: Factor, x: Array, g: Array, l1: Array, l2: Array, accuracy: float, spent: float
) -> tuple[bool, float]:
    """Coordinate descent, in place. Return whether it reached the accuracy, and the work.

    A sweep passes over the variables that are far nearer to optimal than the worst, and updates every
    unpenalised one. The sweeps stop once the work, with what was `spent`, would have paid for a Newton step.
    """
    size, work, of_update, is_used = len(x), 0.0, (len(x) + 30) / 10, np.empty(len(x), np.bool_)
    while True:
        worst, used = 0.0, 0
        for v in range(size):
            off = violation(g[v] + l2[v] * x[v], x[v], l1[v])
            is_used[v] = x[v] != 0.0 or l1[v] == 0.0
            worst, used = off if off > worst else worst, used + is_used[v]
        if (
            worst > accuracy
            and work
            and spent + work > work_of_renewal(factor, is_used)[0] + used * of_update
        ):
            return False, work
        for v in range(size):
            slope = g[v] + l2[v] * x[v]
            if l1[v] == 0.0 or violation(slope, x[v], l1[v]) > max(0.2 * worst, 0.7 * accuracy):
                row = H[v]
                curvature = row[v] + l2[v]
                aim = curvature * x[v] - slope
                moves = abs(aim) > l1[v] and curvature > 0.0
                new = (aim - np.sign(aim) * l1[v]) / curvature if moves else 0.0
                change, x[v], work = new - x[v], new, work + of_update
                for u in range(size):
                    g[u] += change * row[u]
        if not worst > accuracy:
            return True, work
        work += 4 * of_update


@inner
def _newton_steps(H: Array, factor: Factor, x: Array, g: Array, l1: Array, l2: Array) -> float:
    """Move to the minimiser that keeps the signs, in place, dropping what reaches 0. Return the work."""
    size, work, is_used = len(x), 0.0, np.empty(len(x), np.bool_)
    pulls, right = np.empty(size), np.empty(size)
    while True:
        used = 0
        for v in range(size):
            is_used[v], pulls[v] = x[v] != 0.0 or l1[v] == 0.0, l1[v] * np.sign(x[v])
            right[v], used = -g[v] - l2[v] * x[v] - pulls[v], used + is_used[v]
        work += renew(factor, H, l2, is_used) + used * (size + used + 200) / 10
        stops, is_convex = _walk(H, x, g, l2, pulls, right, solve(factor, right))
        if not is_convex:  # Rounding has left the model with no minimum, so it is stiffened.
            factor.rows[0] = 0
            for v in range(size):
                H[v, v] *= 1 + 4 * floor_of(H)
        if not (stops and is_convex) or work > 4 * work_of_factorising(used):
            return work


@inlined
def _walk(H: Array, x: Array, g: Array, l2: Array, pulls: Array, right: Array, p: Array) -> tuple[int, bool]:
    """Go along p for as long as that gains. A variable that reaches 0 stops there, and the others go on.

    `pulls` is the L1 norm's gradient, and `right` is minus the whole gradient. Return the number of stops,
    and whether the model was convex on the way.
    """
    size, left, image = len(x), LONGEST, np.zeros(len(x))
    for v in range(size):
        row, moved = H[v], p[v]
        for u in range(size if moved else 0):
            image[u] += moved * row[u]
    for stops in range(size):
        gain, curvature, last = 0.0, 0.0, -1
        for v in range(size):
            gain, curvature = gain + right[v] * p[v], curvature + p[v] * (image[v] + l2[v] * p[v])
        if not (0.0 < gain < np.inf and abs(curvature) < np.inf):
            return stops, True
        length = gain / curvature if curvature * left > gain else left
        for v in range(size):
            if pulls[v] * (x[v] + length * p[v]) < 0.0:
                length, last = max(-x[v] / p[v], 0.0), v
        if last < 0 and curvature < 0.0:
            return stops, False
        for v in range(size):
            x[v], g[v] = x[v] + length * p[v], g[v] + length * image[v]
            right[v] -= length * (image[v] + l2[v] * p[v])
        if last < 0:
            return stops, True
        row, moved, left = H[last], p[last], left - length
        x[last] = p[last] = 0.0
        for u in range(size):
            image[u] -= moved * row[u]
    return size, True
