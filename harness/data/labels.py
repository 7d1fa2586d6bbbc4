"""What the labels mean: decided from the training data, and then applied to the test data."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from harness.data.arrays import (
    PROBLEMS,
    as_data,
    as_features,
    as_offsets,
    encode,
    fitting,
    listing,
    natural_task,
)
from harness.data.examples import Examples
from harness.data.files import blaming
from harness.data.limits import check_memory
from solvers.data import Array, Data, Task
from solvers.errors import InputError


def suitable_task(part: Examples) -> Task:
    if part.classes is not None and part.irregular and part.y.sum(axis=1).max() == 1:
        # A lost label is likelier than a multilabel file in which no row has two.
        return natural_task(part.classes[part.y.nonzero()[1]])
    task = natural_task(part.y)
    return "sequence" if part.qid is not None and task in ("binary", "multiclass") else task


def against_the_rest(parts: list[Examples], positive: tuple[str, ...]) -> list[Examples]:
    """+1 for rows that have one of the `positive` labels, and -1 for the others."""
    known = np.unique(parts[0].y) if parts[0].classes is None else parts[0].classes
    if unknown := [name for name in positive if not _among(known, (name,)).any()]:
        raise InputError(
            f"dataset.positive names {listing(unknown)}, but {parts[0].origin} has labels {listing(known)}"
        )
    return [replace(p, y=np.where(_has(p, positive), 1, -1), classes=None, irregular="") for p in parts]


def _has(part: Examples, names: tuple[str, ...]) -> Array:
    if part.classes is None:
        return _among(part.y, names)
    return np.asarray(part.y[:, _among(part.classes, names)].any(axis=1))


def _among(labels: Array, names: tuple[str, ...]) -> Array:
    if labels.dtype.kind == "U":
        return np.isin(labels, names)
    numbers = []
    for name in names:
        with suppress(ValueError):
            numbers.append(float(name))
    return np.isin(labels, numbers)


def training_data(part: Examples, task: Task) -> Data:
    with blaming(part.origin):
        if task == "multilabel":
            y, classes = _indicators(part)
            if len(classes) < 2:
                raise InputError(f"there is only one class ({classes[0]}), and multilabel needs two or more")
            return replace(as_data(part.X, y, task), classes=classes)
        _check_fit(part, task)
        try:
            return as_data(part.X, part.y, task, part.qid)
        except InputError as error:
            if task == "binary" and natural_task(part.y) == "multiclass":
                raise InputError(f"{error} Or set one against the rest: dataset.positive=LABEL.") from None
            raise


def scoring_data(part: Examples, train: Data) -> tuple[Data, list[str]]:
    """The test data in the training data's terms, and a warning if it has labels that training never saw."""
    task, classes = train.task, train.classes
    with blaming(part.origin):
        if task == "multilabel":
            given, names = _indicators(part)
            codes = encode(_comparable(names, classes), classes, "multiclass")
            y = np.zeros((len(part), len(classes)), np.uint8)
            y[:, codes[codes >= 0]] = given[:, codes >= 0]
            unseen = names[(codes < 0) & given.any(axis=0)]
            affected, outcome = given[:, codes < 0].any(axis=1), "those labels are left out of the score"
        else:
            _check_fit(part, task)
            if task == "regression":
                return as_data(part.X, part.y, task), []
            y = encode(_comparable(part.y, classes), classes, task)
            affected, outcome = y == (0 if task == "binary" else -1), "those rows count as errors"
            unseen = np.unique(part.y[affected])
        if affected.all() and not (task == "multilabel" and y.any()):
            raise InputError(
                f"its labels ({listing(unseen)}) are not the training labels ({listing(classes)})"
            )
        offsets = as_offsets(part.qid) if task == "sequence" else None
        data = Data(as_features(part.X), y, task, classes, offsets)
    warning = (
        f"{part.origin}: {affected.sum():,} of {len(part):,} test rows have a label that training never saw "
        f"({listing(unseen)}); {outcome}"
    )
    return data, [warning] if affected.any() else []


def _check_fit(part: Examples, task: Task) -> None:
    if part.y.ndim == 2:
        where = part.irregular or f"there are {part.y.shape[1]} label columns"
        raise InputError(f"{where}, but a {task} problem needs one label a row. {fitting(part.y)}")
    if task == "sequence" and part.qid is None:
        raise InputError(f"there is no qid to group the rows into sequences. {fitting(part.y)}")


def _indicators(part: Examples) -> tuple[Array, Array]:
    if part.classes is not None:
        return part.y, part.classes
    if natural_task(part.y) == "regression":
        raise InputError(
            f"the labels are not classes. Problems that fit: {', '.join(PROBLEMS['regression'])}."
        )
    classes = np.unique(part.y)
    check_memory(len(part) * len(classes), f"a matrix of {len(classes):,} labels a row")
    return (part.y[:, None] == classes).view(np.uint8), classes


def _comparable(labels: Array, classes: Array) -> Array:
    """One file's labels can all be numbers while the other's include text."""
    if (labels.dtype.kind == "U") == (classes.dtype.kind == "U"):
        return labels
    if classes.dtype.kind == "U":
        return labels.astype(str)
    names, codes = np.unique(labels, return_inverse=True)
    return np.array([next(iter(classes[_among(classes, (name,))]), np.nan) for name in names])[codes]
