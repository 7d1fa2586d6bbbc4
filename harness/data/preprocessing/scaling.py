"""Scaling the features, and storing them as a dense or a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from harness.data.preprocessing.recipe import Recipe
from solvers.api.limits import check_memory
from solvers.linalg.data import Array, Features
from solvers.linalg.rounding import is_constant


def scale(matrices: list[Features], recipe: Recipe) -> list[Features]:
    """Scale each matrix by the statistics of the first, which holds the training rows.

    Storage follows the density and not the file's format, so that the same numbers give the same run.
    """
    n, d = matrices[0].shape
    dense = recipe.storage == "dense"
    if recipe.storage == "auto":
        dense = 2 * (matrices[0] != 0).sum() >= n * d
    matrices = [_stored(X, dense or recipe.normalize == "standard") for X in matrices]
    if recipe.divide_by != 1:
        matrices = [_divided(X, recipe.divide_by) for X in matrices]
    if recipe.normalize == "rows":
        matrices = [_divided(X, np.sqrt((X * X).sum(axis=1))[:, None]) for X in matrices]
    elif recipe.normalize == "max_abs":
        largest = abs(matrices[0]).max(axis=0)
        largest = largest if isinstance(largest, np.ndarray) else largest.toarray()
        matrices = [_divided(X, largest.ravel()) for X in matrices]
    elif recipe.normalize == "standard":
        train = np.asarray(matrices[0])
        mean, deviation = train.mean(axis=0), train.std(axis=0)
        deviation[is_constant(mean, np.ptp(train, axis=0))] = 0.0
        matrices = [_stored(_divided(X - mean, deviation), recipe.storage != "sparse") for X in matrices]
    return matrices


def _stored(X: Features, dense: bool) -> Features:
    if dense:
        check_memory(8 * X.shape[0] * X.shape[1], "a dense matrix")
        return X if isinstance(X, np.ndarray) else X.toarray()
    X = csr_array(X)
    if not X.data.all():
        X = X.copy()
        X.eliminate_zeros()
    return X


def _divided(X: Features, by: Array | float) -> Features:
    """Divide by a number, by a column with one for each row, or by a vector with one for each feature.

    A divisor of 0 leaves its values as they are.
    """
    by = np.where(by == 0, 1.0, by)
    if isinstance(X, np.ndarray):
        return X / by
    if by.ndim:
        by = by[X.indices] if by.ndim == 1 else np.repeat(by, np.diff(X.indptr))
    return csr_array((X.data / by, X.indices, X.indptr), shape=X.shape)
