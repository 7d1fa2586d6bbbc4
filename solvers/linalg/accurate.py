"""Xᵀ·weights as if in twice the working precision (Ogita, Rump and Oishi, 2005, Algorithm 5.3)."""

import math

import numpy as np

from solvers.linalg.columns import transposed
from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_entry, row_span
from solvers.linalg.shards.array import gathered
from solvers.linalg.storage import row_blocks
from solvers.runtime.compiled import kernel


class AccurateMatrix(Matrix):
    """A matrix whose product X·w is accurate in the same way, at some ten times the cost."""

    def dot(self, w: Array, which: Array | None = None) -> Array:
        blocks = (transposed(Matrix(rows)) for rows in row_blocks(self.entries))
        product = np.concatenate([accurate_combine(columns, w) for columns in blocks])
        return product.reshape(self.n, *w.shape[1:])[slice(None) if which is None else which]


def accurate_combine(X: Matrix, weights: Array) -> Array:
    """The flat product. Its error is one rounding of the result, plus the square of a plain sum's."""
    parts = np.vstack(gathered(_sums_and_errors, X, weights))
    if len(parts) > 2:  # Those of several shards are added in the same way.
        parts = _sums_and_errors(Matrix(parts), np.ones(len(parts)))
    return np.asarray(parts[0] + parts[1])


def exact_totals(values: Array) -> list[float]:
    """The sum of each column, or of a vector, correct to its last digit."""
    if isinstance(values, np.ndarray):
        return [math.fsum(column) for column in np.atleast_2d(values.T)]
    return exact_totals(np.vstack(gathered(_totals_and_errors, values)))


def _totals_and_errors(values: Array) -> Array:
    totals = np.array(exact_totals(values))
    return np.array([totals, exact_totals(np.vstack([values.reshape(len(values), -1), -totals]))])


def _sums_and_errors(X: Matrix, weights: Array) -> Array:
    X.passes, X.has_cancelled = X.passes + 1, True
    weights = np.array(weights, order="C").reshape(X.n, -1)
    parts = np.zeros((2, X.d, weights.shape[1]))
    _accumulate(X.rows, weights, *parts)
    return parts.reshape(2, -1)


@kernel
def _halves(a: float) -> tuple[float, float]:
    """Dekker's split into two numbers of 26 bits, whose products are exact."""
    scaled = 134217729.0 * a
    high = scaled - (scaled - a)
    return high, a - high


@kernel
def _accumulate(rows: Rows, weights: Array, sums: Array, errors: Array) -> None:
    for i in range(len(weights)):
        start, stop = row_span(rows, i)
        for k in range(weights.shape[1]):
            weight = weights[i, k]
            if weight == 0.0:
                continue
            a, b = _halves(weight)
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                c, d = _halves(value)
                term, before = weight * value, sums[j, k]
                total = before + term
                added = total - before
                lost = (before - (total - added)) + (term - added)
                errors[j, k] += lost + (b * d - (((term - a * c) - b * c) - a * d))
                sums[j, k] = total
