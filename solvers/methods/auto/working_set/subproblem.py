"""Minimising a quadratic with a dense Hessian, plus Σ l1ᵥ·|xᵥ| + ½·l2ᵥ·xᵥ²."""

import numpy as np

from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.methods.coordinate.lasso import violation
from solvers.runtime.compiled import vector_kernel
from solvers.runtime.interrupts import checkpoint

#: Coordinate descent and Newton's method on the non-zeros take at most so many turns.
TURNS = 12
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


def minimise(H: Array, terms: Array, accuracies: Array) -> float:
    """Move each point's x, and the quadratic's gradient g with it, to that point's accuracy.

    Return the work of the factorisations and of the sweeps between them, in the units of `Costs`.
    """
    follows = len(accuracies) > 1 and bool((terms[:2] == terms[:2, :1]).all())
    point, turns, total = 0, 0, 0.0
    while point < len(accuracies):
        checkpoint()
        point, turns, work = minimise_from(point, turns, follows, H, terms, accuracies)
        total += work
    return total


@vector_kernel
def minimise_from(
    point: int, turns: int, follows: bool, H: Array, terms: Array, accuracies: Array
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
        if turns == TURNS or _descend(H, x[point], g[point], l1[point], l2[point], accuracies[point]):
            point, turns = point + 1, 0
        else:
            used = _newton_step(H, x[point], g[point], l1[point], l2[point])
            work, turns = work + used**3 / 100 + 6 * used**2, turns + 1
    return point, turns, work


@vector_kernel
def _descend(H: Array, x: Array, g: Array, l1: Array, l2: Array, accuracy: float) -> bool:
    """Coordinate descent, on x and the model's gradient g in place. Return whether it reached the accuracy.

    A sweep passes over the variables that are far nearer to optimal than the worst. It stops when its updates
    have cost about as much as a factorisation would. Each sweep updates the unpenalised variables.
    """
    size, updates = len(x), 0
    while True:
        worst, used = 0.0, 0
        for v in range(size):
            off = violation(g[v] + l2[v] * x[v], x[v], l1[v])
            worst, used = off if off > worst else worst, used + (x[v] != 0.0)
        for v in range(size):
            slope = g[v] + l2[v] * x[v]
            if l1[v] == 0.0 or violation(slope, x[v], l1[v]) > max(0.2 * worst, 0.7 * accuracy):
                row = H[v]
                curvature = row[v] + l2[v]
                aim = curvature * x[v] - slope
                new = (
                    (aim - np.sign(aim) * l1[v]) / curvature if abs(aim) > l1[v] and curvature > 0.0 else 0.0
                )
                change, x[v], updates = new - x[v], new, updates + 1
                for u in range(size):
                    g[u] += change * row[u]
        if not worst > accuracy:
            return True
        updates += 4
        if updates * (size + 30) > used**3 / 20 + 25 * used**2 + 3000:
            return False


@vector_kernel
def _newton_step(H: Array, x: Array, g: Array, l1: Array, l2: Array) -> int:
    """Move towards the minimiser that keeps the signs, in place. Return the number of variables in use.

    The variables that the step takes through 0 stop there. Where that does not pay, the step is shortened.
    """
    at, size = np.empty(len(x), np.uint32), 0
    for v in range(len(x)):
        at[size] = v
        size += x[v] != 0.0 or l1[v] == 0.0
    block = np.empty((size, size), H.dtype)
    ridges = np.empty(size)
    right = np.empty(size)
    step = np.empty(size)
    for a in range(size):
        v, row = at[a], block[a]
        for b in range(a + 1):
            row[b] = H[v, at[b]]
        ridges[a], right[a] = l2[v], -g[v] - l2[v] * x[v] - (l1[v] if x[v] > 0.0 else -l1[v])
    p, first = substitute(factorise(block, ridges), right), 1.0
    for a in range(size):
        if l1[at[a]] > 0.0 and x[at[a]] * (x[at[a]] + first * p[a]) < 0.0:
            first = -x[at[a]] / p[a]
    for longest in (1.0, 0.5, 0.2, 0.05, 0.01, 0.0):
        length, change = max(longest, first), 0.0
        for a in range(size):
            old, row, image = x[at[a]], block[a], 0.0
            stops = l1[at[a]] > 0.0 and old * p[a] < 0.0 and -old / p[a] <= length
            step[a] = -old if stops else length * p[a]
            for b in range(a):
                image += row[b] * step[b]
            change += step[a] * (image + (row[a] + ridges[a]) * step[a] / 2 - right[a])
        if change < 0.0:
            for a in range(size):
                row, moved = H[at[a]], step[a]
                x[at[a]] += moved
                for u in range(len(g)):
                    g[u] += moved * row[u]
        if change < 0.0 or length == first:
            break
    return size
