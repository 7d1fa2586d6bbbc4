"""Arrays as users hold them, checked and put in the form that problems read. Inputs are never altered."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from solvers.api.limits import MAX_CLASSES, MAX_ENTRIES, MAX_FEATURES, check_memory
from solvers.linalg.data import Array, Data, Features, Task, placeholder
from solvers.runtime.errors import InputError

LARGEST = 1e150  # Past this, squared norms overflow.
DOT_LENGTH = 8192  # BLAS starts no threads for a dot product of this length.
BLOCK_ENTRIES = 2**16  # This many values stay in the cache.
SCORE_ARRAYS = 6  # No multiclass solver does with fewer arrays of rows × classes.

PROBLEMS: dict[Task, tuple[str, ...]] = {
    "binary": ("hinge", "logistic", "l1_logistic", "kernel_hinge"),
    "multiclass": ("multiclass_hinge", "softmax"),
    "multilabel": ("multilabel_hinge",),
    "regression": ("least_squares", "epsilon_insensitive", "elastic_net", "poisson"),
    "sequence": ("chain_hinge", "chain_crf"),
}


@dataclass(slots=True)
class Checked:
    """Rows that `as_features` returned, and which it need not read again."""

    features: Features


def as_data(X: Any, y: Any, task: Task, qid: Any = None, rows: Array | None = None) -> Data:
    """Training data for a task. Of two labels, the larger is the positive one.

    Only the `rows` that this mask selects are checked and kept.
    """
    if task == "none":
        return placeholder(task)
    X, y = as_features(X, rows=rows), as_labels(y, rows=rows)
    if 0 in X.shape:
        raise InputError(f"there are no {'features' if X.shape[0] else 'rows'}: X has shape {X.shape}")
    if len(y) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows, but y has {len(y)}")
    offsets = _sequences(qid, len(y)) if task == "sequence" else None
    if task == "multilabel":
        y = as_indicators(y)
        return Data(X, y, task, np.arange(y.shape[1]))
    if y.ndim == 2:
        raise InputError(f"y has {y.shape[1]} columns, but a {task} problem takes one. {fitting(y)}")
    if task == "regression":
        if y.dtype.kind not in "biuf":
            raise InputError(f"regression needs numbers, but the labels are {listing(distinct(y))}")
        return Data(X, np.ascontiguousarray(y, dtype=np.float64), task)
    classes = _classes(y, task)
    return Data(X, encode(y, classes, task), task, classes, offsets)


def as_features(
    X: Any, n_features: int | None = None, rows: Array | None = None, *, any_layout: bool = False
) -> Features:
    """Finite float64 rows, C-contiguous or canonical CSR. What is already in that form is not copied.

    With `any_layout`, they are only to be multiplied, so the order of their entries is left as it is.
    """
    if isinstance(X, Checked):
        return _selected(X.features, rows, "X")
    if hasattr(X, "columns") and hasattr(X, "sparse") and not any(t.fill_value != 0 for t in X.dtypes):
        X = X.sparse.to_coo()
    is_sparse = not isinstance(X, np.ndarray) and sparse.issparse(X)
    X = X if is_sparse else _dense(X, any_layout)
    if X.ndim != 2:
        hint = ": use X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one row" * (X.ndim == 1)
        raise InputError(f"X must be a matrix of rows × features, but it has shape {X.shape}{hint}")
    if n_features is not None and X.shape[1] != n_features:
        raise InputError(f"X has {X.shape[1]} features, but the model was trained on {n_features}")
    if X.shape[1] > MAX_FEATURES:
        raise InputError(f"X has {X.shape[1]:,} features, and the limit is {MAX_FEATURES:,}")
    X = _csr(X, any_layout) if is_sparse else X
    X = _selected(X, rows, "X")
    _check_values(X, rows)
    return X


def checked_product(X: Any, weights: Array) -> Array:
    """X·weights, with the checks of `as_features`. A large array is converted a block of rows at a time."""
    if type(X) is np.ndarray and X.dtype != np.float64 and X.dtype.kind in "biuf" and X.flags.c_contiguous:
        rows, products = BLOCK_ENTRIES // X.shape[1] + 1, []
        for start in range(0, len(X), rows):
            if not _are_valid(block := X[start : start + rows].astype(np.float64)):
                as_features(X)  # It raises an error that says which value is at fault.
            products.append(block @ weights)
        return np.concatenate(products)
    return np.asarray(as_features(X, any_layout=True) @ weights)


def as_offsets(qid: Any) -> Array:
    """Where each sequence begins, and then the number of rows. Rows of one sequence must be adjacent."""
    qid = as_labels(qid, "qid")
    if qid.ndim != 1 or not len(qid):
        raise InputError(f"qid must give one sequence for each row, but it has shape {qid.shape}")
    starts = np.flatnonzero(np.r_[True, qid[1:] != qid[:-1]])
    first = np.unique(qid[starts], return_index=True)[1]
    if len(first) < len(starts):
        row = np.delete(starts, first)[0]
        raise InputError(
            f"qid {qid[row]} comes back at example {row + 1}: the rows of a sequence must be adjacent"
        )
    return np.append(starts, len(qid)).astype(np.int64)


def as_labels(y: Any, name: str = "y", rows: Array | None = None) -> Array:
    """A vector, or a matrix of several columns, with no value missing."""
    if y is None:
        raise InputError(f"{name} is missing")
    given, y = y, _unmasked(y.toarray() if sparse.issparse(y) else y, name)
    if y.dtype.kind == "U" and isinstance(given, list | tuple):
        y = np.array(given, dtype=object)  # NumPy would turn a NaN among text into the label "nan".
    y = _selected(y, rows, name)
    if y.dtype.kind in "OT":
        y = _of_one_type(y, name)
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim not in (1, 2) or y.dtype.kind == "c":
        raise InputError(f"{name} must hold a label for each row, but it is {y.dtype} of shape {y.shape}")
    if y.dtype.kind in "fmM" and not np.isfinite(y).all():
        where = tuple(np.argwhere(~np.isfinite(y))[0])
        raise InputError(
            f"{name}[{_given_row(where[0], rows)}] is {y[where]}: a label cannot be NaN or infinite"
        )
    return y


def as_weights(weights: Any, n_rows: int) -> Array:
    """A finite weight of 0 or more for each row, of which one at least is positive, or one for all."""
    weights = _unmasked(weights.toarray() if sparse.issparse(weights) else weights, "sample_weight")
    weights = weights if weights.ndim else np.full(n_rows, weights)
    if weights.shape not in ((n_rows,), (n_rows, 1)) or weights.dtype.kind not in "biuf":
        raise InputError(
            f"sample_weight must hold a number for each of {n_rows} rows, "
            f"but it is {weights.dtype} of shape {weights.shape}"
        )
    weights = np.ascontiguousarray(weights, dtype=np.float64).ravel()
    for at in np.flatnonzero(~((weights >= 0) & (weights <= LARGEST)))[:1]:
        raise InputError(f"sample_weight[{at}] is {weights[at]}: a weight must be from 0 to {LARGEST:g}")
    if not weights.any():
        raise InputError("the weights are all zero: one row at least must count")
    return weights


def as_indicators(y: Array) -> Array:
    """A multilabel matrix of 0 and 1, from one of 0/1, -1/+1 or booleans."""
    if y.ndim != 2:
        raise InputError("a multilabel y must be a 0/1 matrix of rows × labels, with two labels or more")
    on = y == 1
    if not ((on | (y == 0)).all() or (on | (y == -1)).all()):
        raise InputError(f"a multilabel y must hold only 0 and 1, but it holds {listing(np.unique(y))}")
    return np.ascontiguousarray(on).view(np.uint8)


def read_only(data: Data) -> Data:
    """The same memory behind new objects that cannot write to it, so that no run alters another's data."""
    offsets, weights = (None if array is None else _view(array) for array in (data.offsets, data.weights))
    return type(data)(read_only_rows(data.X), _view(data.y), data.task, data.classes.copy(), offsets, weights)


