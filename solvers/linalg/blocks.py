"""Both products with a block of consecutive rows, so that the second finds them in the cache.

The operands have one column, or a multiple of `LANES`, which are held in registers. Dense rows are taken four
at a time, so the block's flat array of scores or weights needs space for up to three more rows, and their
weights must be 0. The products can only be called from compiled code.
"""

from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from solvers.linalg.data import Array
from solvers.linalg.machine import inlined, prefetch
from solvers.linalg.registers import add_to, load, store, vector_of
from solvers.linalg.rows import DenseRows, Rows, row_add, row_dot, row_entry, row_span
from solvers.runtime.compiled import options

LANES = 8
BLOCK_ENTRIES = 16_000  # A block of rows with so many entries stays in the second-level cache.
TILE_FEATURES = 2048  # So do the sums for so many features, in several columns.
_OPTIONS = options()


@register_jitable
def padded(outputs: int) -> int:
    """The number of columns that holds so many outputs."""
    return 1 if outputs == 1 else -(-outputs // LANES) * LANES


@inlined
def aligned(size: int) -> Array:
    """Return zeros of which no group of `LANES` crosses a cache line."""
    memory = np.zeros(size + LANES)
    start = -np.int64(memory.ctypes.data) // 8 % LANES
    return memory[start : start + size]


def aligned_zeros(rows: int, columns: int) -> Array:
    if columns == 1 and rows < 1000:  # The alignment would cost more than it saves.
        return np.zeros((rows, 1))
    return np.reshape(aligned.py_func(rows * columns), (rows, columns))


def block_scores(rows: Rows, first: int, count: int, W: Array, out: Array) -> None:
    """out = X[first : first + count]·W, where W is a vector or features × columns."""
    raise NotImplementedError


def block_combine(rows: Rows, first: int, count: int, weights: Array, out: Array) -> None:
    """out += X[first : first + count]ᵀ·weights."""
    raise NotImplementedError


def dense_row(rows: Rows, i: int, scratch: Array) -> Array:
    """Row i with its zeros. A sparse one is written into `scratch`."""
    raise NotImplementedError


@overload(dense_row, jit_options=_OPTIONS | {"forceinline": True}, strict=False)
def _dense_row(rows: Any, i: Any, scratch: Any) -> Any:
    def sparse(rows: Any, i: Any, scratch: Any) -> Any:
        for j in range(len(scratch)):
            scratch[j] = 0.0
        row_add(rows, i, 1.0, scratch)
        return scratch

    return (lambda rows, i, scratch: rows.values[i]) if rows.instance_class is DenseRows else sparse


@register_jitable(**_OPTIONS, forceinline=True)
def _four_rows(i: Any, last: Any) -> Any:
    """Their numbers. A view of each would cost more than the product with a short row."""
    return np.uint64(i), np.uint64(min(i + 1, last)), np.uint64(min(i + 2, last)), np.uint64(min(i + 3, last))


def _walks(lanes: int) -> tuple[Any, Any]:
    """Both products of a sparse row with so many columns from `lane` on. Its scores or weights start `at`."""

    def score(rows: Any, i: Any, W: Any, lane: Any, out: Any, at: Any) -> None:
        (start, stop), total = row_span(rows, i), vector_of(0.0, lanes)
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            total = total + value * load(W, np.int64(j) * W.shape[1] + lane, lanes)
        store(out, at + lane, total)

    def add(rows: Any, i: Any, out: Any, lane: Any, weights: Any, at: Any) -> None:
        (start, stop), weight = row_span(rows, i), load(weights, at + lane, lanes)
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            add_to(out, np.int64(j) * out.shape[1] + lane, value * weight)

    compiled = register_jitable(**_OPTIONS, forceinline=True)
    return compiled(score), compiled(add)


#: A walk along a row takes little longer for two vectors than for one.
(_score, _add), (_score_two, _add_two) = _walks(LANES), _walks(2 * LANES)


@overload(block_scores, jit_options=_OPTIONS, strict=False)
def _block_scores(rows: Any, first: Any, count: Any, W: Any, out: Any) -> Any:
    def dense(rows: Any, first: Any, count: Any, W: Any, out: Any) -> None:
        X = rows.values
        for r in range(0, count, 4):
            p, q, s, t = _four_rows(first + r, first + count - 1)
            for j in range(0, 2 * X.shape[1], LANES):  # Each product fetches half of the next block.
                prefetch(X, (first + count + r // 2) * X.shape[1] + j)
            a = b = c = d = 0.0
            for j in range(X.shape[1]):
                a, b, c, d = a + X[p, j] * W[j], b + X[q, j] * W[j], c + X[s, j] * W[j], d + X[t, j] * W[j]
            out[r], out[r + 1], out[r + 2], out[r + 3] = a, b, c, d

    def sparse(rows: Any, first: Any, count: Any, W: Any, out: Any) -> None:
        for r in range(count):
            out[r] = row_dot(rows, first + r, W)

    def dense_lanes(rows: Any, first: Any, count: Any, W: Any, out: Any) -> None:
        X = rows.values
        width = W.shape[1]
        for r in range(0, count, 4):
            p, q, s, t = _four_rows(first + r, first + count - 1)
            for lane in range(0, width, LANES):
                a = b = c = d = vector_of(0.0, LANES)
                for j in range(X.shape[1]):
                    w = load(W, j * width + lane, LANES)
                    a, b = a + X[p, j] * w, b + X[q, j] * w
                    c, d = c + X[s, j] * w, d + X[t, j] * w
                store(out, r * width + lane, a)
                store(out, (r + 1) * width + lane, b)
                store(out, (r + 2) * width + lane, c)
                store(out, (r + 3) * width + lane, d)

    def sparse_lanes(rows: Any, first: Any, count: Any, W: Any, out: Any) -> None:
        width = W.shape[1]
        for r in range(count):
            for lane in range(0, width - LANES, 2 * LANES):
                _score_two(rows, first + r, W, lane, out, r * width)
            if width % (2 * LANES):
                _score(rows, first + r, W, width - LANES, out, r * width)

    return [[sparse, sparse_lanes], [dense, dense_lanes]][rows.instance_class is DenseRows][W.ndim - 1]


@overload(block_combine, jit_options=_OPTIONS, strict=False)
def _block_combine(rows: Any, first: Any, count: Any, weights: Any, out: Any) -> Any:
    def dense(rows: Any, first: Any, count: Any, weights: Any, out: Any) -> None:
        X = rows.values
        for r in range(0, count, 4):
            p, q, s, t = _four_rows(first + r, first + count - 1)
            a, b, c, d = weights[r], weights[r + 1], weights[r + 2], weights[r + 3]
            for j in range(0, 2 * X.shape[1], LANES):
                prefetch(X, (first + count + (count + r) // 2) * X.shape[1] + j)
            if a != 0.0 or b != 0.0 or c != 0.0 or d != 0.0:
                for j in range(X.shape[1]):
                    out[j] += a * X[p, j] + b * X[q, j] + c * X[s, j] + d * X[t, j]

    def sparse(rows: Any, first: Any, count: Any, weights: Any, out: Any) -> None:
        for r in range(count):
            if weights[r] != 0.0:
                row_add(rows, first + r, weights[r], out)

    def dense_lanes(rows: Any, first: Any, count: Any, weights: Any, out: Any) -> None:
        X, d, width = rows.values, rows.values.shape[1], out.shape[1]
        distance = count if count * d <= BLOCK_ENTRIES else 4  # A block is in the cache, so fetch the next.
        for left in range(0, d, TILE_FEATURES):
            for r in range(0, count, 4):
                p, q, s, t = _four_rows(first + r, first + count - 1)
                for lane in range(0, width, LANES):
                    at, ahead = r * width + lane, first + r + distance
                    a, b = load(weights, at, LANES), load(weights, at + width, LANES)
                    c = load(weights, at + 2 * width, LANES)
                    e = load(weights, at + 3 * width, LANES)
                    for k in range(left, min(left + TILE_FEATURES, d)):
                        prefetch(X, (ahead + (k & 3)) * d + k)
                        j, to = np.uint64(k), k * width + lane
                        total = load(out, to, LANES) + X[p, j] * a + X[q, j] * b
                        store(out, to, total + X[s, j] * c + X[t, j] * e)

    def sparse_lanes(rows: Any, first: Any, count: Any, weights: Any, out: Any) -> None:
        width = out.shape[1]
        for r in range(count):
            for lane in range(0, width - LANES, 2 * LANES):
                _add_two(rows, first + r, out, lane, weights, r * width)
            if width % (2 * LANES):
                _add(rows, first + r, out, width - LANES, weights, r * width)

    return [[sparse, sparse_lanes], [dense, dense_lanes]][rows.instance_class is DenseRows][out.ndim - 1]
