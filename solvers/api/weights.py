"""The weight of each row, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from solvers.api.arrays import as_weights, rows_with_weight
from solvers.api.features import Checked
from solvers.api.labels import as_data, as_labels, distinct
from solvers.api.sharding import computed, is_sharded, sharded_data, sharded_rows
from solvers.linalg.data import Array, Data, Task
from solvers.linalg.shards.array import by_rows
from solvers.runtime.errors import InputError


def weighted_data(
    X: Any, y: Any, task: Task, qid: Any = None, sample_weight: Any = None, class_weight: Any = None
) -> Data:
    """Rows of weight 0 are left out unread, and equal weights are the same as none."""
    X = X.features if isinstance(X, Checked) and is_sharded(X.features) else X
    if is_sharded(X):
        data = _in_shards(*sharded_rows(X, y, sample_weight), task, class_weight)
    else:
        X, y, sample_weight = computed(X, y, sample_weight)
        data = _in_memory(X, y, sample_weight, task, qid, class_weight)
    are_equal = data.weights is not None and data.weights.min() == data.weights.max()
    return replace(data, weights=None) if are_equal else data


def _in_memory(X: Any, y: Any, weights: Any, task: Task, qid: Any, class_weight: Any) -> Data:
    weights = None if weights is None else as_weights(weights, _length(y))
    rows, weights = (None, weights) if task == "sequence" else rows_with_weight(weights)
    may_lose_classes = rows is not None and task in ("binary", "multiclass")
    if may_lose_classes and len(left := distinct(as_labels(y, rows=rows))) == 1:
        raise InputError(f"only one class ({left[0]}) has any weight, and classification needs two")
    data = as_data(X, y, task, qid, rows)
    if class_weight is not None:
        weights = class_weighted(_codes(data), data.classes, weights, class_weight)
        if not weights.all():
            return _in_memory(data.X, data.classes[_codes(data)], weights, task, qid, None)
    return data if weights is None else replace(data, weights=weights)


def _in_shards(X: Any, y: Any, weights: Any, task: Task, class_weight: Any) -> Data:
    data = sharded_data(X, y, task, weights)
    if class_weight is None:
        return data
    rows, weights = rows_with_weight(class_weighted(_codes(data), data.classes, weights, class_weight))
    return replace(data, weights=weights) if rows is None else sharded_data(X[rows], y[rows], task, weights)


def _codes(data: Data) -> Array:
    if data.task not in ("binary", "multiclass"):
        raise InputError(f"class_weight needs one class a row, and this is a {data.task} problem")
    return (data.y > 0).astype(np.intp) if data.task == "binary" else data.y


def _length(y: Any) -> int:
    if hasattr(y, "shape") and y.shape:
        return int(y.shape[0])
    return len(y if isinstance(y, Sized) else as_labels(y))


def class_weighted(codes: Array, classes: Array, weights: Array | None, class_weight: Any) -> Array:
    """As in scikit-learn, "balanced" gives each class the same total, and a label that is left out has 1."""
    weights, labels = np.ones_like(codes, float) if weights is None else weights, classes.tolist()
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(codes, weights, len(labels))
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1.0)
    elif isinstance(class_weight, Mapping):
        unknown = [label for label in class_weight if label not in labels]
        if unknown and not all(label in class_weight for label in labels):
            raise InputError(f"class_weight names {unknown[0]!r}, and the labels are {labels}")
        for label, factor in class_weight.items():
            if not (isinstance(factor, Real) and 0 <= float(factor) < np.inf):
                raise InputError(f"class_weight[{label!r}] is {factor!r}: it must be finite and not negative")
        factors = np.array([class_weight.get(label, 1.0) for label in labels], dtype=np.float64)
    else:
        raise InputError(
            f'class_weight must be "balanced" or a dict from label to weight, not {class_weight!r}'
        )
    products: Any = weights * by_rows(np.take, factors, codes)
    may_overflow = isinstance(products, np.ndarray) and products.any()
    return as_weights(products, len(codes)) if may_overflow else products
