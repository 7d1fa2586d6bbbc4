"""The objective and a lower bound from one evaluation of the risk, with no further pass.

The derivatives a = l′(f) are dual feasible. They give the plane offset + ⟨g, w⟩ + ⟨r, b⟩ under the risk, and
the least value of that plane plus the regularizer is a bound if r = 0.

To cancel r, the plane is mixed with planes that the first pass found at w = 0, one for each group of rows:
those with a negative or a positive derivative, or those of each class. A row's mixed dual variable is a
convex combination of feasible ones. Under the L1 norm it is then scaled by t ≤ 1 until the gradient is in the
dual ball. A loss with curvature at most γ has a conjugate that is 1/γ strongly convex, so this costs less
than the share 1 − t of the offset, by t(1 − t)·mean(a²)/(2γ).

Where a feature is unpenalised, its gradient would have to be cancelled too. The bound is then only an
estimate, which says when the problem's own bound is worth its cost.
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.linalg.data import Array
from solvers.methods.auto.working_set.passes import OFFSET, OFFSET_SIZE, RISK, SLOPE_SIZE, SQUARES
from solvers.runtime.compiled import inner, vector_kernel

#: The rows of what `certify` returns.
OBJECTIVE, BOUND, NORM = range(3)
#: To cancel an unpenalised feature's gradient, some derivative has to shrink by about this multiple of it.
LEVERAGE = 10.0


class Constants(NamedTuple):
    outputs: int
    width: int
    intercept: bool
    curvature: float
    #: The relative rounding error of a mean over the rows, and of r, which is summed block by block.
    rounding: float
    blocked_rounding: float
    #: The root mean square of the derivatives at w = 0, and for one output the intercept there.
    first_size: float
    first_intercept: float
    #: The sum of each group's weighted derivatives at w = 0, or for several outputs each class's frequency.
    totals: Array


@vector_kernel
def certify(
    x: Array,
    gradient: Array,
    means: Array,
    l1: Array,
    l2: Array,
    sizes: Array,
    parts: Array,
    factors: Array,
    own_factors: Array,
    given: Constants,
) -> Array:
    """A column for each point. x may leave out features that are 0, and the bound is for the gradient's.

    `factors` are those of the gradient's features, and `own_factors` of x's. They are empty if all are 1.
    """
    points, K, width = x.shape[1], given.outputs, given.width
    found, amounts, mixed = np.empty((3, points)), np.empty(len(parts)), np.empty(len(sizes))
    for point in range(points):
        norm = square = 0.0
        for v in range(len(x) - width):
            factor = own_factors[v // width] if len(factors) else 1.0
            norm, square = norm + factor * abs(x[v, point]), square + factor * x[v, point] * x[v, point]
        for v in range(len(x) - width, len(x)):  # A loss may take a score of NaN for a perfect one.
            norm += 0.0 * x[v, point]
        offset, weight, slack = _mixed_plane(gradient, means, point, given, amounts)
        for j in range(len(sizes)):
            mixed[j] = amounts[0] * parts[0, j]
        for group in range(1, len(parts)):
            for j in range(len(sizes)):
                mixed[j] += amounts[group] * parts[group, j]
        # The mixed gradient's largest entry over its factor, and its squared distance from the dual ball.
        limit = steepest = l1[point] * weight
        beyond = free = 0.0
        for k in range(K):
            common, own = (given.totals[k], amounts[k]) if K > 1 else (1.0, 0.0)
            for j in range(len(sizes)):
                slope = gradient[np.uint64(j * width + k), point] + common * mixed[j] - own * parts[k, j]
                slope, factor = abs(slope) + slack * sizes[j], factors[j] if len(factors) else 1.0
                if factor == 0.0:
                    free = max(free, slope / (sizes[j] + 1e-300))
                elif not slope <= limit * factor:
                    slope /= factor
                    steepest = max(steepest, slope)
                    beyond = beyond + factor * (slope - limit) * (slope - limit)
        spread = (
            max(math.sqrt(max(means[SQUARES, point], 0.0)) - (weight - 1) * given.first_size, 0.0) / weight
        )
        t = limit / steepest if steepest > limit else 1.0
        bound = t * offset + t * (1 - t) * spread * spread / (2 * given.curvature)
        if l2[point] > 0.0:
            bound = max(bound, offset - beyond / (2 * l2[point] * weight * weight) * (1 + 1e-9))
        found[OBJECTIVE, point] = means[RISK, point] + l1[point] * norm + l2[point] * square / 2
        if free:
            bound = min(bound, found[OBJECTIVE, point]) * max(1 - LEVERAGE * free / (spread + 1e-300), 0.0)
        # No loss is negative. An overflow anywhere above leaves only that bound.
        found[BOUND, point] = bound * (1 - 1e-14) if bound > 0.0 and beyond + weight < math.inf else 0.0
        found[NORM, point] = l1[point] * norm
    return found


@inner
def _mixed_plane(
    gradient: Array, means: Array, point: int, given: Constants, amounts: Array
) -> tuple[float, float, float]:
    """Fill in how much of each group's plane is added to the point's.

    Return the mixed plane's offset, the total weight by which that sum is to be divided, and how far rounding
    can have moved an entry of its gradient, over the feature's size.
    """
    K, totals, offset, least, most, rarest = (
        given.outputs,
        given.totals,
        means[OFFSET, point],
        0.0,
        0.0,
        math.inf,
    )
    for group in range(len(totals)):
        amounts[group] = 0.0
        if given.intercept:
            r = gradient[len(gradient) - given.width + (group if K > 1 else 0), point]
            amounts[group] = r / totals[group] if K > 1 else max(-r / totals[group], 0.0)
            least, rarest = min(least, amounts[group]), min(rarest, abs(totals[group]))
    for group in range(len(totals)):
        amount = amounts[group] = amounts[group] - least
        most, offset = max(most, amount), offset - amount * totals[group] * given.first_intercept
    size = means[SLOPE_SIZE, point] + most * given.first_size
    # What rounding leaves of r would need a further mixture of this weight, with an unknown group.
    left = given.blocked_rounding * means[SLOPE_SIZE, point] + given.rounding * most * given.first_size
    doubt = 2 * left / rarest
    # Over a class's frequency, the terms of its r sum in size to at most 2 + most, and the planes' to 2·most.
    doubt = min(doubt, 2 * given.rounding * (2 + 3 * most)) if K > 1 else doubt
    offset -= (given.rounding + doubt) * (means[OFFSET_SIZE, point] + 2 * means[RISK, point])
    offset -= (given.rounding * most + doubt) * given.first_size * abs(given.first_intercept)
    return offset / (1 + most), 1 + most, given.rounding * size + doubt * (size + given.first_size)
