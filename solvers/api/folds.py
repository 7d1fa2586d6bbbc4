"""The rows of each fold. Under least squares on tall data, a few made-up rows stand for the many.

A squared error depends on the rows only through the means and covariances of (x, y), and so does their
scaling. One pass gives those of each held-out part, and a fold's training rows are the other parts.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import lapack, solve_triangular

from solvers.api.features import as_features
from solvers.linalg.data import Array, Features
from solvers.linalg.gram import second_moments
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import error

#: The numbers of a fold's training rows, and of its held-out rows.
Split: TypeAlias = tuple[Array, Array]
#: Given a split, it returns the features of either side.
FoldFeatures: TypeAlias = Callable[[Array, Array], tuple[Any, Any]]

#: Moments repay their cost from so many entries on, if there are also so many for each entry of theirs.
LEAST_ENTRIES, ENTRIES_PER_MOMENT = 50_000, 16
#: A variance that is under this fraction of the mean square has lost too many digits.
LEAST_VARIANCE = 1e-6


class Rows(NamedTuple):
    X: Features
    y: Array
    weights: Array | None

    def taken(self, numbers: Array, X: Any = None) -> "Rows":
        """These rows, with other features if `X` gives them."""
        if X is not None:
            X = as_features(X)
        else:
            X = self.X.take(numbers, axis=0) if isinstance(self.X, np.ndarray) else self.X[numbers]
        return Rows(X, self.y[numbers], None if self.weights is None else self.weights[numbers])


def folds(rows: Rows, splits: list[Split], features: FoldFeatures | None) -> Iterator[tuple[Rows, Rows]]:
    """The training rows and the held-out rows of each split."""
    for train, test in splits:
        X_train, X_test = features(train, test) if features else (None, None)
        yield rows.taken(train, X_train), rows.taken(test, X_test)


def least_squares_folds(
    rows: Rows, splits: list[Split], tol: float, scores_squares: bool
) -> Iterator[tuple[Rows, Rows]]:
    """As `folds`. The held-out rows are replaced too if their score depends only on squared errors."""
    if rows.X.size < max(LEAST_ENTRIES, ENTRIES_PER_MOMENT * rows.X.shape[1] ** 2) or not _are_k_fold(splits):
        yield from folds(rows, splits, None)
        return
    X, noise = Matrix(rows.X), error(1.0, len(rows.y)) / max(tol / 2, 1e-30)
    X.keep_dense()
    weights = np.ones(X.n) if rows.weights is None else rows.weights / rows.weights.max()
    y = rows.y * 1.0  # The compiled sum takes a contiguous array of floats.
    parts = [second_moments(X, y, weights[test], test) for _, test in splits]
    for at, (train, test) in enumerate(splits):
        few = _with_moments(sum(parts[:at] + parts[at + 1 :], 0 * parts[at]), noise)
        held_out = _with_moments(parts[at]) if few and scores_squares and len(test) > 1 else None
        yield few or rows.taken(train), held_out or rows.taken(test)


def _are_k_fold(splits: list[Split]) -> bool:
    """Whether each fold trains on just the rows that the others hold out."""
    if len(splits) < 2:
        return False
    counts = np.bincount(np.concatenate([test for _, test in splits]))
    return all(np.array_equal(np.bincount(np.concatenate(split)), counts) for split in splits)


def _with_moments(sums: Array, noise: float = 0.0) -> Rows | None:
    """Rows with these moments: the mean, plus and minus each row of the covariance's Cholesky factor.

    Rows to fit to come with `noise`, the moments' rounding error over the relative error that a fit may have.
    They are None if the unpenalised fit, which is the most sensitive, would have more.
    """
    with np.errstate(all="ignore"):
        means, squares = sums[-1, :-1] / sums[-1, -1], sums.diagonal()[:-1] / sums[-1, -1]
        covariance = sums[:-1, :-1] / sums[-1, -1] - np.outer(means, means)
    if not np.isfinite(squares).all() or (noise and (covariance.diagonal() < LEAST_VARIANCE * squares).any()):
        return None
    sizes = np.sqrt(np.where(squares > 0, squares, 1.0))
    relative = covariance / np.outer(sizes, sizes)
    upper, order, rank, _ = lapack.dpstrf(relative[:-1, :-1])
    upper, order = np.triu(upper[:rank]), order - 1
    factor = np.zeros((rank + 1, len(means)))
    factor[:rank, order] = upper
    factor[:rank, -1] = explained = solve_triangular(upper[:, :rank], relative[order[:rank], -1], trans="T")
    unexplained = relative[-1, -1] - explained @ explained
    if noise * (1 + np.abs(solve_triangular(upper[:, :rank], explained)).sum()) ** 2 >= unexplained:
        return None
    factor[rank, -1] = np.sqrt(unexplained)
    table = means + np.vstack([factor, -factor]) * (sizes * np.sqrt(rank + 1))
    return Rows(np.ascontiguousarray(table[:, :-1]), table[:, -1].copy(), None)
