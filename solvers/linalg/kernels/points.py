"""Examples, stored so that the inner products of a few with all of them are fast.

Both storages are read by feature, so that a row costs only as much as it has non-zeros. For the Gaussian
kernel, points that lie far from the origin are centred. Where two are still far out and close together, their
distance is taken from the differences of the values as they were given.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from solvers.linalg.data import Array, Features
from solvers.linalg.kernels import point_loops
from solvers.linalg.kernels.functions import Kernel
from solvers.linalg.kernels.shifts import NEAR, centre_of, moved
from solvers.linalg.storage import frozen, without_empty_columns

# The fractions of non-zeros from which a dense array beats scattering, for bytes and for floats.
BYTE_DENSITY, FLOAT_DENSITY = 1 / 32, 1 / 8
# Products of bytes are summed in 32 bits.
MOST_BYTE_FEATURES = 2**31 // 255**2
# BLAS multiplies the zeros too, and copies its operands, so it needs this many rows to win.
BLAS_ROWS = 12


class _Normed:
    #: Squared, as all norms here.
    norms: Array

    @cached_property
    def largest_norm(self) -> float:
        return float(self.norms.max(initial=0))


@dataclass
class DensePoints(_Normed):
    """The points `unit·values`. The values are float64, or bytes, whose products are exact integers."""

    values: Array
    unit: float
    norms: Array
    #: The values before centring. It is `values` itself if there was none.
    given: Array

    @property
    def uses_blas(self) -> bool:
        """Whether blocks go to BLAS, which has threads of its own."""
        return bool(self.values.dtype == np.float64)

    @property
    def block_rows(self) -> int:
        """How many rows to compute at once, so that the points are not read from memory for each."""
        return 128 if self.uses_blas else 32

    def is_cheap(self, kernel: Kernel) -> bool:
        """Whether a kernel value is looked up, which is as fast as reading it from a large cache."""
        return kernel.name == "gaussian" and self._short_norms is not None

    def take(self, which: Array) -> "DensePoints":
        values = self.values[which]
        given = values if self.given is self.values else self.given[which]
        return DensePoints(values, self.unit, self.norms[which], given)

    def evaluate(self, kernel: Kernel, others: Any, which: Array, out: Array) -> None:
        """out[r, j] = K(others[which[r]], self[j])."""
        rows = others.values[which]
        if self.is_cheap(kernel) and others.is_cheap(kernel) and self.unit == others.unit:
            norms, table = (others._short_norms[which], self._short_norms), _by_distance(kernel, self.unit)
            point_loops.look_up_distances(rows, self._by_feature, *norms, table, out)
            return
        if self.uses_blas and len(rows) >= BLAS_ROWS:
            np.matmul(rows, self.values.T, out=out)
        else:
            sums = np.empty(point_loops.TILE, dtype=np.int32 if rows.dtype == np.uint8 else np.float64)
            point_loops.dense_products(rows, self._by_feature, self.unit * others.unit, sums, out)
        _finish(kernel, others, which, self, out)

    def distances(self, others: Any, which: Array, limits: Array, out: Array) -> None:
        """Turn inner products into squared distances, by differences where they come out below the limits."""
        rows, norms = others.given[which].astype(np.float64), (others.norms[which], self.norms)
        point_loops.dense_distances(rows, frozen(self.given), self.unit, *norms, limits, out)

    @cached_property
    def _short_norms(self) -> Any:
        """The squared norms in units, if they fit in bytes, as those of one-hot features do. Else None."""
        if self.values.dtype != np.uint8:
            return None
        norms = np.rint(self.norms / self.unit**2)
        return norms.astype(np.uint8) if norms.max(initial=0) <= 255 else None

    @cached_property
    def _by_feature(self) -> Array:
        return point_loops.transposed(frozen(self.values))


@dataclass
class SparsePoints(_Normed):
    values: csr_array
    norms: Array
    given: csr_array
    block_rows = 16
    uses_blas = False

    def is_cheap(self, kernel: Kernel) -> bool:
        return False

    def take(self, which: Array) -> "SparsePoints":
        values = self.values[which]
        return SparsePoints(
            values, self.norms[which], values if self.given is self.values else self.given[which]
        )

    def evaluate(self, kernel: Kernel, others: Any, which: Array, out: Array) -> None:
        """out[r, j] = K(others[which[r]], self[j])."""
        point_loops.sparse_products(others.by_row, which, self._by_feature, out)
        _finish(kernel, others, which, self, out)

    def distances(self, others: Any, which: Array, limits: Array, out: Array) -> None:
        """Turn inner products into squared distances, by differences where they come out below the limits."""
        norms = others.norms[which], self.norms
        point_loops.sparse_distances(others.given_rows, which, self.given_rows, *norms, limits, out)

    @cached_property
    def given_rows(self) -> point_loops.Compressed:
        return _unsigned(self.given if self.given.has_sorted_indices else self.given.sorted_indices())

    @cached_property
    def by_row(self) -> point_loops.Compressed:
        return _unsigned(self.values)

    @cached_property
    def _by_feature(self) -> point_loops.Compressed:
        return _unsigned(self.values.tocsc())


Points: TypeAlias = DensePoints | SparsePoints


def store(kernel: Kernel, *sets: Features) -> list[Points]:
    """Matrices of one width in one storage, the fastest that holds them all."""
    sets = tuple(without_empty_columns(*sets)[1])
    width = sets[0].shape[1]
    density = sum(X.size for X in sets) / max(sum(X.shape[0] for X in sets) * width, 1)
    if density >= BYTE_DENSITY and width <= MOST_BYTE_FEATURES:
        compact: list[Any] = [_as_bytes(X) for X in sets]
        if all(compact) and (
            _one_unit(compact) or not _any_far(kernel, [points.norms for points in compact])
        ):
            return compact
    if density < FLOAT_DENSITY:
        return [SparsePoints(*parts) for parts in _centred(kernel, [csr_array(X) for X in sets])]
    dense = [np.ascontiguousarray(X if isinstance(X, np.ndarray) else X.toarray()) for X in sets]
    return [DensePoints(X, 1.0, norms, given) for X, norms, given in _centred(kernel, dense)]


def _finish(kernel: Kernel, rows: Points, which: Array, columns: Points, out: Array) -> None:
    """Turn inner products into kernel values."""
    norms = rows.norms[which]
    if _is_far(kernel, rows.largest_norm) and _is_far(kernel, norms.max(initial=0)):
        columns.distances(rows, which, kernel.cancels_within(norms, rows.values.shape[1]), out)
        kernel.apply_to_distances(out)
    else:
        kernel.apply(out, norms, columns.norms)


def _any_far(kernel: Kernel, norms: list[Array]) -> bool:
    return any(_is_far(kernel, part.max(initial=0)) for part in norms)


def _is_far(kernel: Kernel, norm: float) -> bool:
    return kernel.name == "gaussian" and norm > 2 * kernel.sigma2 * NEAR


def _one_unit(sets: list[DensePoints]) -> bool:
    """Whether the differences of the bytes are those of the points."""
    return all(points.unit == sets[0].unit for points in sets)


def _centred(kernel: Kernel, sets: list[Any]) -> list[tuple[Any, Array, Any]]:
    """Each set's values, their squared norms and the set itself. It is moved only if that is of use."""
    values, norms = sets, [_squared_norms(X) for X in sets]
    if _any_far(kernel, norms):
        centre = centre_of(sets[0])
        with np.errstate(over="ignore"):
            if centre @ centre > 2 * kernel.sigma2:
                values = [moved(X, centre) for X in sets]
                norms = [_squared_norms(X) for X in values]
    return list(zip(values, norms, sets, strict=True))


