"""The data matrix: one type for every storage, which counts its passes over the data."""

from functools import cached_property

import numpy as np

from solvers.data import Array, Features
from solvers.linalg import products
from solvers.linalg.rows import DenseRows, Rows, SparseRows


def frozen(array: Array) -> Array:
    """A read-only view. numba compiles apart for read-only arrays, so inputs always take this form."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


class Matrix:
    """Examples × features. All that it derives is computed on first use, and so on the solver's clock.

    `which` selects rows by an int64 array. A kernel that reads `rows` itself adds to `passes`.
    """

    def __init__(self, source: Features, threads: int = 1) -> None:
        self.source = source
        self.threads = threads
        self.n, self.d = source.shape
        self.nnz = int(source.size)
        self.passes = 0.0

    @cached_property
    def rows(self) -> Rows:
        """The storage as compiled loops take it: see `solvers.linalg.rows`."""
        X = self.source
        if isinstance(X, np.ndarray):
            return DenseRows(frozen(X))
        indptr, indices = (a.astype(np.int32, copy=False).view(np.uint32) for a in (X.indptr, X.indices))
        return SparseRows(frozen(indptr), frozen(indices), frozen(X.data))

    @cached_property
    def squared_norms(self) -> Array:
        """‖xᵢ‖² for each row."""
        out = np.empty(self.n)
        products.squared_norms(self.rows, out)
        self.passes += 1
        return out

    def dot(self, w: Array, which: Array | None = None) -> Array:
        """X·w, for a vector or for a features × outputs matrix."""
        which = self._visit(which)
        out = np.zeros((len(which), *w.shape[1:]))
        product = products.dot if w.ndim == 1 else products.dot_many
        product(self.rows, which, frozen(np.ascontiguousarray(w, dtype=np.float64)), out)
        return out

    def combine(self, weights: Array, which: Array | None = None, out: Array | None = None) -> Array:
        """Xᵀ·weights, for a vector or for a rows × outputs matrix, added to `out` if that is given."""
        if out is None:
            out = np.zeros((self.d, *weights.shape[1:]))
        product = products.combine if weights.ndim == 1 else products.combine_many
        product(self.rows, self._visit(which), frozen(np.ascontiguousarray(weights, dtype=np.float64)), out)
        return out

    @cached_property
    def _every_row(self) -> Array:
        return np.arange(self.n, dtype=np.int64)

    def _visit(self, which: Array | None) -> Array:
        which = self._every_row if which is None else which
        self.passes += len(which) / max(self.n, 1)
        return which
