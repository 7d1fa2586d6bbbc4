"""Labels as users hold them, checked and encoded for a task."""

from typing import Any

import numpy as np
from scipy import sparse

from solvers.api.arrays import given_row, listing, selected, unmasked
from solvers.api.features import as_features
from solvers.api.limits import MAX_CLASSES, check_memory
from solvers.linalg.data import Array, Data, Task, placeholder
from solvers.runtime.errors import InputError

SCORE_ARRAYS = 6  # No multiclass solver does with fewer arrays of rows × classes.

PROBLEMS: dict[Task, tuple[str, ...]] = {
    "binary": ("hinge", "logistic", "l1_logistic", "kernel_hinge"),
    "multiclass": ("multiclass_hinge", "softmax"),
    "multilabel": ("multilabel_hinge",),
    "regression": ("least_squares", "epsilon_insensitive", "elastic_net", "poisson"),
    "sequence": ("chain_hinge", "chain_crf"),
}


def as_data(X: Any, y: Any, task: Task, qid: Any = None, rows: Array | None = None) -> Data:
    """Training data for a task. Of two labels, the larger is the positive one.

    Only the `rows` that this mask selects are checked and kept.
    """
    if task == "none":
        return placeholder(task)
    X, y = as_features(X, rows=rows, singles=True), as_labels(y, rows=rows)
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
    given, y = y, unmasked(y.toarray() if sparse.issparse(y) else y, name)
    if y.dtype.kind == "U" and isinstance(given, list | tuple):
        y = np.array(given, dtype=object)  # NumPy would turn a NaN among text into the label "nan".
    y = selected(y, rows, name)
    if y.dtype.kind in "OT":
        y = _of_one_type(y, name)
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim not in (1, 2) or y.dtype.kind == "c":
        raise InputError(f"{name} must hold a label for each row, but it is {y.dtype} of shape {y.shape}")
    if y.dtype.kind in "fmM" and not np.isfinite(y).all():
        where = tuple(np.argwhere(~np.isfinite(y))[0])
        raise InputError(
            f"{name}[{given_row(where[0], rows)}] is {y[where]}: a label cannot be NaN or infinite"
        )
    return y


def as_indicators(y: Array) -> Array:
    """A multilabel matrix of 0 and 1, from one of 0/1, -1/+1 or booleans."""
    if y.ndim != 2:
        raise InputError("a multilabel y must be a 0/1 matrix of rows × labels, with two labels or more")
    on = y == 1
    if not ((on | (y == 0)).all() or (on | (y == -1)).all()):
        raise InputError(f"a multilabel y must hold only 0 and 1, but it holds {listing(np.unique(y))}")
    return np.ascontiguousarray(on).view(np.uint8)


def encode(y: Array, classes: Array, task: Task) -> Array:
    """Labels as `Data.y` holds them, those outside `classes` included."""
    if task == "binary":
        return np.subtract(y == classes[1], y == classes[0], dtype=np.float64)
    codes = np.searchsorted(classes, y).clip(max=len(classes) - 1)
    return np.where(classes[codes] == y, codes, -1).astype(np.int32)


def distinct(y: Array) -> Array:
    """The sorted labels. The rows are not sorted in the usual cases: two numbers, or Python's strings."""
    if y.dtype == object:
        return np.array(sorted(set(y.flat)), object)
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


def _of_one_type(y: Array, name: str) -> Array:
    """Python objects, as pandas gives them, become strings or numbers."""
    items = y.ravel().tolist()
    found = set(map(type, items))
    for kinds in ((str,), (bytes,), (int, float, np.number, np.bool_)):
        if all(issubclass(kind, kinds) for kind in found):
            return np.array(items).reshape(y.shape)
    types = listing(sorted({kind.__name__ for kind in found}))
    raise InputError(f"{name} must be all numbers or all text, with none missing, but it holds {types}")
