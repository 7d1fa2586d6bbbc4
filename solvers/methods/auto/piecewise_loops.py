"""Compiled loops over the dual variables of a piecewise loss (see `solvers.losses.piecewise`).

`form` holds the loss's low, high, κ and ε, and 1 if the interval is mirrored for y = −1.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import register_jitable

from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.rows import Rows, row_add, row_dot, row_entry, row_prefetch, row_span
from solvers.losses.piecewise import PiecewiseLoss
from solvers.methods.coordinate.rounds import AHEAD, SLOW, Round, follow, repeats
from solvers.methods.coordinate.sweeps import shuffle
from solvers.runtime.compiled import options, vector_kernel

Form: TypeAlias = tuple[float, float, float, float, float]
_inlined: Any = register_jitable(**options(forceinline=True))


def form_of(loss: PiecewiseLoss) -> Form:
    low, high, kappa, epsilon = map(float, loss.form)
    return low, high, kappa, epsilon, float(loss.task == "binary")


@_inlined
def _clip(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value


@_inlined
def _row(form: Form, y: float, score: float, a: float) -> tuple[float, float, float, float, float]:
    """A row's interval of dual variables, its loss, its part of the duality gap, and its violation.

    The violation is how far the score is from one at which a is optimal. If a rests at a corner of the
    conjugate, it is negative: minus the change of the score that would move a.
    """
    low, high, kappa, epsilon, mirrored = form
    low, high = (-high, -low) if mirrored * y < 0.0 else (low, high)
    r = score - y
    best = _clip((r - _clip(r, -epsilon, epsilon)) / (kappa + 1e-300), low, high)
    loss = best * (r - 0.5 * kappa * best) - epsilon * abs(best)
    gap = (best - a) * (r - 0.5 * kappa * (best + a)) - epsilon * (abs(best) - abs(a))
    up = r - kappa * a - (epsilon if a >= 0.0 else -epsilon) if a < high else -np.inf
    down = kappa * a - r - (epsilon if a <= 0.0 else -epsilon) if a > low else -np.inf
    return low, high, loss, gap, up if up > down else down


@vector_kernel
def survey(
    form: Form, y: Array, row_weights: Array, scores: Array, a: Array, out: Array
) -> tuple[float, float]:
    """The risk, and the loss's part of the duality gap. `out` gets the violations."""
    risk = total = 0.0
    for i in range(len(y)):
        _, _, loss, gap, out[i] = _row(form, y[i], scores[i], a[i])
        risk, total = risk + row_weights[i] * loss, total + row_weights[i] * gap
    return risk, total


@vector_kernel
def envelope(
    form: Form, mu: float, table: Array, a: Array, rates: Array, t: float, first: Array, second: Array
) -> tuple[float, float]:
    """Fill in two derivatives of the Moreau envelope, t·rates further on. Return the change of the slope
    along `rates` since the derivative was `a`, and the curvature.

    The rows of `table` are the labels, row_weights, scores and shifts. A small shift keeps its digits.
    """
    low, high, kappa, epsilon, mirrored = form
    slope, curvature, inverse = 0.0, 0.0, 1.0 / (kappa + mu)
    for i in range(len(a)):
        y, c, shift = table[0, i], table[1, i], table[3, i] + t * rates[i]
        lower, upper = (-high, -low) if mirrored * y < 0.0 else (low, high)
        above, below = _sum(table[2, i], -y, -epsilon, shift), _sum(table[2, i], -y, epsilon, shift)
        free = inverse * (above if above > 0.0 else below if below < 0.0 else 0.0)
        derivative = _clip(free, lower, upper)
        curved = inverse if (derivative == free) & ((above >= 0.0) | (below <= 0.0)) else 0.0
        first[i], second[i] = derivative, curved
        slope += c * (derivative - a[i]) * rates[i]
        curvature += c * curved * rates[i] * rates[i]
    return slope, curvature


@register_jitable(fastmath=False)
def _sum(a: float, b: float, c: float, d: float) -> float:
    """In this order."""
    return a + b + c + d


