"""Minimising a quadratic with a dense Hessian, plus Σ l1ᵥ·|xᵥ| + ½·l2ᵥ·xᵥ²."""

import numpy as np

from solvers.linalg.data import Array
from solvers.methods.auto.working_set.factor import (
    ROWS,
    SWEPT,
    Factor,
    floor_of,
    renew,
    solve,
    work_of_renewal,
)
from solvers.methods.coordinate.lasso import violation
from solvers.runtime.compiled import vector_kernel
from solvers.runtime.interrupts import checkpoint

#: Coordinate descent and Newton's method on the non-zeros take at most so many turns.
TURNS = 24
STALE_TURNS = 4  # The ridges change under a factor that is kept, so after each so many turns it is made anew.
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


def minimise(H: Array, factor: Factor, terms: Array, accuracies: Array) -> float:
    """Move each point's x, and the quadratic's gradient g with it, to that point's accuracy.

    Return the work of the factorisations and of the sweeps between them, in the units of `Costs`.
    """
    follows = len(accuracies) > 1 and bool((terms[:2] == terms[:2, :1]).all())
    point, turns, total = 0, 0, 0.0
    while point < len(accuracies):
        checkpoint()
        point, turns, work = minimise_from(point, turns, follows, H, factor, terms, accuracies)
        total += work
    return total


@vector_kernel
def minimise_from(
    point: int, turns: int, follows: bool, H: Array, factor: Factor, terms: Array, accuracies: Array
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
        is_done, swept = _descend(*given, accuracies[point])
        work, turns = work + swept, turns + 1
        if not is_done:
            work += _newton_steps(*given, turns % STALE_TURNS == 0)
        if is_done or turns == TURNS:
            point, turns = point + 1, 0
    return point, turns, work


@vector_kernel
def _descend(
    H: Array, factor: Factor, x: Array, g: Array, l1: Array, l2: Array, accuracy: float
) -> tuple[bool, float]:
    """Coordinate descent, on x and the model's gradient g in place. Return whether it reached the accuracy.

    A sweep passes over the variables that are far nearer to optimal than the worst. It stops when its updates
    have cost about as much as a factorisation would. Each sweep updates the unpenalised variables.
    """
    size, work, of_update = len(x), 0.0, (len(x) + 30) / 10
    while True:
        worst, used, changes = 0.0, 0, 0
        for v in range(size):
            off = violation(g[v] + l2[v] * x[v], x[v], l1[v])
            worst, used = off if off > worst else worst, used + (x[v] != 0.0)
            changes += (x[v] != 0.0) != (factor.places[v] >= 0)
        excess = work - used * of_update
        renewal = min(work_of_renewal(used, changes if factor.counts[ROWS] else size))
        if worst > accuracy and work and (not changes or excess + factor.counts[SWEPT] > renewal):
            factor.counts[SWEPT] = 0.0
            return False, work
        for v in range(size):
            slope = g[v] + l2[v] * x[v]
            if l1[v] == 0.0 or violation(slope, x[v], l1[v]) > max(0.2 * worst, 0.7 * accuracy):
                row = H[v]
                curvature = row[v] + l2[v]
                aim = curvature * x[v] - slope
                new = (
                    (aim - np.sign(aim) * l1[v]) / curvature if abs(aim) > l1[v] and curvature > 0.0 else 0.0
                )
                change, x[v], work = new - x[v], new, work + of_update
                for u in range(size):
                    g[u] += change * row[u]
        if not worst > accuracy:
            factor.counts[SWEPT] += max(excess, 0.0)
            return True, work
        work += 4 * of_update


@vector_kernel
def _newton_steps(H: Array, factor: Factor, x: Array, g: Array, l1: Array, l2: Array, anew: bool) -> float:
    """Move to the minimiser that keeps the signs, in place. Return the work.

    A variable that reaches 0 stops there, and the others go on for as long as they gain. A new step follows.
    """
    size, work, is_used, right = len(x), 0.0, np.empty(len(x), np.bool_), np.empty(len(x))
    while True:
        used, stops, left, image = 0, 0, 1.5, np.zeros(size)
        for v in range(size):
            is_used[v] = x[v] != 0.0 or l1[v] == 0.0
            right[v], used = -g[v] - l2[v] * x[v] - (l1[v] if x[v] > 0.0 else -l1[v]), used + is_used[v]
        work += renew(factor, H, l2, is_used, anew and not work) + used * (size + used + 200) / 10
        p = solve(factor, right)
        for v in range(size):
            row, moved = H[v], p[v]
            for u in range(size if is_used[v] else 0):
                image[u] += moved * row[u]
        while True:
            gain, curvature, last = 0.0, 0.0, -1
            for v in range(size):
                gain, curvature = gain + right[v] * p[v], curvature + p[v] * (image[v] + l2[v] * p[v])
            length = gain / curvature if curvature * left > gain else left
            if not (gain > 0.0 and abs(length * curvature) < np.inf):
                break
            for v in range(size):
                if l1[v] > 0.0 and x[v] * (x[v] + length * p[v]) < 0.0:
                    length, last = -x[v] / p[v], v
            if (
                last < 0 and curvature < 0.0
            ):  # Rounding has left the model with no minimum, so it is stiffened.
                for v in range(size):
                    H[v, v] *= 1 + 4 * floor_of(H)
                factor.counts[ROWS] = 0
                return work
            for v in range(size):
                x[v], g[v] = x[v] + length * p[v], g[v] + length * image[v]
                right[v] -= length * (image[v] + l2[v] * p[v])
            if last < 0:
                break
            left -= length
            row, moved, x[last], p[last], stops = H[last], p[last], 0.0, 0.0, stops + 1
            for u in range(size):
                image[u] -= moved * row[u]
        if not stops or work > 4 * work_of_renewal(used, 0)[1]:
            return work
