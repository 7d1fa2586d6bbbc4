"""The data matrix whose rows lie in shards, each of which is a `Matrix` of its own."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter, getitem
from typing import Any

import numpy as np

from solvers.linalg.data import Array, Features, dense
from solvers.linalg.matrix import Matrix
from solvers.linalg.offsets import SAMPLE, Shifted, offsets
from solvers.linalg.rows import DenseRows
from solvers.linalg.shards.array import Sharded, gathered, summed
from solvers.linalg.storage import count_entries
from solvers.runtime.clock import Clock
from solvers.runtime.errors import InputError


class ShardedMatrix(Sharded, Matrix):
    """Whatever has an entry for each row is `Sharded`, in the arguments and the results alike."""

    is_kept = is_dense = False

    def __init__(self, shards: Any, shape: tuple[int, int], size: int, *step: Any) -> None:
        """`step` is the function that gives a shard's matrix, and its arguments."""
        super().__init__(shards, None, *step)
        self.n, self.d = self.shape = shape
        self.nnz = self.size = size
        self.passes, self.threads, self.shift = 0.0, 1, np.zeros(self.d)

    @property
    def entries(self) -> Any:  # type: ignore[override]
        return self

    def derived(self, function: Callable[..., Features], *arguments: Any, d: int = 0) -> "ShardedMatrix":
        """`function(rows, *arguments)` for each shard's rows. `d` is its width, if that is another."""
        shape = self.n, d or self.d
        size = self.nnz * shape[1] // self.d
        matrix = ShardedMatrix(self.shards, shape, size, _derived, self, function, *arguments)
        matrix.is_kept = self.shards.keeps_copies
        return matrix

    def view(self) -> "ShardedMatrix":
        """The same rows, with a count of passes of their own."""
        return ShardedMatrix(self.shards, (self.n, self.d), self.nnz, _itself, self)

    def shifted(self) -> "ShardedMatrix":
        """As `Shifted`: columns that lie far from 0 are moved to the origin."""
        columns = np.flatnonzero(gathered(_first_shift, self)[0])
        shift = np.zeros(self.d)
        if len(columns):
            shift[columns] = offsets(np.vstack(gathered(_extremes, self, columns)))
        matrix = self.derived(_moved, shift) if shift.any() else self.view()
        matrix.shift = shift
        return matrix

    def begin_run(self, threads: int, clock: Clock) -> None:
        self.shards.threads, self.shards.clock = threads, clock
        clock.traffic = {"round_trips": 0, "bytes": 0}

    @property
    def row_length(self) -> float:
        return self.nnz / self.n

    @cached_property
    def squared_norms(self) -> Any:
        self.passes += 1
        return Sharded(self.shards, np.zeros(0), attrgetter("squared_norms"), self)

    @cached_property
    def column_sizes(self) -> Array:
        self.passes += 1
        return np.asarray(summed(attrgetter("column_sizes"), self))

    def dot(self, w: Array, which: Any = None) -> Any:
        """A product with some of the rows is not counted as a pass, since their number is not known here."""
        self.passes += which is None
        return Sharded(self.shards, np.zeros((0, *w.shape[1:])), Matrix.dot, self, w, which)

    def combine(self, weights: Any, which: Any = None, out: Array | None = None) -> Array:
        self.passes += which is None
        total = summed(Matrix.combine, self, weights, which)
        return np.asarray(total if out is None else np.add(out, total, out=out))

    def __getitem__(self, rows: Any) -> "ShardedMatrix":
        """The rows that a mask selects. Shards that have none take no further part."""
        if not isinstance(rows, Sharded):
            self.__array__()
        matrix = measured(self.shards, _derived, self, getitem, rows)
        matrix.is_kept = self.shards.keeps_copies
        return matrix

    def __abs__(self) -> "ShardedMatrix":
        return self.derived(abs)

    __matmul__ = dot


def measured(shards: Any, *step: Any) -> ShardedMatrix:
    """The matrix whose shards this step gives. Those with no rows are left out from now on."""
    sizes = np.array(gathered(_size, ShardedMatrix(shards, (0, 0), 0, *step)))
    shards.numbers = [number for number, n in zip(shards.numbers, sizes[:, 0], strict=True) if n]
    if not shards.numbers:
        raise InputError("there are no rows, or their weights are all zero")
    n, widths, entries = sizes[sizes[:, 0] > 0].T
    if np.ptp(widths) or not widths[0]:
        raise InputError(f"every shard needs the same features, but they have {sorted(set(widths.tolist()))}")
    return ShardedMatrix(shards, (int(n.sum()), int(widths[0])), int(entries.sum()), *step)


def _size(X: Matrix) -> tuple[int, int, int]:
    """It also makes the storage, which is so a part of loading the rows."""
    return X.n, X.d, count_entries(X.rows)


def _itself(X: Matrix) -> Matrix:
    return X


def _derived(X: Matrix, function: Callable[..., Features], *arguments: Any) -> Matrix:
    matrix = Matrix(function(X.source, *arguments))
    if isinstance(X.rows, DenseRows):
        matrix.keep_dense()
    return matrix


def _first_shift(X: Matrix) -> Array:
    return Shifted(X.source[:SAMPLE]).shift


def _extremes(X: Matrix, columns: Array) -> Array:
    block = dense(X.source[:, columns])
    return np.array([block.min(axis=0), block.max(axis=0)])


def _moved(rows: Features, shift: Array) -> Features:
    moved = Shifted(rows)
    moved.shift = shift
    return moved.source
