"""Features as users hold them, checked and put in the form that problems read."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from solvers.api.arrays import LARGEST, column_names, given_row, selected, unmasked
from solvers.api.limits import MAX_ENTRIES, MAX_FEATURES, check_memory
from solvers.linalg.data import Array, Features, double_blocks
from solvers.runtime.errors import InputError

DOT_LENGTH = 8192  # BLAS starts no threads for a dot product of this length.
MANY_SINGLES = 1_000_000  # For fewer, loops in single precision are not worth compiling.
#: The bits of a key that sorts entries: for the row's start in a block, the column, and the entry's position.
ROW_BITS, COLUMN_BITS, POSITION_BITS = 14, (MAX_FEATURES - 1).bit_length(), 22


@dataclass(slots=True)
class Checked:
    """Rows that `as_features` returned, and which it need not read again."""

    features: Features


def as_features(
    X: Any,
    n_features: int | None = None,
    rows: Array | None = None,
    *,
    any_layout: bool = False,
    singles: bool = False,
) -> Features:
    """Finite float64 rows, C-contiguous or canonical CSR. What is already in that form is not copied.

    With `any_layout`, they are only to be multiplied, so they may keep their order and a narrower type. With
    `singles`, a large float32 array stays so.
    """
    if isinstance(X, Checked):
        return selected(X.features, rows, "X")
    return _converted(real_matrix(X, n_features), rows, any_layout, singles)


def _converted(
    X: Any, rows: Array | None = None, any_layout: bool = False, singles: bool = False
) -> Features:
    """`as_features`, for what `real_matrix` has returned."""
    if isinstance(X, np.ndarray):
        if X.dtype != np.float64:
            _check_room(X)
        singles = singles and X.size > MANY_SINGLES and X.dtype == np.float32
        X = np.asarray(X, np.float32 if singles else np.float64, order="K" if any_layout else "C")
        X = X if X.flags.aligned else X.copy()
    elif not (any_layout and X.format in ("csr", "csc") and np.can_cast(X.dtype, np.float64)):
        X = _csr(X)
    X = selected(X, rows, "X")
    _check_values(X, rows)
    return X


def checked_product(X: Any, weights: Array) -> Array:
    """X·weights, with the checks of `as_features`. An array that must be converted is taken in blocks."""
    X = real_matrix(X)
    if not isinstance(X, np.ndarray) or (X.dtype == np.float64 and X.flags.forc):
        return np.asarray(_converted(X, any_layout=True) @ weights)
    # A narrower type has no value that is too large, and any other fault shows in a product that has no 0.
    may_hide, products = X.dtype.kind == "f" and (X.itemsize > 4 or not weights.all()), []
    with np.errstate(invalid="ignore"):
        for _, block in double_blocks(X):
            products.append(block @ weights)
            if not _are_valid(block if may_hide else products[-1]):
                _converted(X)  # It raises an error that says which value is at fault.
    return np.concatenate(products)


def real_matrix(X: Any, n_features: int | None = None) -> Any:
    """An array of real numbers, or a sparse matrix of them whose indices are sound."""
    if hasattr(X, "iloc") and X.ndim == 2:
        X = _from_pandas(X)
    is_sparse = not isinstance(X, np.ndarray) and sparse.issparse(X)
    matrix = X if is_sparse else unmasked(X, "X")
    if matrix.dtype.kind in "cmMV":
        raise InputError(f"X must hold real numbers, not {matrix.dtype}")
    if matrix.dtype.kind not in "biuf":
        matrix = _parsed(matrix, column_names(X) or [])
    if matrix.ndim != 2:
        hint = ": use X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one row" * (matrix.ndim == 1)
        raise InputError(f"X must be a matrix of rows × features, but it has shape {matrix.shape}{hint}")
    if n_features is not None and matrix.shape[1] != n_features:
        raise InputError(f"X has {matrix.shape[1]} features, but the model was trained on {n_features}")
    if matrix.shape[1] > MAX_FEATURES:
        raise InputError(f"X has {matrix.shape[1]:,} features, and the limit is {MAX_FEATURES:,}")
    if is_sparse:
        _check_structure(X)
    return matrix


def _from_pandas(frame: Any) -> Any:
    """Asked for no type, pandas makes Python objects of booleans beside numbers, and of nullable numbers."""
    types = set(frame.dtypes.tolist())
    if types and all(getattr(own, "fill_value", None) == 0 for own in types):
        return frame.sparse.to_coo()
    is_plain = len(types) == 1 and all(isinstance(own, np.dtype) for own in types)
    if is_plain or not all(own.kind in "biuf" for own in types):
        return frame
    _check_room(frame)
    return frame.to_numpy(np.float64)


def _parsed(array: Array, names: list[Any]) -> Array:
    """The numbers that text or Python objects stand for."""
    _check_room(array)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        columns = zip(names, np.atleast_2d(array).T, strict=False)
        name = next((f"column {name!r} of X" for name, column in columns if not _numeric(column)), "X")
        raise InputError(f"{name} must hold numbers, with none missing: {error}") from None


def _check_room(X: Any) -> None:
    check_memory(8 * X.size, "X in double precision")


def _numeric(column: Array) -> bool:
    try:
        column.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _check_structure(X: Any) -> None:
    """SciPy does not look at the indices that it is given, and neither do compiled loops."""
    if X.nnz > MAX_ENTRIES:
        raise InputError(f"X has {X.nnz:,} non-zeros, and the limit is {MAX_ENTRIES:,}")
    if X.format not in ("csr", "csc"):
        return
    indices = X.indices[: X.indptr[-1]]
    bound = X.shape[X.format == "csr"]
    if (X.indptr[1:] < X.indptr[:-1]).any() or (
        len(indices) and indices.view(f"u{indices.itemsize}").max() >= bound
    ):
        raise InputError(f"the sparse matrix X is damaged: its indices do not fit its shape {X.shape}")


def _csr(X: Any) -> sparse.csr_array:
    if X.format == "coo":  # Repeated entries are summed, which must not overflow a small integer type.
        X = sparse.coo_array((X.data.astype(np.float64, copy=False), (X.row, X.col)), shape=X.shape)
    X = X.tocsr()
    indices, indptr = (np.ascontiguousarray(a, dtype=np.int32) for a in (X.indices, X.indptr))
    X = sparse.csr_array((np.ascontiguousarray(X.data, dtype=np.float64), indices, indptr), shape=X.shape)
    if not X.has_canonical_format:
        X = _sorted(X) if np.diff(indptr).max() < 2**POSITION_BITS - 2**ROW_BITS else X.copy()
        X.sum_duplicates()
    return X


def _sorted(X: sparse.csr_array) -> sparse.csr_array:
    """A copy with each row in the order of its columns, which scikit-learn's text vectorizers do not give.

    SciPy's sort would take as long as a fit. NumPy's is vectorised, and sorts a block of rows at once.
    """
    values, indices, indptr = np.empty_like(X.data), np.empty_like(X.indices), X.indptr.astype(np.int64)
    for first, last in pairwise([*indptr.searchsorted(range(0, X.nnz, 2**ROW_BITS)), X.shape[0]]):
        own, starts = slice(indptr[first], indptr[last]), indptr[first : last + 1] - indptr[first]
        keys = np.repeat(starts[:-1] << COLUMN_BITS, np.diff(starts)) | X.indices[own]
        keys = keys << POSITION_BITS | np.arange(len(keys))
        keys.sort()
        keys &= 2**POSITION_BITS - 1
        values[own], indices[own] = X.data[own].take(keys), X.indices[own].take(keys)
    return sparse.csr_array((values, indices, X.indptr.copy()), shape=X.shape)


def _are_valid(array: Array) -> bool:
    """A check in one pass: the sum of squares is NaN or too large if any value is at fault."""
    if array.dtype.kind != "f":
        return True
    values = array.ravel("K")
    split = len(values) - len(values) % DOT_LENGTH
    total = np.vdot(values[split:], values[split:])
    if split:
        pieces = values[:split].reshape(-1, DOT_LENGTH)
        with np.errstate(all="ignore"):
            total += np.vecdot(pieces, pieces).sum()
    return float(total) <= LARGEST**2


def _check_values(X: Features, rows: Array | None) -> None:
    if _are_valid(X if isinstance(X, np.ndarray) else X.data):
        return
    X = X if isinstance(X, np.ndarray) else X.tocsr()
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    for at in np.flatnonzero(~(np.abs(values) <= np.float64(LARGEST)))[:1]:
        if isinstance(X, np.ndarray):
            row, column = divmod(at, X.shape[1])
        else:
            row, column = np.searchsorted(X.indptr, at, side="right") - 1, X.indices[at]
        cause = (
            f"over {LARGEST:g} must be rescaled" if np.isfinite(values[at]) else "cannot be NaN or infinite"
        )
        raise InputError(f"X[{given_row(row, rows)}, {column}] is {values[at]}: values {cause}")
