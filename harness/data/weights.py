"""The weight of each row, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from harness.data.arrays import as_weights
from solvers.data import Array, Data
from solvers.errors import InputError


def weighted(data: Data, sample_weight: Any = None, class_weight: Any = None) -> Data:
    """Equal weights are the same as none."""
    weights = None if sample_weight is None else as_weights(sample_weight, len(data.y))
    if class_weight is not None:
        if data.task not in ("binary", "multiclass"):
            raise InputError(f"class_weight needs one class a row, and this is a {data.task} problem")
        codes = (data.y > 0).astype(np.intp) if data.task == "binary" else data.y
        weights = class_weighted(codes, data.classes, weights, class_weight)
    return data if weights is None or weights.min() == weights.max() else replace(data, weights=weights)


def class_weighted(codes: Array, classes: Array, weights: Array | None, class_weight: Any) -> Array:
    """As in scikit-learn, "balanced" gives each class the same total, and a label that is left out has 1."""
    weights, labels = np.ones(len(codes)) if weights is None else weights, classes.tolist()
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(codes, weights, len(labels))
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1.0)
    elif isinstance(class_weight, Mapping):
        strange = [label for label in class_weight if label not in labels]
        if strange and not all(label in class_weight for label in labels):
            raise InputError(f"class_weight names {strange[0]!r}, and the labels are {labels}")
        for label, factor in class_weight.items():
            if not (isinstance(factor, Real) and 0 <= float(factor) < np.inf):
                raise InputError(f"class_weight[{label!r}] is {factor!r}: it must be finite and not negative")
        factors = np.array([class_weight.get(label, 1.0) for label in labels], dtype=np.float64)
    else:
        raise InputError(
            f'class_weight must be "balanced" or a dict from label to weight, not {class_weight!r}'
        )
    return as_weights(weights * factors[codes], len(codes))
