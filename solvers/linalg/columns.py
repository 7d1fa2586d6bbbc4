"""The data matrix by columns."""

import numpy as np

from solvers.linalg.data import Array, Features
from solvers.linalg.machine import prefetch
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import error
from solvers.linalg.rows import DenseRows, Rows, SparseRows, row_entry, row_span
from solvers.linalg.shards.array import summed
from solvers.linalg.shards.matrix import ShardedMatrix
from solvers.linalg.storage import count_entries, frozen
from solvers.linalg.threads import split
from solvers.runtime.compiled import kernel, vector_kernel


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
    if isinstance(X, ShardedMatrix):
        return X.derived(_columns, features, d=len(features))
    return Part(_columns(X.entries, features), X)


def _columns(source: Features, features: Array) -> Features:
    return source.take(features, axis=1) if isinstance(source, np.ndarray) else source[:, features]


def block(X: Matrix, which: Array, features: Array, spare: tuple[Array, Array] | None = None) -> Rows:
    """A compact copy of these rows and columns, for compiled loops. It overwrites any `spare_entries`."""
    X.passes += len(which) / X.n
    rows, (indices, values) = X.rows, spare or spare_entries(X)
    if isinstance(rows, DenseRows):
        out, n = values[: len(which) * len(features)].reshape(len(which), len(features)), len(which)
        split(X.threads, n, lambda a, b: _take(rows.values, which[a:b], features, out[a:b]), 4 * out.size)
        return DenseRows(frozen(out))
    slots, indptr = np.full(X.d, -1, np.int32), np.zeros(len(which) + 1, np.uint32)
    slots[features] = np.arange(len(features))
    _filter(rows, which, slots, indptr, indices, values)
    return SparseRows(*map(frozen, (indptr, indices[: indptr[-1]], values[: indptr[-1]])))


def spare_entries(X: Matrix) -> tuple[Array, Array]:
    """Room for the indices and values of any block. What is never written is never taken."""
    size = count_entries(X.rows) + 1
    return np.empty(0 if isinstance(X.rows, DenseRows) else size, np.uint32), np.empty(size)


@kernel
def _take(X: Array, which: Array, features: Array, out: Array) -> None:
    for r, i in enumerate(which):
        ahead = which[min(r + 2, len(which) - 1)] * X.shape[1]
        for k, j in enumerate(features):
            prefetch(X, ahead + j)
            out[r, k] = X[np.uint64(i), np.uint64(j)]


@kernel
def _filter(rows: Rows, which: Array, slots: Array, indptr: Array, indices: Array, values: Array) -> None:
    """Copy the entries whose column has a slot, with no branch."""
    count = np.uint64(0)
    for k, i in enumerate(which):
        start, stop = row_span(rows, i)
        for entry in range(start, stop):
            j, value = row_entry(rows, i, entry)
            slot = slots[j]
            indices[count], values[count] = slot, value
            count += np.uint64(slot >= 0)
        indptr[k + 1] = count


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


def column_lengths(X: Matrix, row_weights: Array, centred: bool) -> Array:
    """Each feature's root mean square, about its mean if `centred`, unless it is constant. None is 0."""
    squares = summed(column_squares, X, row_weights)
    if centred:
        variances = squares - X.combine(row_weights) ** 2
        squares = np.where(variances > error(3 * squares, X.n), variances, squares)
    return np.sqrt(np.where(squares > 0, squares, 1.0))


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


@vector_kernel
def weighted_row_squares(rows: Rows, weights: Array, start: int, stop: int) -> Array:
    """Σ weightⱼ·xᵢⱼ² for each of these rows."""
    out = np.empty(stop - start)
    for i in range(start, stop):
        (first, last), total = row_span(rows, i), 0.0
        for entry in range(first, last):
            j, value = row_entry(rows, i, entry)
            total += weights[j] * value * value
        out[i - start] = total
    return out