class Weights(NamedTuple):
    """w = scale·(v + τ·centre) and b = b_centre − b_scale·Σ cᵢaᵢ, where `momenta` are scale·τ."""

    w: Array
    centre: Array
    scale: float
    momenta: Array
    b: float
    b_centre: float
    b_scale: float


class Thresholded(NamedTuple):
    """With the L1 norm, w is `scales` times u = v + τ·centre soft-thresholded. `a_sum` sums the sweeps' a."""

    u: Array
    scales: Array
    tau: Array
    threshold: float
    a_sum: Array


@vector_kernel
def sweeps(
    rows: Rows,
    form: Form,
    table: Array,
    order: Array,
    plan: Round,
    weights: Weights,
    l1: Thresholded | None,
    mean: Array,
) -> tuple[int, int, float, float]:
    """Maximise over each aᵢ in `order` in turn, again and again. The centres follow after each sweep.

    Row i of `table` is (aᵢ, yᵢ, cᵢ, the dual's curvature in aᵢ), so that one cache line holds them all.
    Return the numbers of sweeps and visits, the last sweep's margin, and the mean of b.
    """
    w, centre, scale, momenta, b, b_centre, b_scale = weights
    active, count, visits, margin, b_mean = len(order), 0, 0, np.inf, b
    slow, slow_count, left, large = np.empty(len(order) + 1, np.int64), 0, 0, np.inf
    while True:
        batch = slow[:slow_count] if left else order[:active]
        shuffle(batch, plan.seed + visits)
        kept, moved, gap, squares, heavy, found = 0, 1, 0.0, 0.0, 0.0, 0
        for k in range(len(batch)):
            i, ahead = batch[k], batch[k + AHEAD if k + AHEAD < len(batch) else k]
            prefetch(table, 4 * ahead)
            row_prefetch(rows, ahead)
            a, y, c, curvature = table[i, 0], table[i, 1], table[i, 2], table[i, 3] / plan.relax
            inverse, score = 1.0 / (form[2] + curvature + 1e-300), row_dot(rows, i, w) + b
            low, high, _, row_gap, violation = _row(form, y, score, a)
            if not left:
                order[kept] = slow[found] = i
                kept += violation >= -margin
                found += violation > large
            if violation <= 0.0:
                continue
            moved, gap, squares = moved + 1, gap + c * row_gap, squares + violation * violation
            heavy += violation * violation * (violation > large)
            free = score - y + curvature * a
            table[i, 0] = new = _clip((free - _clip(free, -form[3], form[3])) * inverse, low, high)
            step = c * (a - new)
            b += b_scale * step
            if l1 is None:
                row_add(rows, i, scale * step, w)
            else:
                (start, stop), (u, scales, _, threshold, _) = row_span(rows, i), l1
                for entry in range(start, stop):
                    j, value = row_entry(rows, i, entry)
                    u[j] = total = u[j] + step * value
                    w[j] = scales[j] * (total - _clip(total, -threshold, threshold))
        visits += len(batch)
        if left:
            left -= 1
            continue
        count, active, slow_count, large = count + 1, kept, found, SLOW * math.sqrt(squares / moved)
        left = repeats(active, found, heavy / (squares + 1e-300)) if l1 is None else 0
        margin = plan.margin + plan.shrink * math.sqrt(squares / moved)
        weight = plan.memory / (count - 1 + plan.memory)
        for j in range(len(w)):
            mean[j] += weight * (w[j] - mean[j])
        b_mean += weight * (b - b_mean)
        if l1 is not None:
            for j in range(len(w)):
                l1.u[j] = u = l1.u[j] + l1.tau[j] * (w[j] - centre[j])
                centre[j], w[j] = w[j], l1.scales[j] * (u - _clip(u, -l1.threshold, l1.threshold))
            for i in range(len(table)):
                l1.a_sum[i] += table[i, 0]
        else:
            follow(w, centre, momenta)
        if gap <= plan.goal or count >= plan.most_sweeps or visits >= plan.most_visits:
            return count, visits, margin, b_mean
        b, b_centre = 2 * b - b_centre, b
