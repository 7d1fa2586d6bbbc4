"""Weighted Gram matrices of rows."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_double, c_float, c_int, c_void_p
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg.blas import ssyrk

from solvers.linalg.data import Array, dense
from solvers.linalg.matrix import Matrix
from solvers.linalg.narrow_gram import NARROW, narrow_gram
from solvers.linalg.rows import DenseRows, Rows, row_add, row_entry, row_span
from solvers.linalg.threads import split
from solvers.runtime.compiled import kernel, vector_kernel
from solvers.runtime.interrupts import checkpoint

# BLAS does about this many multiplications in the time of one scattered update.
BLAS_ADVANTAGE = 16
BLOCK_ROWS = 512
ROWS_PER_PASS = 20  # XXᵀ takes as long as one pass for each so many rows.
LOPSIDED = 1e5  # Beside an entry that is so many times as large, a product keeps six digits.
SMALL_PRODUCT = 1e6  # With fewer multiplications, nothing is worth compiling.
_NONE = np.zeros(0)


def row_cost(X: Matrix) -> float:
    """The work of adding one row to a Gram matrix, in visits to a non-zero."""
    return min((X.row_length + 2) ** 2, X.d**2 / BLAS_ADVANTAGE + 4 * X.d) / 2


def add_gram(X: Matrix, weights: Array, which: Array, out: Array) -> None:
    """Add Σₖ weights[k]·xxᵀ, where x is row which[k], to `out`. Only its lower triangle is kept right."""
    X.passes += len(which) / X.n
    if X.row_length**2 * BLAS_ADVANTAGE < X.d**2:
        _scatter(X.rows, which, weights, out)
        return
    if isinstance(X.rows, DenseRows) and len(which) * X.d**2 < SMALL_PRODUCT:
        block = X.rows.values[which]
        out += block.T @ (block * weights[:, None])
        return
    if isinstance(X.rows, DenseRows) and X.d < NARROW:
        out += bordered_gram(X.rows, which, weights, X.threads)[:-1, :-1]
        return
    if isinstance(X.rows, DenseRows) and len(which) and np.ptp(weights) == 0 and np.all(np.diff(which) == 1):
        rows = X.rows.values[which[0] : which[-1] + 1]  # These need no copy.
        parts = split(X.threads, len(rows), lambda start, stop: _square(rows[start:stop]), rows.size)
        out += weights[0] * sum(parts)
        return
    for sign in (1.0, -1.0):
        chosen = np.flatnonzero(sign * weights > 0)
        for start in range(0, len(chosen), BLOCK_ROWS):
            checkpoint()
            part = chosen[start : start + BLOCK_ROWS]
            roots = np.sqrt(sign * weights[part])
            if isinstance(X.rows, DenseRows):
                block = X.rows.values[which[part]] * roots[:, None]
            else:
                _expand(X.rows, which[part], roots, block := np.zeros((len(part), X.d)))
            out += sign * (block.T @ block)


def second_moments(X: Matrix, y: Array, weights: Array, which: Array) -> Array:
    """Σₖ weights[k]·zzᵀ, where z is (x, y, 1) for row which[k]. y may have several columns."""
    if isinstance(X.rows, DenseRows) and X.d < NARROW - 1 and y.ndim == 1:
        X.passes += len(which) / X.n
        lower = bordered_gram(X.rows, which, weights, X.threads, y)
    else:
        d, border = X.d, np.vstack([y[which].T, np.ones(len(which))])
        lower, square, weighted = np.zeros((d + len(border),) * 2), np.zeros((d, d)), border * weights
        add_gram(X, weights, which, square)
        lower[:d, :d], lower[d:, d:] = np.tril(square), np.tril(weighted @ border.T)
        if len(border) == 2:
            lower[d:, :d] = [X.combine(factors, which) for factors in weighted]
        else:
            lower[d:, :d] = X.combine(weighted.T, None if np.array_equal(which, np.arange(X.n)) else which).T
    whole = lower + lower.T
    whole.flat[:: len(whole) + 1] = lower.diagonal()
    return whole


def suits_row_products(X: Matrix) -> bool:
    """Whether X is dense, and has no columns so large that XXᵀ would lose the others, going by two rows."""
    if not X.is_dense:
        return False
    sizes = np.abs(dense(X.entries[X.n // 3 :: X.n // 3 + 1])).ravel()
    usual = np.sort(sizes[:: len(sizes) // 200 + 1])
    usual = usual[usual > 0]
    return not len(usual) or bool(sizes.max() <= LOPSIDED * usual[len(usual) // 4])


def row_products(X: Matrix) -> Array:
    """XXᵀ of a dense matrix. Its diagonal is kept as the squared norms."""
    products = np.asarray(X.source @ X.source.T)
    X.squared_norms, X.passes = products.diagonal().copy(), X.passes + X.n / ROWS_PER_PASS
    return products


def bordered_gram(
    rows: DenseRows, which: Array, weights: Array, threads: int, targets: Array = _NONE
) -> Array:
    """`narrow_gram`, shared between the threads."""
    X, work = rows.values, len(which) * rows.values.shape[1] ** 2 / BLAS_ADVANTAGE
    parts = split(threads, len(which), lambda a, b: narrow_gram(X, which[a:b], weights[a:b], targets), work)
    return np.asarray(sum(parts[1:], parts[0]))


def _square(rows: Array) -> Array:
    total = np.zeros((rows.shape[1],) * 2)
    for start in range(0, len(rows), 8 * BLOCK_ROWS):
        checkpoint()
        total += (block := dense(rows[start : start + 8 * BLOCK_ROWS])).T @ block
    return total


def add_square(H: Array, block: Array, factor: float) -> None:
    """Add factor·blockᵀ·block to the lower triangle of H, which is in C order. Both are of one precision."""
    syrk, real = _syrk(H.dtype.char)
    size, rows = byref(c_int(len(H))), byref(c_int(len(block)))
    way, stride = (b"N", size) if block.flags.c_contiguous else (b"T", rows)
    syrk(
        b"U",
        way,
        size,
        rows,
        byref(real(factor)),
        block.ctypes.data,
        stride,
        byref(real(1)),
        H.ctypes.data,
        size,
    )


@cache
def _syrk(precision: str) -> tuple[Callable[..., None], type]:
    """BLAS through ctypes, which releases the GIL as SciPy's wrapper does not."""
    name, real = ("ssyrk", c_float) if precision == "f" else ("dsyrk", c_double)
    address = get_cython_function_address("scipy.linalg.cython_blas", name)
    return CFUNCTYPE(None, *[c_void_p] * 10)(address), real


