"""Sparse columns of the data matrix, each copied out when a working set first needs it.

A whole transposition costs about twenty products, and an L1 problem may need a hundredth of it.
"""

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, SparseRows, row_entry, row_span
from solvers.linalg.storage import count_entries
from solvers.runtime.compiled import kernel


class ColumnCache:
    """Feature j is row `slots(j)` of `stored`. With `ones`, feature number d is the constant 1."""

    def __init__(self, X: Matrix, dtype: type = np.float64, ones: bool = False) -> None:
        # The operating system gives no memory to the part of these arrays that is never written.
        self.X, capacity = X, X.nnz + X.n * ones
        self.stored = SparseRows(
            np.zeros(X.d + 2, np.uint64), np.empty(capacity, np.uint32), np.empty(capacity, dtype)
        )
        self._slots, self._count = np.full(X.d + 1, -1, np.int32), int(ones)
        if ones:
            self._slots[-1], self.stored.indptr[1] = 0, X.n
            self.stored.indices[: X.n], self.stored.values[: X.n] = np.arange(X.n), 1.0

    def missing(self, features: Array) -> Array:
        return np.unique(features[self._slots[features] < 0])

    def slots(self, features: Array) -> Array:
        if len(new := self.missing(features)):
            positions = np.full(self.X.d, -1, np.int32)
            positions[new] = np.arange(len(new))
            ends = self.stored.indptr[self._count : self._count + len(new) + 1]
            rows, (_, indices, values) = self.X.rows, self.stored
            _append(rows, self.X.n, count_entries(rows), positions, ends, indices, values)
            self._slots[new] = self._count + positions[new]
            self._count += len(new)
            self.X.passes += 1
        return self._slots[features].astype(np.int64)

    def entries(self, slots: Array) -> Array:
        return np.asarray(self.stored.indptr[slots + 1] - self.stored.indptr[slots])


@kernel
def _append(
    rows: Rows, n: int, entries: int, positions: Array, ends: Array, indices: Array, values: Array
) -> None:
    """Append the chosen columns: filter their entries without a branch, then sort them by counting.

    `positions` numbers the chosen features and is -1 for the others. `ends[0]` is the first free entry.
    """
    kept, starts, count = np.empty(entries + 1, np.uint32), np.zeros(n + 1, np.uint64), np.uint64(0)
    for i in range(n):
        start, stop = row_span(rows, i)
        for entry in range(start, stop):
            kept[count] = entry
            count += np.uint64(positions[row_entry(rows, i, entry)[0]] >= 0)
        starts[i + 1] = count
    ends[1:] = 0
    for i in range(n):
        for k in range(starts[i], starts[i + 1]):
            j, value = row_entry(rows, i, kept[k])
            ends[np.uint64(positions[j] + 1)] += np.uint64(value != 0.0)
    ends[:] = np.cumsum(ends)
    free = ends.astype(np.uint64)
    for i in range(n):
        for k in range(starts[i], starts[i + 1]):
            j, value = row_entry(rows, i, kept[k])
            if value != 0.0:
                position = np.uint64(positions[j])
                indices[free[position]], values[free[position]] = i, value
                free[position] += np.uint64(1)
