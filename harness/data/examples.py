"""Examples as a source gives them, before the labels are given a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from harness.data.spelling import canonical
from solvers.api.arrays import as_weights, rows_with_weight
from solvers.api.features import as_features
from solvers.api.labels import as_indicators, as_labels
from solvers.linalg.data import Array, Features
from solvers.runtime.errors import InputError


class Columns(NamedTuple):
    """This records how a table was read, so that its test file is read in the same way."""

    #: The list is empty if the table has no header.
    names: list[str]
    width: int
    features: Sequence[int]
    labels: list[int]
    has_text_labels: bool
    has_weights: bool
    decimal: str
    #: These are the texts of each feature that holds categories. X has their numbers, from 1.
    categories: dict[int, list[str]]
    #: These columns are no features, and say which row is which.
    identifiers: list[int]

    @property
    def feature_names(self) -> list[str]:
        return [(self.names and self.names[at]) or f"column {at + 1}" for at in self.features]


@dataclass(frozen=True)
class Examples:
    """The labels y are a vector of numbers or text, or a 0/1 matrix whose columns are the `classes`.

    Until a table is encoded, its X has NaN for a missing value and a code for a category.
    """

    X: Features
    y: Array
    qid: Array | None = None
    classes: Array | None = None
    #: For messages, `origin` names the file or the dataset, and `form` says what it was taken to be.
    origin: str = ""
    form: str = ""
    #: This is true if the columns of X are LIBSVM indices as written, which may start from 0 or from 1.
    indexed: bool = False
    columns: Columns | None = None
    #: This says which line first shows that the file does not have one label a row.
    irregular: str = ""
    warnings: list[str] = field(default_factory=list)
    #: Every weight is positive. A reader leaves out the rows of weight 0 unread, and only counts them.
    weights: Array | None = None
    n_weightless: int = 0
    #: Rows to predict on come with the name and the cells of each column that identifies them.
    identifiers: list[tuple[str, Array]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def categories(self) -> dict[int, list[str]]:
        return self.columns.categories if self.columns else {}

    @property
    def feature_names(self) -> list[str]:
        return self.columns.feature_names if self.columns else [str(j + 1) for j in range(self.X.shape[1])]

    def take(self, rows: Array | slice) -> "Examples":
        qid, weights = (None if values is None else values[rows] for values in (self.qid, self.weights))
        identifiers = [(name, cells[rows]) for name, cells in self.identifiers]
        return replace(
            self, X=self.X[rows], y=self.y[rows], qid=qid, weights=weights, identifiers=identifiers
        )


def from_arrays(X: Any, y: Any, qid: Any = None, weights: Any = None, *, form: str) -> Examples:
    """Check a user's arrays, and leave out the rows of weight 0 whatever they hold."""
    if weights is not None:
        weights = as_weights(weights, len(y) if isinstance(y, list | tuple) else (np.shape(y) or [0])[0])
    rows, weights = rows_with_weight(weights)
    n_weightless = 0 if rows is None else len(rows) - len(weights)
    X, y = as_features(X, rows=rows), as_labels(y, rows=rows)
    qid = None if qid is None else as_labels(qid, "qid", rows)
    for name, values in (("y", y), ("qid", qid)):
        if values is not None and len(values) != X.shape[0]:
            raise InputError(f"X has {X.shape[0]} rows, but {name} has {len(values)}")
    y, classes = (as_indicators(y), np.arange(y.shape[1])) if y.ndim == 2 else (tidy_labels(y), None)
    return Examples(X, y, qid, classes, form=form, weights=weights, n_weightless=n_weightless)


def tidy_labels(y: Array) -> Array:
    """Spell labels alike in every format: whole numbers become integers, and bytes become text."""
    if y.dtype.kind == "S":
        y = np.char.decode(y, "utf-8", "backslashreplace")
    if y.dtype.kind == "U":
        spellings, codes = np.unique(y, return_inverse=True)
        return np.array([canonical(str(text)) for text in spellings], str)[codes]
    whole = y.dtype.kind == "f" and bool(((y == np.round(y)) & (np.abs(y) <= 2.0**53)).all())
    return y.astype(np.int64) if whole or y.dtype.kind == "b" else y
