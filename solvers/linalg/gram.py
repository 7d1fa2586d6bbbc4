"""Weighted Gram matrices of rows, and the Newton systems made of them."""

import numpy as np
from scipy.linalg.lapack import dposv

from solvers.compiled import kernel
from solvers.data import Array
from solvers.interrupts import checkpoint
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_add, row_entry, row_span

# BLAS does about this many multiplications in the time of one scattered update.
BLAS_ADVANTAGE = 16
BLOCK_ROWS = 512


def row_cost(X: Matrix) -> float:
    """The work of adding one row to a Gram matrix, in visits to a non-zero."""
    return min((X.row_length + 2) ** 2, X.d**2 / BLAS_ADVANTAGE + 4 * X.d) / 2


def add_gram(X: Matrix, weights: Array, which: Array, out: Array) -> None:
    """Add Σₖ weights[k]·xxᵀ, where x is row which[k], to `out`. Only its lower triangle is kept right."""
    X.passes += len(which) / X.n
    if X.row_length**2 * BLAS_ADVANTAGE < X.d**2:
        _scatter(X.rows, which, weights, out)
        return
    for sign in (1.0, -1.0):
        chosen = np.flatnonzero(sign * weights > 0)
        for start in range(0, len(chosen), BLOCK_ROWS):
            checkpoint()
            part = chosen[start : start + BLOCK_ROWS]
            block = np.zeros((len(part), X.d))
            _expand(X.rows, which[part], np.sqrt(sign * weights[part]), block)
            out += sign * (block.T @ block)


def solve_positive(matrix: Array, right: Array) -> Array:
    """Solve by Cholesky, from the lower triangle. If rounding has made it indefinite, raise its diagonal."""
    checkpoint()
    _, solution, failed = dposv(matrix.T, right)
    shift = 1e-14
    while failed and shift < 1e3:
        diagonal = np.abs(matrix.diagonal())
        _, solution, failed = dposv(matrix.T + np.diag(shift * (diagonal + diagonal.mean())), right)
        shift *= 100
    return np.zeros_like(right) if failed else solution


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
