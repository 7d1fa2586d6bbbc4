"""The objective and a lower bound from one evaluation of the risk, with no further pass.

The derivatives a = l′(f) are dual feasible. They give the plane offset + ⟨g, w⟩ + ⟨r, b⟩ under the risk, and
the least value of that plane plus the regularizer is a bound if r = 0.

To cancel r, the plane is mixed with planes that the first pass found at w = 0, one for each group of rows:
those with a negative or a positive derivative, or those of each class. A row's mixed dual variable is a
convex combination of feasible ones. Under the L1 norm it is then scaled by t ≤ 1 until the gradient is in the
dual ball. A loss with curvature at most γ has a conjugate that is 1/γ strongly convex, so this costs less
than the share 1 − t of the offset, by t(1 − t)·mean(a²)/(2γ).

Where features are unpenalised, the means come adjusted for a scaling of the rows that cancels their gradient
and r together, and nothing is mixed.
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.methods.auto.working_set.passes import OFFSET, OFFSET_SIZE, RISK, SLOPE_SIZE, SQUARES
from solvers.runtime.compiled import vector_kernel

#: The rows of what `certify` returns.
OBJECTIVE, BOUND, NORM = range(3)


class Constants(NamedTuple):
    outputs: int
    width: int
    intercept: bool
    curvature: float
    #: The relative rounding error of a mean over the rows.
    rounding: float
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
    points, columns = x.shape[1], x.shape[1] * given.width
    found, mixtures = np.zeros((3, points)), np.zeros((len(given.totals), columns))
    # For each point: the mixed plane's offset and weight, and then the same for each column of the gradient.
    planes, limits, slacks = np.empty((2, points)), np.empty(columns), np.empty(columns)
    for point in range(points):
        norm = square = 0.0
        for v in range(len(x) - given.width):
            factor = own_factors[v] if len(factors) else 1.0
            norm, square = norm + factor * abs(x[v, point]), square + factor * x[v, point] ** 2
        found[NORM, point] = l1[point] * norm
        found[OBJECTIVE, point] = means[RISK, point] + l1[point] * norm + l2[point] * square / 2
        planes[0, point], planes[1, point], slack = _mixed_plane(gradient, means, point, given, mixtures)
        for column in range(point * given.width, (point + 1) * given.width):
            limits[column], slacks[column] = l1[point] * planes[1, point], slack
    largest, excess = _past_the_limits(gradient.reshape(-1), limits, slacks, sizes, parts, factors, mixtures)
    for point in range(points):
        offset, weight, steepest, beyond = planes[0, point], planes[1, point], 0.0, 0.0
        for column in range(point * given.width, point * given.width + given.outputs):
            steepest, beyond = max(steepest, largest[column] / weight), beyond + excess[column] / weight**2
        spread = (
            max(math.sqrt(max(means[SQUARES, point], 0.0)) - (weight - 1) * given.first_size, 0.0) / weight
        )
        t = l1[point] / steepest if steepest > l1[point] else 1.0
        bound = t * offset + t * (1 - t) * spread**2 / (2 * given.curvature)
        if l2[point] > 0.0:
            bound = max(bound, offset - beyond / (2 * l2[point]) * (1 + 1e-9))
        # No loss is negative. An overflow anywhere above leaves only that bound.
        found[BOUND, point] = bound * (1 - 1e-14) if bound > 0.0 and beyond + weight < math.inf else 0.0
    return found


@inlined
def _mixed_plane(
    gradient: Array, means: Array, point: int, given: Constants, mixtures: Array
) -> tuple[float, float, float]:
    """Fill in the multiple of each group's part that is added to each column of the point's gradient.

    Return the mixed plane's offset, the total weight by which that sum is to be divided, and how far rounding
    can have moved an entry of it, over the feature's size.
    """
    K, totals, offset, least, most, doubt = given.outputs, given.totals, means[OFFSET, point], 0.0, 0.0, 0.0
    amounts = np.zeros(len(totals))
    for group in range(len(totals) if given.intercept else 0):
        r = gradient[len(gradient) - given.width + (group if K > 1 else 0), point]
        amounts[group] = r / totals[group] if K > 1 else max(-r / totals[group], 0.0)
        least, doubt = min(least, amounts[group]), max(doubt, 2 * given.rounding / abs(totals[group]))
    for group in range(len(totals)):
        amount = amounts[group] - least
        most, offset = max(most, amount), offset - amount * totals[group] * given.first_intercept
        for k in range(K):
            mixtures[group, point * given.width + k] = amount * (totals[k] - (k == group) if K > 1 else 1.0)
    size = means[SLOPE_SIZE, point] + most * given.first_size
    # What rounding leaves of r would need a further mixture of this weight, with an unknown group.
    doubt *= size
    offset -= (given.rounding + doubt) * (means[OFFSET_SIZE, point] + 2 * means[RISK, point])
    offset -= (given.rounding * most + doubt) * given.first_size * abs(given.first_intercept)
    return offset / (1 + most), 1 + most, given.rounding * size + doubt * (size + given.first_size)


@inlined
def _past_the_limits(
    gradient: Array, limits: Array, slacks: Array, sizes: Array, parts: Array, factors: Array, mixtures: Array
) -> tuple[Array, Array]:
    """For each column of the mixed gradient, the largest magnitude past its limit, and the squared excess."""
    columns = len(limits)
    largest, excess, slopes = np.zeros(columns), np.zeros(columns), np.empty(256)
    for first in range(0, len(sizes), len(slopes)):
        count, own = min(len(slopes), len(sizes) - first), gradient[first * columns :]
        for column in range(columns):
            top, total, count_past = 0.0, 0.0, 0
            for j in range(count):
                slopes[j] = own[np.uint64(j * columns + column)]
            for group in range(len(parts)):
                part, multiple = parts[group, first:], mixtures[group, column]
                for j in range(count if multiple != 0.0 else 0):
                    slopes[j] += multiple * part[j]
            own_sizes, slack, limit = sizes[first:], slacks[column], limits[column]
            for j in range(count):
                factor = factors[np.uint64(first + j)] if len(factors) else 1.0
                slope = abs(slopes[j]) + slack * own_sizes[j]
                slopes[j] = slope = slope if not len(factors) else slope / factor if factor else 0.0
                total += 0.0 if slope <= limit else factor * (slope - limit) ** 2
                count_past += not slope <= limit
            for j in range(count if count_past else 0):
                top = top if top > slopes[j] else slopes[j]
            largest[column], excess[column] = max(largest[column], top), excess[column] + total
    return largest, excess
