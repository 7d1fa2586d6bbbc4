"""Choose the storage that the products read fastest."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from solvers.linalg.data import Array, Features
from solvers.linalg.rows import DenseRows, Rows, SparseRows, UniformRows
from solvers.runtime.compiled import kernel
from solvers.runtime.interrupts import checkpoint

#: A smaller matrix stays as it is given: each further storage costs a compilation, and would gain little.
LEAST_ENTRIES = 200_000
# A dense matrix is made sparse below the first density of non-zeros, and a sparse one dense above the second.
SPARSE_BELOW, DENSE_ABOVE = 0.25, 0.6
SAMPLED_ENTRIES, BLOCK_ENTRIES = 50_000, 150_000
SHORT, LONGEST = 40, 254  # Rows are grouped by length if their mean is under the first, up to the second.
#: Empty columns cost too little to be worth finding among so few, or beside so many entries for each.
WIDE, FILLED = 2**16, 4


def frozen(array: Array) -> Array:
    """Return a read-only view. numba compiles separately for read-only arrays, so all inputs are made so."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def stored(X: Features) -> Rows:
    """X with the very same values, sharing its memory where the form does not change."""
    large = X.size >= LEAST_ENTRIES
    if isinstance(X, np.ndarray):
        if not (large and X.size < 2**32 and _density(X) < SPARSE_BELOW):
            return DenseRows(frozen(X))
        indptr, indices, values = _compress(frozen(X))
    elif large and X.size > DENSE_ABOVE * X.shape[0] * X.shape[1]:
        return DenseRows(frozen(X.toarray()))
    else:
        indptr, indices = (a.astype(np.int32, copy=False).view(np.uint32) for a in (X.indptr, X.indices))
        values = X.data
    rows = SparseRows(frozen(indptr), frozen(indices), frozen(values))
    if large and _find_scales(rows, scales := np.zeros(X.shape[0])):
        return UniformRows(rows.indptr, rows.indices, frozen(scales))
    return rows


def _density(X: Array) -> float:
    """The share of non-zeros in up to 200 rows, or in fewer if they are long."""
    sample = X[:: len(X) // min(200, SAMPLED_ENTRIES // X.shape[1] + 4) + 1]
    return float(np.count_nonzero(sample != 0) / sample.size)


def without_empty_columns(*matrices: Features) -> tuple[Array | None, list[Features]]:
    """Return the columns in use, and the matrices with those columns alone.

    That is done only if the matrices are sparse and very wide, and most columns are empty in all of them.
    Otherwise the result is None and the matrices as they were.
    """
    sparse = [X for X in matrices if not isinstance(X, np.ndarray)]
    entries, d = sum(X.nnz for X in sparse), matrices[0].shape[1]
    if len(sparse) < len(matrices) or not entries or d <= max(WIDE, entries / FILLED):
        return None, list(matrices)
    is_used = np.zeros(d, bool)
    for X in sparse:
        is_used[X.indices] = True
    if 2 * len(columns := np.flatnonzero(is_used)) > d:
        return None, list(matrices)
    places = np.empty(d, np.int32)
    places[columns] = np.arange(len(columns))
    return columns, [
        csr_array((X.data, places.take(X.indices), X.indptr), (X.shape[0], len(columns))) for X in sparse
    ]


def row_blocks(X: Features) -> Iterator[Features]:
    """Its rows in turn, for work that would otherwise copy them all at once."""
    step = max(BLOCK_ENTRIES, X.shape[1]) * X.shape[0] // (X.size + 1) + 1
    for start in range(0, X.shape[0] or 1, step):
        checkpoint()
        yield X[start : start + step] if step < X.shape[0] else X


def count_entries(rows: Rows) -> int:
    return int(rows.values.size if isinstance(rows, DenseRows) else rows.indptr[-1])


def is_ragged(rows: Rows) -> bool:
    """Whether the rows are short and of varied lengths, so that the processor cannot foresee their ends."""
    if isinstance(rows, DenseRows) or not LEAST_ENTRIES <= count_entries(rows) < SHORT * len(rows.indptr):
        return False
    return bool(np.diff(rows.indptr[:500]).std() > 1)


def visiting_order(rows: Rows, n: int) -> Array:
    """Return an order of the rows in which ragged ones of equal length are adjacent."""
    order = np.arange(n, dtype=np.int64)
    if not isinstance(rows, DenseRows) and is_ragged(rows):
        _group_by_length(np.minimum(np.diff(rows.indptr), LONGEST).astype(np.int64), order)
    return order


@kernel
def _compress(X: Array) -> tuple[Array, Array, Array]:
    n, d = X.shape
    total = 0
    for i in range(n):
        for j in range(d):
            total += X[i, j] != 0.0
    indptr, indices, values = np.zeros(n + 1, np.uint32), np.empty(total + 1, np.uint32), np.empty(total + 1)
    k = 0
    for i in range(n):
        for j in range(d):
            indices[k], values[k] = j, X[i, j]
            k += X[i, j] != 0.0
        indptr[i + 1] = k
    return indptr, indices[:total], values[:total]


@kernel
def _find_scales(rows: SparseRows, scales: Array) -> bool:
    """Fill in each row's one value, or stop at the first row that has two."""
    for i in range(len(scales)):
        start, stop = rows.indptr[i], rows.indptr[i + 1]
        scale, differ = rows.values[start] if start < stop else 0.0, 0
        for k in range(start, stop):
            differ += rows.values[k] != scale
        if differ:
            return False
        scales[i] = scale
    return True


@kernel
def _group_by_length(lengths: Array, order: Array) -> None:
    """A counting sort within each block of rows. Blocks are small enough to stay in the cache."""
    block = 2048
    for first in range(0, len(order), block):
        last = min(first + block, len(order))
        starts = np.zeros(LONGEST + 2, np.int64)
        for i in range(first, last):
            starts[lengths[i] + 1] += 1
        for length in range(LONGEST):
            starts[length + 1] += starts[length]
        for i in range(first, last):
            order[first + starts[lengths[i]]] = i
            starts[lengths[i]] += 1
