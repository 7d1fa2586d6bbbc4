"""The compiled passes over the data. Each reads the rows from `start` to `stop`, so threads can share it."""

import numpy as np

from solvers.linalg.blocks import LANES, aligned, block_combine, block_scores
from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.registers import add_to, load, store, vector_of
from solvers.linalg.rows import DenseRows, Rows, row_entry, row_span
from solvers.losses.block_function import FIRST, LABEL, PADDING, SCORE, SECOND, VALUE, evaluate_block
from solvers.losses.row_function import RowFunction
from solvers.runtime.compiled import vector_kernel

#: The weighted means that a pass returns, of l, of l − a·f and its magnitude, and of a², where a = l′(f).
#: The last row is the size of the terms whose sum is a, to which its rounding errors are proportional.
RISK, OFFSET, OFFSET_SIZE, SQUARES, SLOPE_SIZE = range(5)
BLOCK_SCORES = 1024  # A block of so many scores stays in the first-level cache.


@vector_kernel
def evaluate(
    rows: Rows,
    y: Array,
    weights: Array,
    loss: RowFunction,
    outputs: int,
    block_rows: int,
    reads_data: bool,
    damping: float,
    x: Array,
    gradient: Array,
    slopes: Array,
    curvatures: Array,
    start: int,
    stop: int,
) -> Array:
    """Add the risk's gradient at x to `gradient`, and return the means for each column of x.

    The intercepts are the last row of x. `curvatures`, and `slopes` unless it is empty, get each score's
    second derivative and weighted first derivative. Without `reads_data`, the weights in x count as 0.

    A row that is badly fitted can be almost flat, and a Newton step would overshoot. So its curvature is at
    least `damping` times its slope, and class probabilities lean towards the true class, at most half way.
    """
    width = 1 if x.ndim == 1 else x.shape[-1]
    lean = min(damping / 4, 0.5)
    span, stride = max(width, LANES), (block_rows // LANES + 2) * LANES * width
    block = aligned(6 * stride + 6 * span)
    scores, labels = block[SCORE * stride :], block[LABEL * stride :]
    first, second, row_weights = block[FIRST * stride :], block[SECOND * stride :], block[5 * stride :]
    intercepts, totals = block[6 * stride :], block[6 * stride + span :]
    for k in range(span):
        intercepts[k] = x.flat[x.size - width + k % width] if outputs == 1 or k < outputs else PADDING
    for top in range(start, stop, block_rows):
        count = min(block_rows, stop - top)
        size, own_y, own_weights = count * width, y[top:], weights[top:]
        if reads_data:
            block_scores(rows, top, count, x, scores)
        for lane in range(0, span, LANES):
            intercept = load(intercepts, lane, LANES)
            for r, at in enumerate(range(lane, size, span)):
                store(scores, at, intercept + load(scores, at, LANES) if reads_data else intercept)
                if x.ndim == 2:
                    store(labels, at, vector_of(own_y[r], LANES))
        if x.ndim == 1:
            for r in range(count):
                labels[r], row_weights[r] = own_y[r], own_weights[r]
            store(row_weights, count, vector_of(0.0, LANES))
        evaluate_block(loss, block, size, stride, outputs)
        own_curvatures, own_slopes = curvatures[top * width :], slopes[top * width :]
        for k in range(size):
            least = damping * abs(first[k])
            floored = second[k] if second[k] > least else least
            own_curvatures[k] = floored if outputs == 1 else second[k] - lean * first[k]
        for lane in range(0, span, LANES):
            risk = offsets = sizes = squares = sums = zero = vector_of(0.0, LANES)
            for r, at in enumerate(range(lane, size, span)):
                weight = load(row_weights, at, LANES) if x.ndim == 1 else vector_of(own_weights[r], LANES)
                value = load(block, VALUE * stride + at, LANES)
                derivative = load(first, at, LANES)
                offset = weight * (value - derivative * load(scores, at, LANES))
                slope = weight * derivative
                risk = risk + weight * value
                offsets = offsets + offset
                sizes = sizes + max(offset, zero - offset)
                squares, sums = squares + slope * derivative, sums + slope
                store(first, at, slope)
            at = lane
            for total in (risk, offsets, sizes, squares, sums):
                add_to(totals, at, total)
                at += span
        for k in range(size if len(slopes) else 0):
            own_slopes[k] = first[k]
        for k in range(size, size + 3 * width):
            first[k] = 0.0
        if reads_data:
            block_combine(rows, top, count, first, gradient)
    means = np.zeros((5, width if outputs == 1 else 1))
    for lane in range(span):
        gradient.flat[x.size - width + lane % width] += totals[4 * span + lane]
        for which in range(4):
            means[which, lane % means.shape[1]] += totals[which * span + lane]
    for point in range(means.shape[1]):
        means[SLOPE_SIZE, point] = np.sqrt(means[SQUARES, point])
    return means


@vector_kernel
def combine(rows: Rows, slopes: Array, gradient: Array, start: int, stop: int) -> None:
    """Add Xᵀ·slopes to `gradient`. The slopes are flat."""
    width = gradient.size // len(gradient)
    whole = (stop - start) // 4 * 4
    rest = np.zeros(4 * width)
    for k in range((stop - start - whole) * width):
        rest[k] = slopes[(start + whole) * width + k]
    block_combine(rows, start, whole, slopes[start * width :], gradient)
    block_combine(rows, start + whole, stop - start - whole, rest, gradient)


@vector_kernel
def column_sums(
    rows: Rows, weights: Array, groups: Array, factors: Array, out: Array, start: int, stop: int
) -> None:
    """Each column's weighted sum, that of its squares, and then its sum with `factors` over each group.

    The last column of `out` is for a feature that is always 1, and gets only the sums over the groups.
    """
    means, squares = out[0], out[1]
    for i in range(start, stop):
        first, last = row_span(rows, i)
        weight, factor, own = weights[i], factors[i], out[2 + groups[i]]
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            means[j] += weight * value
            squares[j] += weight * value * value
            own[j] += factor * value
        own[-1] += factor


@vector_kernel
def dense_column_sums(
    rows: DenseRows, weights: Array, groups: Array, factors: Array, out: Array, start: int, stop: int
) -> None:
    """The same, from four rows of one group at a time, since writing the sums is most of the work."""
    X, kinds = rows.values, len(out) - 2
    waiting, counts = np.zeros((kinds, 4), np.uint64), np.zeros(kinds, np.int64)
    for i in range(start, stop + kinds):  # The further turns take what is left of each group.
        group = np.int64(groups[i]) if i < stop else i - stop
        waiting[group, counts[group]] = min(i, stop - 1)
        count = counts[group] = counts[group] + (i < stop)
        for j in range(0, X.shape[1] if X.shape[1] < 256 else 0, LANES):
            prefetch(X, i * X.shape[1] + 1024 + j)
        if count == 4 or (i >= stop and count):
            p, q, s, t = waiting[group, 0], waiting[group, 1], waiting[group, 2], waiting[group, 3]
            a = weights[p]
            b = weights[q] * (count > 1)
            c = weights[s] * (count > 2)
            d = weights[t] * (count > 3)
            e = factors[p]
            f = factors[q] * (count > 1)
            g = factors[s] * (count > 2)
            h = factors[t] * (count > 3)
            own, counts[group] = np.uint64(2 + group), 0
            for j in range(X.shape[1]):
                u, v, w, z = X[p, j], X[q, j], X[s, j], X[t, j]
                out[0, j] += a * u + b * v + c * w + d * z
                out[1, j] += a * u * u + b * v * v + c * w * w + d * z * z
                out[own, j] += e * u + f * v + g * w + h * z
            out[own, X.shape[1]] += e + f + g + h


@vector_kernel
def diagonal(rows: Rows, weights: Array, curvatures: Array, out: Array, start: int, stop: int) -> None:
    """Add Σ weightᵢ·curvatureᵢ·xᵢⱼ² for each of `LANES` points. The last row is the intercept's."""
    own = np.empty(LANES)
    for i in range(start, stop):
        for lane in range(LANES):
            own[lane] = weights[i] * curvatures[i, lane]
        (first, last), scaled = row_span(rows, i), load(own, 0, LANES)
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            add_to(out, np.int64(j) * LANES, value * value * scaled)
        add_to(out, out.size - LANES, scaled)
