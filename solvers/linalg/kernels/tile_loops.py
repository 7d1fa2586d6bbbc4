"""The compiled loops behind `solvers.linalg.kernels.tiles`.

A panel holds as many points as a vector has lanes, feature by feature. A group holds four points, as a list
of features with four values each. A tile is the kernel between a group and a panel.
"""

from typing import TypeAlias

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.registers import WIDEST, add_to, load, multiply_add, power_of_two, store, vector_of
from solvers.runtime.compiled import kernel, vector_kernel

#: Where each group's list starts, the features, their values, and each point's squared norm.
Groups: TypeAlias = tuple[Array, Array, Array, Array]

GROUP = 4


@vector_kernel
def measure(X: Array, centre: Array, norms: Array) -> int:
    """Find each row's squared distance from the centre, and count the entries that differ from it."""
    count = 0
    for i in range(len(X)):
        total = 0.0
        for k in range(len(centre)):
            value = X[i, k] - centre[k]
            total += value * value
            count += value != 0.0
        norms[i] = total
    return count


@kernel
def _four(rows: Array, first: int) -> tuple[int, int, int, int]:
    """Four successive rows. The last row stands in for those that are missing."""
    left = len(rows) - first
    return (
        rows[first if left > 0 else -1],
        rows[first + 1 if left > 1 else -1],
        rows[first + 2 if left > 2 else -1],
        rows[first + 3 if left > 3 else -1],
    )


@kernel
def pack_panels(X: Array, rows: Array, centre: Array, scale: float, panels: Array, norms: Array) -> None:
    """Write the points scale·(X[rows] − centre). The last is repeated to fill its panel."""
    count, d, lanes = panels.shape
    for p in range(count):
        for j in range(0, lanes, 4):  # Four lanes at a time share a cache line of the panel.
            i0, i1, i2, i3 = _four(rows, p * lanes + j)
            for k in range(d):
                c = centre[k]
                panels[p, k, j], panels[p, k, j + 1] = scale * (X[i0, k] - c), scale * (X[i1, k] - c)
                panels[p, k, j + 2], panels[p, k, j + 3] = scale * (X[i2, k] - c), scale * (X[i3, k] - c)
        total = vector_of(panels.dtype.type(0), WIDEST)
        for k in range(d):
            feature = load(panels, (p * d + k) * lanes, WIDEST)
            total = multiply_add(feature, feature, total)
        store(norms, p * lanes, total)


@kernel
def pack_groups(X: Array, rows: Array, centre: Array, scale: float, skip_zeros: bool, groups: Groups) -> None:
    """Write the same points as groups. The last is repeated to fill its group.

    Norms are summed just as inner products are, so that the distance between equal points is exactly 0.
    """
    starts, features, values, norms = groups
    at = starts[0] = np.uint64(0)
    for g in range(len(starts) - 1):
        i0, i1, i2, i3 = _four(rows, 4 * g)
        for k in range(len(centre)):
            c = centre[k]
            x0, x1, x2, x3 = X[i0, k] - c, X[i1, k] - c, X[i2, k] - c, X[i3, k] - c
            features[at] = k
            values[at, 0], values[at, 1] = scale * x0, scale * x1
            values[at, 2], values[at, 3] = scale * x2, scale * x3
            at += np.uint64((abs(x0) + abs(x1) + abs(x2) + abs(x3) != 0.0) | (not skip_zeros))
        starts[g + 1] = at
        n0 = n1 = n2 = n3 = norms.dtype.type(0)
        for t in range(starts[g], at):
            v0, v1, v2, v3 = values[t, 0], values[t, 1], values[t, 2], values[t, 3]
            n0, n1 = multiply_add(v0, v0, n0), multiply_add(v1, v1, n1)
            n2, n3 = multiply_add(v2, v2, n2), multiply_add(v3, v3, n3)
        norms[4 * g], norms[4 * g + 1], norms[4 * g + 2], norms[4 * g + 3] = n0, n1, n2, n3


@kernel
def gaussian_tiles(
    groups: Groups,
    panels: Array,
    norms: Array,
    first: int,
    stop: int,
    by_differences: bool,
    rate: float,
    weights: Array,
    sums: Array,
    slots: Array,
    table: Array,
    column_weights: Array,
    row_sums: Array,
    spare: Array,
) -> None:
    """Use K = 2^(rate·distance²), between the groups and the panels from `first` to `stop`, in three ways.

    Kᵀ·weights is added to `sums`. Row r is written to table[slots[r]], unless that slot is negative.
    K·column_weights is added to `row_sums`, unless that is empty. `spare` is a vector's worth of memory.
    """
    starts, features, values, row_norms = groups
    (_, d, lanes), zeros = panels.shape, vector_of(panels.dtype.type(0), WIDEST)
    for p in range(first, stop):
        column = p * lanes
        for g in range(len(starts) - 1):
            s0 = s1 = s2 = s3 = zeros
            if by_differences:
                for t in range(starts[g], starts[g + 1]):
                    z = load(panels, (p * d + features[t]) * lanes, WIDEST)
                    d0, d1 = z - values[t, 0], z - values[t, 1]
                    s0, s1 = multiply_add(d0, d0, s0), multiply_add(d1, d1, s1)
                    d2, d3 = z - values[t, 2], z - values[t, 3]
                    s2, s3 = multiply_add(d2, d2, s2), multiply_add(d3, d3, s3)
            else:
                for t in range(starts[g], starts[g + 1]):
                    z = load(panels, (p * d + features[t]) * lanes, WIDEST)
                    s0, s1 = multiply_add(z, values[t, 0], s0), multiply_add(z, values[t, 1], s1)
                    s2, s3 = multiply_add(z, values[t, 2], s2), multiply_add(z, values[t, 3], s3)
            total = zeros
            for r in range(4 * g, 4 * g + 4 if 4 * g + 4 < len(weights) else len(weights)):
                distance, s0, s1, s2 = s0, s1, s2, s3
                if not by_differences:
                    distance = multiply_add(distance, -2.0, load(norms, column, WIDEST) + row_norms[r])
                row = power_of_two(distance * rate)
                total = multiply_add(row, weights[r], total)
                if len(row_sums):
                    row_sums[r] += sum(row * load(column_weights, column, WIDEST))
                if slots[r] >= 0 and column + lanes <= table.shape[1]:
                    store(table, slots[r] * table.shape[1] + column, row)
                elif slots[r] >= 0:
                    store(spare, 0, row)
                    for j in range(table.shape[1] - column):
                        table[slots[r], column + j] = spare[j]
            add_to(sums, column, total)
