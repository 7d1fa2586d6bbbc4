"""What the labels mean: decided from the training data, and then applied to the test data."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np

from harness.data.errors import errors_naming
from harness.data.examples import Examples
from harness.data.formats.table.decimals import TRUTH, is_missing, number
from harness.data.spelling import canonical
from solvers.api.arrays import listing
from solvers.api.features import as_features
from solvers.api.labels import PROBLEMS, as_data, as_offsets, encode, fitting, natural_task
from solvers.api.limits import check_memory
from solvers.linalg.data import Array, Data, Task
from solvers.runtime.errors import InputError

# YAML reads these words as true and false, so that `positive: no` arrives as "False".
_YAML_TRUTH = {"True": ("yes", "on"), "False": ("no", "off")}


class Undecided(InputError):
    """The data can be read, but its labels suit more than one kind of problem."""


def suitable_task(part: Examples) -> Task:
    """Return the task that the labels show. It is an error if they could be classes as well as quantities."""
    if part.classes is not None and part.irregular and part.y.sum(axis=1).max() == 1:
        # A lost label is likelier than a multilabel file in which no row has two.
        return natural_task(part.classes[part.y.nonzero()[1]])
    task = natural_task(part.y)
    if part.qid is not None and task in ("binary", "multiclass"):
        return "sequence"
    if task == "multiclass" and (y := as_targets(part).y).dtype.kind in "iuf" and not _are_codes(y):
        if len(np.unique(y)) > 30 and natural_task(y) == "regression":
            return "regression"
        labels = np.unique(part.y)
        raise Undecided(
            f"{part.origin}: its {len(labels):,} different labels ({listing(labels)}) may be classes or "
            "quantities. Say which with problem=multiclass_hinge or, for instance, problem=least_squares"
        )
    return task


def _are_codes(y: Array) -> bool:
    """Numbers stand for classes if a few of them repeat, or if up to 30 count from -1, 0 or 1.

    Counts and scores may do that too, but they thin out towards the largest.
    """
    values, counts = np.unique(y, return_counts=True)
    few = len(values) <= 10 and len(y) >= 2 * len(values)
    numbered = len(values) <= 30 and values[0] in (-1, 0, 1) and (np.diff(values) == 1).all()
    thins_out = len(values) > 4 and counts[-1] <= 2 * counts.min() and 10 * counts[-1] < counts.max()
    return bool((few or numbered) and not thins_out)


def as_targets(part: Examples) -> Examples:
    """Turn the labels into numbers, if a table kept them as text so that 1.1 and 1.10 stay apart."""
    if not (part.columns and part.columns.has_text_labels):
        return part
    texts, codes = np.unique(part.y, return_inverse=True)
    values = [number(text, part.columns.decimal) for text in texts.tolist()]
    return part if None in values else replace(part, y=np.array(values)[codes])


def one_against_rest(parts: list[Examples], positive: tuple[str | float, ...]) -> list[Examples]:
    """Label with +1 the rows that have one of the `positive` labels, and the others with -1."""
    known = np.unique(parts[0].y) if parts[0].classes is None else parts[0].classes
    meant = [_named_by(name, known) for name in positive]
    if unknown := [name for name, labels in zip(positive, meant, strict=True) if not len(labels)]:
        raise InputError(
            f"dataset.positive names {listing(unknown)}, but {parts[0].origin} has labels {listing(known)}"
        )
    for name, labels in zip(positive, meant, strict=True):
        if len(labels) > 1:
            raise InputError(f"dataset.positive={name} could mean {listing(labels)}: put the label in quotes")
    chosen = np.concatenate(meant)
    return [
        replace(p, y=np.where(_has_any(p, known, chosen), 1, -1), classes=None, irregular="") for p in parts
    ]


def _has_any(part: Examples, known: Array, chosen: Array) -> Array:
    if part.classes is None:
        return np.isin(respelt(part.y, known), chosen)
    return np.asarray(part.y[:, np.isin(respelt(part.classes, known), chosen)].any(axis=1))


def _named_by(name: str | float, labels: Array) -> Array:
    """Return the labels that a setting names. YAML turns FALSE into False, and 1.50 into 1.5."""
    if isinstance(name, float):
        return _equal(name, labels)
    found = _alike(canonical(name), labels)
    if len(found) or labels.dtype.kind != "U":
        return found
    return labels[np.isin(np.char.lower(labels), _YAML_TRUTH.get(name, ()))]


def _alike(text: str, labels: Array) -> Array:
    """Return the label that is spelt so, or else those that are the same number or the same truth value."""
    if labels.dtype.kind == "U" and text in labels:
        return labels[labels == text]
    value = _value(text)
    return labels[:0] if value is None else _equal(int(text) if text.isdecimal() else value, labels)


def _equal(value: float, labels: Array) -> Array:
    if labels.dtype.kind == "U":
        return labels[[_value(label) == value for label in labels]]
    return labels[labels == value]


def _value(text: str) -> float | None:
    return TRUTH.get(text.lower(), number(text, "point"))


def training_data(part: Examples, task: Task) -> Data:
    """Encode the labels for the task, or say why they do not suit it."""
    with errors_naming(part.origin):
        if task == "multilabel":
            y, classes = _indicators(part)
            if len(classes) < 2:
                raise InputError(f"there is only one class ({classes[0]}), and multilabel needs two or more")
            return replace(as_data(part.X, y, task), classes=classes, weights=part.weights)
        _check_fit(part, task)
        if task != "regression" and part.n_weightless and (part.y == part.y[0]).all():
            raise InputError(f"only one class ({part.y[0]}) has any weight, and classification needs two")
        try:
            return replace(as_data(part.X, part.y, task, part.qid), weights=part.weights)
        except InputError as error:
            if task == "binary" and natural_task(part.y) == "multiclass":
                raise InputError(f"{error} Or set one against the rest: dataset.positive=LABEL.") from None
            raise


def describe_labels(data: Data) -> str:
    if data.task == "regression":
        return f"targets from {data.y.min():g} to {data.y.max():g}"
    kind = "labels, any number a row" if data.task == "multilabel" else "classes"
    return f"{len(data.classes):,} {kind} ({listing(data.classes)})"


def scoring_data(part: Examples, train: Data) -> tuple[Data, list[str]]:
    """Encode the test labels as the training labels were, and warn of any that training never saw."""
    task, classes = train.task, train.classes
    with errors_naming(part.origin):
        if task == "multilabel":
            given, names = _indicators(part)
            codes = encode(respelt(names, classes), classes, "multiclass")
            seen = np.zeros((len(part), len(classes)), np.uint8)
            seen[:, codes[codes >= 0]] = given[:, codes >= 0]
            is_unseen = (codes < 0) & given.any(axis=0)
            y, unseen = np.ascontiguousarray(np.hstack([seen, given[:, is_unseen]])), names[is_unseen]
            affected = given[:, is_unseen].any(axis=1)
        else:
            _check_fit(part, task)
            if task == "regression":
                return replace(as_data(part.X, part.y, task), weights=part.weights), []
            y = encode(respelt(part.y, classes), classes, task)
            affected = y == (0 if task == "binary" else -1)
            unseen = np.unique(part.y[affected])
        if affected.all() and not (task == "multilabel" and seen.any()):
            raise InputError(
                f"its labels ({listing(unseen)}) are not the training labels ({listing(classes)})"
            )
        offsets = as_offsets(part.qid) if task == "sequence" else None
        data = Data(as_features(part.X), y, task, classes, offsets, part.weights)
    warning = (
        f"{part.origin}: {affected.sum():,} of {len(part):,} test rows have a label that training never saw "
        f"({listing(unseen)}); each counts as an error"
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


def respelt(labels: Array, classes: Array) -> Array:
    """Spell labels as the training file does: one file can have TRUE or 07 where the other has True or 7."""
    if "U" not in (labels.dtype.kind, classes.dtype.kind):
        return labels
    names, codes = np.unique(labels, return_inverse=True)
    texts = names.astype(str).tolist()
    found, is_text = positions(texts, classes.astype(str).tolist()), classes.dtype.kind == "U"
    spelt = [classes[at] if at >= 0 else t if is_text else np.nan for t, at in zip(texts, found, strict=True)]
    return np.array(spelt)[codes]


def positions(texts: list[str], known: list[str]) -> Array:
    """Return where each text is among the `known`, or else the only one that means the same, or else -1."""
    exact = {text: at for at, text in enumerate(known)}
    alike: dict[object, int] = {}
    for at, meaning in enumerate(map(_meaning, known) if set(texts) - exact.keys() else ()):
        alike[meaning] = -1 if meaning in alike else at
    return np.array([exact[t] if t in exact else alike.get(_meaning(t), -1) for t in texts], np.intp)


def _meaning(text: str) -> object:
    """A program that reads and saves a table may turn 07 into 7.0 and None into an empty cell, and add
    a time to a date.

    People vary the case of a word, but a single letter may mean another thing in the other case.
    """
    if is_missing(text) or text == "None":
        return None
    value = int(text) if text.isdecimal() and len(text) < 100 else _value(text)
    if value is not None:
        return value
    if text[4:5] == text[7:8] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return unicodedata.normalize("NFKC", text).casefold() if len(text) > 1 else text
