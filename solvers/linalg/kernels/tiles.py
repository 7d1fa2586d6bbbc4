"""The Gaussian kernel of dense points, in single or double precision, from one fused loop.

Inner products, the exponential and the weighted sum are all found in registers, so that a value of narrow
data costs less than reading it from a cache would. Points are centred at each column's median, which often
makes them sparse, and those zeros are skipped. For a point that still lies far from the centre, inner
products would cancel, so its distances are summed from differences.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from solvers.linalg.data import Array, Features, dense
from solvers.linalg.kernels import tile_loops
from solvers.linalg.kernels.functions import Kernel
from solvers.linalg.kernels.gram import Gram, Tally
from solvers.linalg.kernels.points import BYTE_DENSITY
from solvers.linalg.kernels.shifts import centre_of
from solvers.linalg.kernels.tile_loops import GROUP
from solvers.linalg.registers import WIDEST
from solvers.linalg.storage import frozen
from solvers.linalg.threads import split

#: Squared norms, in units of 2σ². Up to the first, inner products cost a value under two of its digits.
#: Up to the second, points that are rounded to single precision still give it to four digits.
NEAR, SINGLE_LIMIT = 64.0, 1e6
#: With fewer non-zeros in a centred point, a value is computed sooner than new memory for it is mapped.
CACHED_FROM = 48
#: The rows of one pass over the columns. Their groups then stay in the second-level cache.
BLOCK_ROWS = 256


@dataclass
class Tiles:
    """The points X[rows], to be packed in one precision when they are first used."""

    X: Array
    rows: Array
    centre: Array
    #: The squared distances from the centre.
    norms: Array
    #: The mean number of entries in which a point differs from the centre.
    non_zeros: float
    kernel: Kernel
    dtype: Any = np.float64
    _panels: dict[bool, tuple[Array, Array]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, kernel: Kernel, X: Features, centre: Array | None = None) -> "Tiles":
        X = frozen(np.ascontiguousarray(dense(X)))
        centre, norms = centre_of(X) if centre is None else centre, np.empty(len(X))
        count = tile_loops.measure(X, centre, norms)
        return cls(X, np.arange(len(X)), centre, norms, count / max(len(X), 1), kernel)

    def take(self, which: Array | slice) -> "Tiles":
        rows, norms = self.rows[which], self.norms[which]
        return Tiles(self.X, rows, self.centre, norms, self.non_zeros, self.kernel, self.dtype)

    @property
    def lanes(self) -> int:
        return WIDEST * (1 if self.dtype is np.float64 else 2)

    @property
    def scale(self) -> float:
        """Single precision has little range, so its points are measured in units of σ."""
        return 1.0 if self.dtype is np.float64 else self.kernel.sigma2**-0.5

    @cached_property
    def far(self) -> Array | None:
        """Whether each point is far from the centre, or None if none is."""
        far = self.norms > 2 * self.kernel.sigma2 * NEAR
        return far if far.any() else None

    def groups(self, which: Array, far: bool) -> tile_loops.Groups:
        count = -(-len(which) // GROUP)
        size = count * self.X.shape[1] + 1
        lists = np.empty(count + 1, np.uint64), np.empty(size, np.uint32), np.empty((size, GROUP), self.dtype)
        groups = (*lists, np.empty(count * GROUP, self.dtype))
        tile_loops.pack_groups(self.X, self.rows[which], self._origin(far), self.scale, not far, groups)
        return groups

    def panels(self, far: bool, threads: int) -> tuple[Array, Array]:
        """The panels and their squared norms, for groups that are far or for those that are not."""
        as_given = self._is_as_given(far)
        if as_given not in self._panels:
            self._panels[as_given] = self._pack(self._origin(far), threads)
        return self._panels[as_given]

    def _is_as_given(self, far: bool) -> bool:
        """Subtracting the centre rounds, so double precision takes differences of the values as given."""
        return far and self.dtype is np.float64

    def _origin(self, far: bool) -> Array:
        return np.zeros(len(self.centre)) if self._is_as_given(far) else self.centre

    def _pack(self, origin: Array, threads: int) -> tuple[Array, Array]:
        """A load across two cache lines costs twice as much, so the panels start where a line does."""
        shape = -(-len(self.rows) // self.lanes), self.X.shape[1], self.lanes
        memory = np.empty(math.prod(shape) + self.lanes, self.dtype)
        start = -memory.ctypes.data % (8 * WIDEST) // memory.itemsize
        panels = memory[start : start + math.prod(shape)].reshape(shape)
        norms = np.empty(len(panels) * self.lanes, self.dtype)

        def work(low: int, high: int) -> None:
            rows = slice(low * self.lanes, high * self.lanes)
            tile_loops.pack_panels(self.X, self.rows[rows], origin, self.scale, panels[low:high], norms[rows])

        split(threads, len(panels), work, panels.size)
        return panels, norms


def fits_tiles(kernel: Kernel, X: Features, megabytes: float) -> bool:
    """Whether the kernel is Gaussian and X is dense, or worth a dense copy of at most this size."""
    entries = X.shape[0] * X.shape[1]
    is_dense = isinstance(X, np.ndarray) or (
        BYTE_DENSITY * entries <= X.size and 8 * entries <= megabytes * 2**20
    )
    return kernel.name == "gaussian" and is_dense


class TiledGram(Gram):
    """A `Gram` whose rows and columns are `Tiles`. It is for blocks of rows: a single row is slow."""

    @classmethod
    def of(
        cls, kernel: Kernel, X: Features, columns: Features | None = None, cache_mb: float = 0.0
    ) -> "Gram":
        rows = Tiles.of(kernel, X)
        others = rows if columns is None else Tiles.of(kernel, columns, rows.centre)
        kernel.diagonal(others.norms)  # It refuses columns that overflow, as the constructor does rows.
        return cls(
            kernel, rows, others, cls._allocate(cache_mb, len(rows.norms) * len(others.norms)), Tally()
        )

    def in_single_precision(self) -> "Gram | None":
        if self._single:
            self.clear()
        return self._single

    @cached_property
    def _single(self) -> Gram | None:
        points = replace(self._rows, dtype=np.float32)
        in_range = points.norms.max() <= SINGLE_LIMIT * 2 * self.kernel.sigma2
        return self._like(points, points, self._memory.view(np.float32)) if in_range else None

    @cached_property
    def noise(self) -> Array:
        """As `Kernel.noise`. An inner product of d terms errs by about √d/4 roundings."""
        points = self._rows
        norms = points.norms / (2 * self.kernel.sigma2)
        if points.dtype is np.float64:  # Single precision also rounds the far points themselves.
            norms = np.minimum(norms, NEAR)
        growth = 1 + norms * max(math.sqrt(points.X.shape[1]) / 4, 1)
        return np.sqrt(2 * float(np.finfo(points.dtype).eps) * growth)

    def combine(self, weights: Array, keep: Array | bool = True) -> Array:
        if (self._rows.non_zeros >= CACHED_FROM and keep is not False) or self.slot.max() >= 0:
            return super().combine(weights, keep)
        which, out = (weights != 0).nonzero()[0], np.zeros((1, self.shape[1]))
        self.tally.used += len(which) * self.shape[1]
        self._add_new_rows(which, weights[which, None], np.full(len(which), -1), out)
        return out[0]

    def among(self, which: Array, weights: Array) -> Array:
        gram = self._like(points := self._rows.take(which), points)
        padded, sums = np.zeros((2, len(which) + BLOCK_ROWS))
        padded[: len(which)] = weights
        for start in range(0, len(which), BLOCK_ROWS):
            rows, stop = np.arange(start, min(start + BLOCK_ROWS, len(which))), start + BLOCK_ROWS
            gram._run(rows, padded[rows], sums, columns=(start, stop))
            gram._run(rows, padded[rows], sums, columns=(stop, len(which)), mirrored=padded)
        self.tally.used += len(which) ** 2 // 2
        return sums[: len(which)]

    def _add_new_rows(self, which: Array, weights: Array, slots: Array, out: Array) -> None:
        sums = np.zeros(self.shape[1] + self._columns.lanes)
        for span in self._spans(len(which)):
            self._run(which[span], weights[span, 0], sums, self.cached, slots[span])
        out[0] += sums[: self.shape[1]]

    def _compute(self, which: Array, out: Array) -> Array:
        unused = np.zeros(self.shape[1] + self._columns.lanes)
        self._run(which, np.zeros(len(which)), unused, out, np.arange(len(which)))
        return out

    @property
    def _block_rows(self) -> int:
        return max(2 * BLOCK_ROWS, 2**16 // max(self.shape[1], 1))

    def _run(
        self,
        which: Array,
        weights: Array,
        sums: Array,
        table: Array | None = None,
        slots: Array | None = None,
        columns: tuple[int, int] | None = None,
        mirrored: Array | None = None,
    ) -> None:
        """Add Kᵀ·weights over some rows to `sums`, and write those with a slot to the table.

        `columns` is a range that starts at a panel. With `mirrored`, K·mirrored is added to sums[which] too.
        """
        rows, points, dtype = self._rows, self._columns, self._columns.dtype
        start, stop = columns or (0, self.shape[1])
        first, last = start // points.lanes, -(-min(stop, self.shape[1]) // points.lanes)
        if start >= stop or not len(which):
            return
        table = np.empty((0, 0), dtype) if table is None else table
        slots = np.full(len(which), -1) if slots is None else slots

        def run(chosen: Array | slice, far: bool) -> None:
            own, own_weights, own_slots = which[chosen], weights[chosen], slots[chosen]
            if not len(own):
                return
            groups, (panels, norms) = rows.groups(own, far), points.panels(far, self.threads)

            def work(low: int, high: int) -> Array:
                row_sums = np.zeros(0 if mirrored is None else len(own))
                tile_loops.gaussian_tiles(
                    groups,
                    panels,
                    norms,
                    first + low,
                    first + high,
                    far,
                    self.kernel.rate / points.scale**2,
                    own_weights,
                    sums,
                    own_slots,
                    table,
                    norms if mirrored is None else mirrored,
                    row_sums,
                    np.empty(points.lanes, dtype),
                )
                return row_sums

            # The exponential costs as much as 12 features, and a vector does the work of 32 multiplications.
            values = len(own) * (min(stop, self.shape[1]) - start)
            parts = split(self.threads, last - first, work, values * (rows.non_zeros + 12) / 32)
            if mirrored is not None:
                sums[own] += sum(parts)
            self.tally.computed += values

        if rows.far is None:
            run(slice(None), far=False)
        else:
            run(~rows.far[which], far=False)
            run(rows.far[which], far=True)