def _as_bytes(X: Features) -> DensePoints | None:
    """The points as multiples, from 0 to 255, of their least non-zero value, if that is what they are."""
    values = frozen(np.ravel(X) if isinstance(X, np.ndarray) else X.data)
    codes = np.empty(len(values), dtype=np.uint8)
    unit = point_loops.encode_bytes(values, codes)
    if not 1e-100 < unit < 1e100:
        return None
    if isinstance(X, np.ndarray):
        table = codes.reshape(X.shape)
    else:
        table = csr_array((codes, X.indices, X.indptr), shape=X.shape).toarray()
    return DensePoints(table, unit, unit * unit * np.einsum("ij,ij->i", table, table, dtype=np.int32), table)


@lru_cache(maxsize=8)
def _by_distance(kernel: Kernel, unit: float) -> Array:
    """The Gaussian kernel at each squared distance that short points can have."""
    return np.exp(np.arange(2 * 255 + 1) * (-0.5 * unit**2 / kernel.sigma2))


def _squared_norms(X: Features) -> Array:
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1)


def _unsigned(X: Any) -> point_loops.Compressed:
    indices = X.indices.astype(np.int32, copy=False).view(np.uint32)
    return frozen(X.indptr.astype(np.uint64)), frozen(indices), frozen(X.data)