def read_only_rows(X: Features) -> Features:
    if isinstance(X, np.ndarray):
        return _view(X)
    X = copy(X)
    X.data, X.indices, X.indptr = _view(X.data), _view(X.indices), _view(X.indptr)
    return X


def _view(array: Array) -> Array:
    if not array.size or array.dtype.kind not in "biuf":
        return array.copy()
    return np.asarray(array.data.toreadonly())  # Unlike a flag, this cannot be undone.


def encode(y: Array, classes: Array, task: Task) -> Array:
    """Labels as `Data.y` holds them, those outside `classes` included."""
    if task == "binary":
        return np.subtract(y == classes[1], y == classes[0], dtype=np.float64)
    codes = np.searchsorted(classes, y).clip(max=len(classes) - 1)
    return np.where(classes[codes] == y, codes, -1).astype(np.int32)


def distinct(y: Array) -> Array:
    """The sorted labels, without sorting in the usual case of two numbers."""
    if y.dtype.kind in "iuf" and len(y):
        low, high = y.min(), y.max()
        if low < high and np.count_nonzero(y == low) + np.count_nonzero(y == high) == y.size:
            return np.array([low, high])
    return np.unique(y)


def natural_task(y: Array) -> Task:
    """What the labels look like. Whole numbers are classes, unless most of many occur once or twice."""
    if y.ndim == 2:
        return "multilabel"
    values = distinct(y)
    if len(values) <= 2:
        return "binary"
    scattered = y.dtype.kind in "iuf" and len(values) > max(30, len(y) / 3)
    return "regression" if scattered or _fractional(values) else "multiclass"


