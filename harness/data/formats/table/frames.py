"""Rows to predict on that are in memory: a frame with the training table's columns, or a matrix."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from harness.data.examples import Columns, Examples
from harness.data.formats.table.cells import TEXT
from harness.data.formats.table.layout import Layout
from harness.data.formats.table.matching import as_in_training
from harness.data.formats.table.values import as_categories, as_numbers, strays
from harness.data.spelling import cell_text
from solvers.api.arrays import column_names, refuse_masked
from solvers.api.features import real_matrix
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError


def from_frame(table: Any, training: Columns, takes_gaps: bool) -> Examples:
    """Read what `training_columns` has returned.

    A sparse matrix is taken as it is, and so are numbers where no gap can be filled in. Their values are
    left to be checked.
    """
    if sparse.issparse(table):
        return Examples(real_matrix(table, len(training.features)), np.full(table.shape[0], np.nan))
    if not takes_gaps:
        with suppress(InputError):  # Text is read below, a column at a time.
            return Examples(real_matrix(table), np.full(len(table), np.nan), columns=training)
    columns = table.T if isinstance(table, np.ndarray) else [np.asarray(own) for _, own in table.items()]
    values, categories = np.empty(table.shape, order="F"), {}
    for j, (name, column) in enumerate(zip(training.feature_names, columns, strict=True)):
        if j in training.categories:
            values[:, j], categories[j] = as_categories(_cells(column))
            continue
        values[:, j] = column if column.dtype.kind in "biuf" else _numbers(column, training.decimal)
        for row in np.flatnonzero(strays(values[:, j]))[:1]:
            raise InputError(
                f"row {row} of X has {str(column[row])!r} for {name}, which needs a finite number"
            )
    return Examples(values, np.full(len(values), np.nan), columns=training._replace(categories=categories))


def training_columns(X: Any, training: Columns) -> Any:
    """The features of X in their training order, as a matrix or a pandas frame.

    Columns are found by name if both sides have names. A matrix has the features alone, in their order.
    """
    if sparse.issparse(X):
        return X
    if (given := column_names(X)) is None:
        refuse_masked(X, "X")
        X = np.asarray(X, object if training.categories else None)
        if X.ndim != 2 or X.shape[1] != len(training.features):
            raise InputError(f"X must have {len(training.features)} columns, but it has shape {X.shape}")
        return X
    is_numbered = given == list(range(len(given))) and not set(training.names) & set(map(str, given))
    names = [] if is_numbered else [cell_text(str(name)) for name in given]
    if len(given) == len(training.features) and not (names and training.names):
        found = list(range(len(given)))
    else:
        found = as_in_training(Layout([], "", names, len(given), 1, []), training)[1]
    if hasattr(X, "iloc"):
        return X if list(found) == list(range(len(given))) else X.iloc[:, list(found)]
    table = pd.DataFrame({j: np.asarray(X[given[at]]) for j, at in enumerate(found)}, copy=False)
    table.columns = [given[at] for at in found]
    return table


def _numbers(column: Array, decimal: str) -> Array:
    """Text with a comma has the training table's decimal mark, so that 1,234 means what it did there."""
    has_comma = any(isinstance(value, str) and "," in value for value in column)
    return as_numbers(_cells(column), decimal if has_comma else "point")


def _cells(column: Array) -> pa.Array:
    """pandas turns whole numbers into floats once one of them is missing."""
    texts = (str(v).removesuffix(".0") if isinstance(v, float | np.floating) else str(v) for v in column)
    return pa.array(["" if gap else text for text, gap in zip(texts, pd.isna(column), strict=True)], TEXT)
