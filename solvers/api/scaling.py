"""The columns that a solver sees in place of the user's, and the way back to a model in the user's units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from solvers.api.features import as_features
from solvers.linalg.data import Array, Features, dense
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import is_constant
from solvers.linalg.shards.array import gathered
from solvers.linalg.shards.matrix import ShardedMatrix


@dataclass(frozen=True)
class Scaling:
    """Column j becomes (xⱼ − centresⱼ)·multipliersⱼ. With `constant`, a column of ones follows the others.

    Centres change only the intercept, so they are for a model that has one. The weight of the constant
    column is an intercept that is regularized.
    """

    multipliers: Array | None = None
    centres: Array | None = None
    constant: bool = False

    def applied(self, X: Features) -> Features:
        if isinstance(X, ShardedMatrix) and (self.constant or self.multipliers is not None):
            return X.derived(self.applied, d=X.d + self.constant)
        if self.multipliers is not None:
            X = as_features(_multiplied(X, self.multipliers, self.centres))
        if not self.constant:
            return X
        ones = np.ones((X.shape[0], 1))
        if isinstance(X, np.ndarray):
            return np.hstack([X, ones])
        return as_features(sparse.hstack([X, sparse.csr_array(ones)], format="csr"))

    def restored(self, w: Array, b: Any) -> tuple[Array, Any]:
        """The weights and intercepts for the user's columns, which are the last axis of w."""
        if self.constant:
            w, b = w[..., :-1], b + w[..., -1]
        if self.multipliers is not None:
            w = w * self.multipliers
        return w, b if self.centres is None else b - w @ self.centres

    def restored_model(self, model: Any) -> Any:
        if self.multipliers is None and not self.constant:
            return model
        w, b = self.restored(model.w, model.b)
        return replace(model, w=w, b=b if np.ndim(b) else float(b))

    def start(self, w: Array) -> Array:
        """The solver's weights for a warm start in the user's units."""
        if self.multipliers is None:
            return w
        return np.divide(w, self.multipliers, out=np.zeros_like(w), where=self.multipliers > 0)


def standardizing(X: Features, weights: Array | None, intercept: bool) -> tuple[Array, Array | None]:
    """The multipliers that give each column unit variance, and the centres. A constant column gets 1.

    Only columns whose mean exceeds their deviation are centred. Over half of such a column's weight lies on
    entries that are not 0, so sparse data stay sparse. The variance of the others has no cancellation.
    """
    means, variances = _pooled_moments(X, weights) if isinstance(X, ShardedMatrix) else _moments(X, weights)
    centres = np.where(means**2 > variances, means, 0.0)
    deviations = np.sqrt(variances)
    deviations[is_constant(means, deviations)] = 1.0
    return 1 / deviations, centres if intercept and centres.any() else None


def _pooled_moments(X: ShardedMatrix, weights: Array | None) -> tuple[Array, Array]:
    totals, means, variances = map(np.array, zip(*gathered(_shard_moments, X, weights), strict=True))
    shares = totals / totals.sum()
    mean = means[0] + shares @ (means - means[0])
    return mean, shares @ (variances + (means - mean) ** 2)


def _shard_moments(X: Matrix, weights: Array | None) -> tuple[float, Array, Array]:
    return X.n if weights is None else weights.sum(), *_moments(X.source, weights)


def _moments(X: Features, weights: Array | None) -> tuple[Array, Array]:
    """Each column's mean and variance."""
    shares = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    means = shares @ X
    variances = _mean_squares(X, shares) - means**2
    (far,) = np.nonzero(means**2 > variances)
    if len(far):
        columns = dense(X.take(far, axis=1) if isinstance(X, np.ndarray) else X[:, far])
        columns -= (first := columns[0].copy())  # A constant column is now exactly 0.
        columns -= (rest := shares @ columns)
        means[far], variances[far] = first + rest, _mean_squares(columns, shares)
    return means, variances


def _mean_squares(X: Features, shares: Array) -> Array:
    if isinstance(X, np.ndarray):
        return np.asarray(np.einsum("i,ij,ij->j", shares, X, X))
    return np.asarray(shares @ sparse.csr_array((X.data**2, X.indices, X.indptr), shape=X.shape))


def _multiplied(X: Features, multipliers: Array, centres: Array | None) -> Features:
    if isinstance(X, np.ndarray):
        moved = X.astype(np.float64) if centres is None else X - centres
        return np.multiply(moved, multipliers, out=moved)
    if centres is not None:
        X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(centres[None])
    return sparse.csr_array((X.data * multipliers[X.indices], X.indices, X.indptr), shape=X.shape)
