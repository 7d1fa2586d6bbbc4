"""The data matrix by columns."""

from typing import NamedTuple

import numpy as np

from solvers.compiled import vector_kernel
from solvers.data import Array, Features
from solvers.linalg.matrix import Matrix, frozen
from solvers.linalg.rows import Rows, row_entry, row_span


class Part(Matrix):
    """A matrix that is derived from another, to whose passes it adds by its share of the entries."""

    def __init__(self, source: Features, whole: Matrix) -> None:
        self.whole, self.share, self._passes = whole, source.size / max(whole.nnz, 1), 0.0
        super().__init__(source, whole.threads)

    @property
    def passes(self) -> float:
        return self._passes

    @passes.setter
    def passes(self, value: float) -> None:
        self.whole.passes += (value - self._passes) * self.share
        self._passes = value


def submatrix(X: Matrix, features: Array) -> Matrix:
    """These columns, which ascend."""
    X.passes += 1
    source = X.source
    return Part(source.take(features, axis=1) if isinstance(source, np.ndarray) else source[:, features], X)


def transposed(X: Matrix) -> Matrix:
    X.passes += 1
    source = X.source.T
    return Part(np.ascontiguousarray(source) if isinstance(source, np.ndarray) else source.tocsr(), X)


def column_squares(X: Matrix, weights: Array) -> Array:
    """Σ weightᵢ·xᵢⱼ² for each feature j, and for each column of the weights if they have several."""
    X.passes += 1
    out = np.zeros((X.d, *weights.shape[1:]))
    (_squares if weights.ndim == 1 else _squares_many)(X.rows, frozen(np.ascontiguousarray(weights)), out)
    return out


class Sizes(NamedTuple):
    #: Each feature's weighted sum of squares and its largest square, and each row's squared length.
    columns: Array
    peaks: Array
    rows: Array


def sizes(X: Matrix, weights: Array) -> Sizes:
    X.passes += 1
    found = Sizes(np.zeros(X.d), np.zeros(X.d), np.empty(X.n))
    _sizes(X.rows, frozen(weights), *found)
    return found


@vector_kernel
def _sizes(rows: Rows, weights: Array, columns: Array, peaks: Array, lengths: Array) -> None:
    for i in range(len(weights)):
        (start, stop), weight, total = row_span(rows, i), weights[i], 0.0
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            square = value * value
            columns[j] += weight * square
            peaks[j] = square if square > peaks[j] else peaks[j]
            total += square
        lengths[i] = total


@vector_kernel
def _squares(rows: Rows, weights: Array, out: Array) -> None:
    for i in range(len(weights)):
        (start, stop), weight = row_span(rows, i), weights[i]
        if weight != 0.0:
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                out[j] += weight * value * value


@vector_kernel
def _squares_many(rows: Rows, weights: Array, out: Array) -> None:
    for i in range(len(weights)):
        start, stop = row_span(rows, i)
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            if value != 0.0:
                for k in range(weights.shape[1]):
                    out[j, k] += weights[i, k] * (value * value)


def row_squares(X: Matrix, weights: Array) -> Array:
    """Σ weightⱼ·xᵢⱼ² for each row i."""
    X.passes += 1
    return _row_squares(X.rows, frozen(weights), X.n)


@vector_kernel
def _row_squares(rows: Rows, weights: Array, n: int) -> Array:
    out = np.empty(n)
    for i in range(n):
        (start, stop), total = row_span(rows, i), 0.0
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            total += weights[j] * value * value
        out[i] = total
    return out
