"""The data matrix: one type for every storage, which counts its passes over the data."""

from functools import cached_property, reduce
from operator import iadd

import numpy as np

from solvers.linalg import products
from solvers.linalg.data import Array, Features, dense, double_blocks, doubles
from solvers.linalg.rows import DenseRows, Rows
from solvers.linalg.storage import SAMPLED_ENTRIES, count_entries, frozen, stored, visiting_order
from solvers.linalg.threads import split

SAMPLED_ROWS, LEAST_ROWS = 100, 8
OUTLYING = 30  # A squared norm is so beyond this multiple of their upper quartile.


class Matrix:
    """Examples × features. All that it derives is computed on first use, and so on the solver's clock.

    `which` selects rows by an int64 array. A kernel that reads `rows` itself adds to `passes`.
    Products split their rows over `threads`. Dense `entries` may be in single precision, which halves what a
    pass reads, but all arithmetic is in double.
    """

    #: Whether the terms of some product have cancelled so far that it was summed again, accurately.
    has_cancelled = False

    def __init__(self, entries: Features, threads: int = 1) -> None:
        self.entries, self.threads = entries, threads
        self.n, self.d = entries.shape
        self.nnz, self.is_dense = int(entries.size), isinstance(entries, np.ndarray)
        self.passes = 0.0

    @cached_property
    def source(self) -> Features:
        """The entries in double precision, which may take a copy."""
        return doubles(self.entries)

    @cached_property
    def rows(self) -> Rows:
        """The storage as compiled loops take it: see `solvers.linalg.rows`. It may not be the source."""
        return stored(self.entries)

    def keep_dense(self, always: bool = False) -> None:
        """Keep a dense matrix dense, for a method that takes too few passes to repay compressing it.

        With `always`, a matrix that is sparse or has been compressed is expanded.
        """
        if always or (self.is_dense and "rows" not in vars(self)):
            self.rows = DenseRows(frozen(self.entries if self.is_dense else dense(self.entries)))
            vars(self).pop("row_length", None)

    @cached_property
    def row_length(self) -> float:
        """The mean number of entries that `rows` holds for a row."""
        return count_entries(self.rows) / max(self.n, 1)

    @cached_property
    def squared_norms(self) -> Array:
        """‖xᵢ‖² for each row."""
        out = np.empty(self.n)
        products.squared_norms(self.rows, out)
        self.passes += 1
        return out

    @cached_property
    def usual_squares(self) -> Array:
        """`squared_norms`, cut where a few outliers would swamp their mean."""
        sample = np.sort(self.squared_norms[:: self.n // 200 + 1])
        return np.minimum(self.squared_norms, OUTLYING * sample[len(sample) * 3 // 4] or np.inf)

    @cached_property
    def sampled_columns(self) -> list[Array]:
        """From a sample of the rows, each column's mean, mean square and share of non-zeros."""
        most = min(max(SAMPLED_ENTRIES * self.n // (self.nnz + 1), LEAST_ROWS), SAMPLED_ROWS)
        sample = doubles(self.entries[:: self.n // most + 1])
        if isinstance(sample, np.ndarray):
            sums = [a.sum(axis=0) for a in (sample, sample**2, sample != 0)]
        else:
            sums = [np.bincount(sample.indices, a, self.d) for a in (sample.data, sample.data**2, None)]
        return [total / sample.shape[0] for total in sums]

    @cached_property
    def column_sizes(self) -> Array:
        """Σᵢ |xᵢⱼ| for each column, to which the rounding errors of products are proportional."""
        out = np.zeros(self.d)
        products.column_sizes(self.rows, self.n, out)
        self.passes += 1
        return out

    def dot(self, w: Array, which: Array | None = None) -> Array:
        """X·w, for a vector or for a features × outputs matrix."""
        rows, w = self.rows, _input(w)
        whole, (which, slots) = which is None, self._visit(which)
        out = np.empty((len(which), *w.shape[1:]))
        cost = self._cost(which, w)
        if w.ndim == 2 and whole and isinstance(rows, DenseRows):
            split(self.threads, self.n, lambda a, b: _multiply(rows.values[a:b], w, out[a:b]), cost)
            return out
        if self._worth_padding(which, w):
            w = frozen(np.hstack([w, np.zeros((self.d, products.BLOCK - w.shape[1]))]))
        product = products.dot if w.ndim == 1 else products.dot_many
        split(self.threads, len(which), lambda a, b: product(rows, which[a:b], slots[a:b], w, out), cost)
        return out

    def combine(self, weights: Array, which: Array | None = None, out: Array | None = None) -> Array:
        """Xᵀ·weights, for a vector or for a rows × outputs matrix, added to `out` if that is given."""
        rows, weights = self.rows, _input(weights)
        whole, (which, slots) = which is None, self._visit(which)
        shape = (self.d, *weights.shape[1:])
        padded = self._worth_padding(which, weights)
        product = products.combine if weights.ndim == 1 else products.combine_many

        def part(a: int, b: int) -> Array:
            if weights.ndim == 2 and whole and isinstance(rows, DenseRows):
                return reduce(iadd, (X.T @ weights[a:b][at] for at, X in double_blocks(rows.values[a:b])))
            if a == 0 and out is not None and out.flags.c_contiguous and not padded:
                total = out
            else:
                total = np.zeros((self.d, products.BLOCK) if padded else shape)
            product(rows, which[a:b], slots[a:b], weights, total)
            return np.ascontiguousarray(total[:, : shape[1]]) if padded else total

        # Each further thread fills a sum of its own, which must be cleared and then added.
        cost = self._cost(which, weights) - 4 * self.d * weights[:1].size
        parts = split(self.threads, len(which), part, cost)
        result = parts[0] if out is None else out
        for total in parts:
            if total is not result:
                result += total
        return result

    @cached_property
    def _order(self) -> Array:
        return visiting_order(self.rows, self.n)

    @cached_property
    def _counting(self) -> Array:
        return np.arange(self.n, dtype=np.int64)

    def _visit(self, which: Array | None) -> tuple[Array, Array]:
        """The rows to read, and the place of each in the output or the weights."""
        if which is None:
            self.passes += self.n > 0
            return self._order, self._order
        self.passes += len(which) / max(self.n, 1)
        return which, self._counting if len(which) <= self.n else np.arange(len(which), dtype=np.int64)

    def _cost(self, which: Array, operand: Array) -> float:
        return len(which) * self.row_length * (1 if operand.ndim == 1 else max(operand.shape[1] / 4, 1))

    def _worth_padding(self, which: Array, operand: Array) -> bool:
        narrow = operand.ndim == 2 and 2 < operand.shape[1] < products.BLOCK
        return narrow and len(which) * self.row_length > 4 * self.d


def _multiply(X: Array, W: Array, out: Array) -> None:
    for at, block in double_blocks(X):
        np.matmul(block, W, out=out[at])


def _input(array: Array) -> Array:
    return frozen(np.ascontiguousarray(array, dtype=np.float64))
