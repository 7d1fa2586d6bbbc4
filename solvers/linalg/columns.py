"""The data matrix by columns."""

import numpy as np

from solvers.compiled import vector_kernel
from solvers.data import Array, Features
from solvers.linalg.matrix import Matrix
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
    _squares(X.rows, np.ascontiguousarray(weights).reshape(X.n, -1), out.reshape(X.d, weights[:1].size))
    return out


@vector_kernel
def _squares(rows: Rows, weights: Array, out: Array) -> None:
    for i in range(len(weights)):
        start, stop = row_span(rows, i)
        for k in range(weights.shape[1]):
            if weights[i, k] != 0.0:
                for entry in range(start, stop):
                    j, value = row_entry(rows, i, entry)
                    out[j, k] += weights[i, k] * value * value
