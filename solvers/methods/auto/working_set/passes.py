"""The compiled passes over the data. Each reads the rows from `start` to `stop`, so threads can share it."""

import numpy as np

from solvers.linalg.blocks import LANES, block_combine, block_scores
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined, vector_add, vector_load, vector_store
from solvers.linalg.rows import Rows, row_entry, row_span
from solvers.losses.block_function import FIRST, LABEL, SCORE, SECOND, VALUE, evaluate_block
from solvers.losses.row_function import RowFunction
from solvers.runtime.compiled import kernel, vector_kernel

#: The weighted means that a pass returns, of l, of l − a·f and its magnitude, and of a², where a = l′(f).
#: The last row is the size of the terms whose sum is a, to which its rounding errors are proportional.
RISK, OFFSET, OFFSET_SIZE, SQUARES, SLOPE_SIZE = range(5)
BLOCK_SCORES = 256  # A block's ten arrays of this length stay in the first-level cache.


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
    least `damping` times its slope, and class probabilities lean that far towards the true class.
    """
    width = 1 if x.ndim == 1 else x.shape[-1]
    stride = (block_rows + LANES) * width
    block, totals = np.zeros(5 * stride), np.zeros((5, stride))
    scores, labels = block[SCORE * stride :], block[LABEL * stride :]
    values, first, second = block[VALUE * stride :], block[FIRST * stride :], block[SECOND * stride :]
    intercepts, row_weights = np.empty(stride), np.empty(stride)
    for k in range(stride):
        intercepts[k] = x.flat[x.size - width + k % width]
    for top in range(start, stop, block_rows):
        count = min(block_rows, stop - top)
        size, own_y, own_weights = count * width, y[top:], weights[top:]
        if reads_data:
            block_scores(rows, top, count, x, scores)
        for k in range(size):
            scores[k] = intercepts[k] + (scores[k] if reads_data else 0.0)
        if x.ndim == 1:
            for r in range(count):
                labels[r], row_weights[r] = own_y[r], own_weights[r]
        else:
            for r in range(count):
                for k in range(np.uint64(r * width), np.uint64((r + 1) * width)):
                    labels[k], row_weights[k] = own_y[r], own_weights[r]
        evaluate_block(loss, block, size, stride, outputs)
        own_curvatures, own_slopes = curvatures[top * width :], slopes[top * width :]
        for k in range(size):
            least = damping * abs(first[k])
            floored = second[k] if second[k] > least else least
            own_curvatures[k] = floored if outputs == 1 else second[k] - damping / 4 * first[k]
        _accumulate(size, scores, values, first, row_weights, totals)
        for k in range(size if len(slopes) else 0):
            own_slopes[k] = first[k]
        for k in range(size, stride):
            first[k] = 0.0
        if reads_data:
            block_combine(rows, top, count, first, gradient)
    means = np.zeros((5, width if outputs == 1 else 1))
    for lane in range(width):
        for which in range(5):
            own, total = totals[which], 0.0
            for r in range(block_rows):
                total += own[np.uint64(r * width + lane)]
            if which == 4:
                gradient.flat[x.size - width + lane] += total
            else:
                means[which, lane if outputs == 1 else 0] += total
    for point in range(means.shape[1]):
        means[SLOPE_SIZE, point] = np.sqrt(means[SQUARES, point])
    return means


@inlined
def _accumulate(size: int, scores: Array, values: Array, first: Array, weights: Array, totals: Array) -> None:
    """Each entry of a block has sums of its own, which the processor can add side by side."""
    risk, offsets, sizes, squares, sums = totals[0], totals[1], totals[2], totals[3], totals[4]
    for k in range(size):
        offset = weights[k] * (values[k] - first[k] * scores[k])
        risk[k] += weights[k] * values[k]
        offsets[k] += offset
        sizes[k] += abs(offset)
    for k in range(size):
        slope = weights[k] * first[k]
        squares[k] += slope * first[k]
        sums[k] += slope
        first[k] = slope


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
    """Each column's weighted sum, that of its squares, and then its sum with `factors` over each group."""
    means, squares = out[0], out[1]
    for i in range(start, stop):
        first, last = row_span(rows, i)
        weight, factor, own = weights[i], factors[i], out[2 + groups[i]]
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            means[j] += weight * value
            squares[j] += weight * value * value
            own[j] += factor * value


@vector_kernel
def diagonal(rows: Rows, weights: Array, curvatures: Array, out: Array, start: int, stop: int) -> None:
    """Add Σ weightᵢ·curvatureᵢ·xᵢⱼ² for each of `LANES` points. The last row is the intercept's."""
    own = np.empty(LANES)
    for i in range(start, stop):
        for lane in range(LANES):
            own[lane] = weights[i] * curvatures[i, lane]
        (first, last), scaled = row_span(rows, i), vector_load(own, 0, LANES)
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            at = np.int64(j) * LANES
            vector_store(out, at, vector_add(vector_load(out, at, LANES), value * value, scaled))
        ones = out.size - LANES
        vector_store(out, ones, vector_add(vector_load(out, ones, LANES), 1.0, scaled))


@kernel
def sparse_columns(rows: Rows, slots: Array, indptr: Array, indices: Array, values: Array) -> None:
    """Copy the entries whose column has a slot. A filter with no branch."""
    count = np.uint64(0)
    for i in range(len(indptr) - 1):
        first, last = row_span(rows, i)
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            slot = slots[j]
            indices[count], values[count] = slot, value
            count += np.uint64(slot >= 0)
        indptr[i + 1] = count


@kernel
def dense_columns(X: Array, features: Array, out: Array) -> None:
    for i in range(len(X)):
        for k in range(len(features)):
            out[i, k] = X[i, np.uint64(features[k])]
