"""What the checks of features, labels and weights share. Inputs are never altered."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from solvers.linalg.data import Array, Data, Features
from solvers.runtime.errors import InputError

LARGEST = 1e150  # Past this, squared norms overflow.


def as_weights(weights: Any, n_rows: int) -> Array:
    """A finite weight of 0 or more for each row, of which one at least is positive, or one for all."""
    weights = unmasked(weights.toarray() if sparse.issparse(weights) else weights, "sample_weight")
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


def rows_with_weight(weights: Any) -> tuple[Any, Any]:
    """A mask of the rows whose weight is not 0, and their weights. The mask is None if that is every row."""
    if weights is None or weights.all():
        return None, weights
    rows = weights > 0
    return rows, weights[rows]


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


def column_names(X: Any) -> list[Any] | None:
    """Those of a pandas or Polars frame or of an Arrow table. An array has none."""
    names = getattr(X, "column_names" if hasattr(type(X), "column_names") else "columns", None)
    return None if names is None else list(names)


def listing(values: Any, most: int = 6) -> str:
    return ", ".join([*(str(value)[:40] for value in values[:most]), *["…"] * (len(values) > most)])


def refuse_masked(values: Any, name: str) -> None:
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has missing values: fill them in or drop their rows")


def unmasked(values: Any, name: str) -> Array:
    refuse_masked(values, name)
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None


def selected(values: Any, rows: Array | None, name: str) -> Any:
    if rows is None or not values.ndim:
        return values
    if values.shape[0] != len(rows):
        raise InputError(f"{name} has {values.shape[0]} rows, but sample_weight has {len(rows)}")
    return values[rows]


def given_row(row: int, rows: Array | None) -> int:
    return int(row if rows is None else np.flatnonzero(rows)[row])