def fitting(y: Array) -> str:
    return f"Problems that fit: {', '.join(PROBLEMS[natural_task(y)])}."


def listing(values: Any, most: int = 6) -> str:
    return ", ".join([*(str(value)[:40] for value in values[:most]), *["…"] * (len(values) > most)])


def _classes(y: Array, task: Task) -> Array:
    classes = distinct(y)
    if len(classes) == 1:
        raise InputError(f"there is only one class ({classes[0]}), and classification needs two or more")
    if len(classes) > 2 and (task == "binary" or _fractional(classes)):
        wanted = "two classes" if task == "binary" else "classes, not real numbers"
        raise InputError(
            f"a {task} problem needs {wanted}, but there are {len(classes)} different labels "
            f"({listing(classes)}). {fitting(y)}"
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are {len(classes):,} classes, and the limit is {MAX_CLASSES:,}")
    check_memory(
        8 * SCORE_ARRAYS * len(y) * len(classes),
        f"the scores of {len(y):,} rows in {len(classes):,} classes (is the label an identifier?)",
    )
    return classes


def _fractional(values: Array) -> bool:
    return values.dtype.kind == "f" and bool((values != np.round(values)).any())


def _sequences(qid: Any, n: int) -> Array:
    if qid is None:
        raise InputError("a sequence problem needs qid, which says to which sequence each row belongs")
    offsets = as_offsets(qid)
    if offsets[-1] != n:
        raise InputError(f"X has {n} rows, but qid has {offsets[-1]}")
    return offsets


def refuse_masked(values: Any, name: str) -> None:
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has missing values: fill them in or drop their rows")


def _unmasked(values: Any, name: str) -> Array:
    refuse_masked(values, name)
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None


def _of_one_type(y: Array, name: str) -> Array:
    """Python objects, as pandas gives them, become strings or numbers."""
    items = y.ravel().tolist()
    for kinds in ((str,), (bytes,), (int, float, np.number, np.bool_)):
        if all(isinstance(item, kinds) for item in items):
            return np.array(items).reshape(y.shape)
    types = listing(sorted({type(item).__name__ for item in items}))
    raise InputError(f"{name} must be all numbers or all text, with none missing, but it holds {types}")


def _dense(X: Any, any_layout: bool) -> Array:
    array = _unmasked(X, "X")
    if array.dtype.kind in "cmMV":
        raise InputError(f"X must hold real numbers, not {array.dtype}")
    if array.dtype != np.float64:
        check_memory(8 * array.size, "X in double precision")
    try:
        array = np.asarray(array, np.float64, order="K" if any_layout else "C")
        return array if array.flags.aligned else array.copy()
    except (TypeError, ValueError, OverflowError) as error:
        columns = zip(getattr(X, "columns", ()), np.atleast_2d(array).T, strict=False)
        name = next((f"column {name!r} of X" for name, column in columns if not _numeric(column)), "X")
        raise InputError(f"{name} must hold numbers, with none missing: {error}") from None


def _numeric(column: Array) -> bool:
    try:
        column.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _csr(X: Any, any_layout: bool) -> sparse.csr_array:
    if X.dtype.kind == "c":
        raise InputError(f"X must hold real numbers, not {X.dtype}")
    if X.nnz > MAX_ENTRIES:
        raise InputError(f"X has {X.nnz:,} non-zeros, and the limit is {MAX_ENTRIES:,}")
    if X.format == "coo":  # Repeated entries are summed, which must not overflow a small integer type.
        X = sparse.coo_array((X.data.astype(np.float64, copy=False), (X.row, X.col)), shape=X.shape)
    elif X.format in ("csr", "csc"):
        _check_structure(X)
    if any_layout and X.format in ("csr", "csc"):
        return X.astype(np.float64, copy=False)
    X = X.tocsr()
    indices, indptr = (np.ascontiguousarray(a, dtype=np.int32) for a in (X.indices, X.indptr))
    X = sparse.csr_array((np.ascontiguousarray(X.data, dtype=np.float64), indices, indptr), shape=X.shape)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _check_structure(X: Any) -> None:
    """SciPy does not look at the indices that it is given, and neither do compiled loops."""
    indices = X.indices[: X.indptr[-1]]
    bound = X.shape[X.format == "csr"]
    if (X.indptr[1:] < X.indptr[:-1]).any() or (
        len(indices) and indices.view(f"u{indices.itemsize}").max() >= bound
    ):
        raise InputError(f"the sparse matrix X is damaged: its indices do not fit its shape {X.shape}")


def _selected(values: Any, rows: Array | None, name: str) -> Any:
    if rows is None or not values.ndim:
        return values
    if values.shape[0] != len(rows):
        raise InputError(f"{name} has {values.shape[0]} rows, but sample_weight has {len(rows)}")
    return values[rows]


def _given_row(row: int, rows: Array | None) -> int:
    return int(row if rows is None else np.flatnonzero(rows)[row])


def _are_valid(array: Array) -> bool:
    """A check in one pass: the sum of squares is NaN or too large if any value is at fault."""
    values = array.ravel("K")
    split = len(values) - len(values) % DOT_LENGTH
    total = np.vdot(values[split:], values[split:])
    if split:
        pieces = values[:split].reshape(-1, DOT_LENGTH)
        with np.errstate(all="ignore"):
            total += np.vecdot(pieces, pieces).sum()
    return bool(total <= LARGEST**2)


def _check_values(X: Features, rows: Array | None) -> None:
    if _are_valid(X if isinstance(X, np.ndarray) else X.data):
        return
    X = X if isinstance(X, np.ndarray) else X.tocsr()
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    for at in np.flatnonzero(~(np.abs(values) <= LARGEST))[:1]:
        if isinstance(X, np.ndarray):
            row, column = divmod(at, X.shape[1])
        else:
            row, column = np.searchsorted(X.indptr, at, side="right") - 1, X.indices[at]
        cause = (
            f"over {LARGEST:g} must be rescaled" if np.isfinite(values[at]) else "cannot be NaN or infinite"
        )
        raise InputError(f"X[{_given_row(row, rows)}, {column}] is {values[at]}: values {cause}")