def rough_gram(X: Matrix, weights: Array) -> Array:
    """Σ weightᵢ·xᵢxᵢᵀ, whole. Dense rows are multiplied in single precision, and the diagonal rounded up."""
    gram = np.zeros((X.d, X.d))
    if not X.is_dense:
        add_gram(X, weights, np.arange(X.n), gram)
    else:
        X.passes += 1
        block, roots = np.empty((4 * BLOCK_ROWS, X.d), np.float32), np.sqrt(weights)
        for start in range(0, X.n, len(block)):
            checkpoint()
            part = X.source[start : start + len(block)]
            units = _single(part, roots[start : start + len(block)], block)
            gram += ssyrk(1.0, block[: len(part)].T).T * np.outer(units, units)
        gram.flat[:: X.d + 1] *= 1 + 1e-6
    return np.tril(gram) + np.tril(gram, -1).T


@vector_kernel
def _single(part: Array, roots: Array, block: Array) -> Array:
    """Scale each column to a largest size of 1, so that no square overflows. Return its unit."""
    units, top = np.full(part.shape[1], 1e-150), roots.max() + 1e-300
    for i in range(len(part)):
        for j in range(len(units)):
            units[j] = abs(part[i, j]) if abs(part[i, j]) > units[j] else units[j]
    inverses = 1 / units
    for i in range(len(part)):
        for j in range(len(units)):
            block[i, j] = part[i, j] * inverses[j] * (roots[i] / top)
    return units * top


@kernel
def _scatter(rows: Rows, which: Array, weights: Array, out: Array) -> None:
    for r in range(len(which)):
        i = which[r]
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            scale = weights[r] * value
            for before in range(start, k + np.uint32(1)):
                column, other = row_entry(rows, i, before)
                out[j, column] += scale * other


@kernel
def _expand(rows: Rows, which: Array, scales: Array, out: Array) -> None:
    for r in range(len(which)):
        row_add(rows, which[r], scales[r], out[r])
