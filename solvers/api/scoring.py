"""scikit-learn's common scorers, for every λ of a path at once.

Each takes the decision scores as an array of λ × rows, or of λ × classes × rows, with the held-out labels
and weights that sum to 1. Labels are positions in `classes_`. It returns a score for each λ.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import special

from solvers.linalg.data import Array

Scorer: TypeAlias = Callable[[Array, Array, Array], Array]

#: scikit-learn clips probabilities at the machine's epsilon.
LARGEST_LOG_LOSS = -np.log(np.finfo(np.float64).eps)


def accuracy(scores: Array, y: Array, weights: Array) -> Array:
    predicted = scores > 0 if scores.ndim == 2 else scores.argmax(axis=1)
    return np.asarray((predicted == y) @ weights)


def balanced_accuracy(scores: Array, y: Array, weights: Array) -> Array:
    totals = np.bincount(y, weights)
    return accuracy(scores, y, weights / totals[y] / np.count_nonzero(totals))


def neg_log_loss(scores: Array, y: Array, weights: Array) -> Array:
    """With several classes, the scores are log-probabilities but for a constant in each row."""
    if scores.ndim == 2:
        losses = np.multiply(scores, 1.0 - 2.0 * y)
        np.log1p(np.exp(np.minimum(losses, LARGEST_LOG_LOSS, out=losses), out=losses), out=losses)
    else:
        odds = scores - scores[:, y, np.arange(len(y))][:, None]
        losses = np.log(np.exp(np.minimum(odds, LARGEST_LOG_LOSS, out=odds), out=odds).sum(axis=1))
    return np.asarray(-(np.minimum(losses, LARGEST_LOG_LOSS, out=losses) @ weights))


def roc_auc(scores: Array, y: Array, weights: Array) -> Array:
    """For two classes. A tie counts as half, and the area is NaN if a class is absent."""
    positive, areas = y == 1, np.full(len(scores), np.nan)
    if positive.any() and not positive.all():
        ups, downs = weights[positive], weights[~positive]
        for at, (high, low) in enumerate(zip(scores[:, positive], scores[:, ~positive], strict=True)):
            order = low.argsort()
            low, below = low[order], np.append(0.0, downs[order].cumsum())
            beaten = below[low.searchsorted(high)] + below[low.searchsorted(high, "right")]
            areas[at] = beaten @ ups / (2 * ups.sum() * below[-1])
    return areas


def neg_mean_squared_error(predicted: Array, y: Array, weights: Array) -> Array:
    errors = predicted - y
    return np.asarray(-(np.square(errors, out=errors) @ weights))


def neg_root_mean_squared_error(predicted: Array, y: Array, weights: Array) -> Array:
    return np.asarray(-np.sqrt(-neg_mean_squared_error(predicted, y, weights)))


def neg_mean_absolute_error(predicted: Array, y: Array, weights: Array) -> Array:
    return np.asarray(-(np.abs(predicted - y) @ weights))


def r2(predicted: Array, y: Array, weights: Array) -> Array:
    """As in scikit-learn, it is NaN for one row, and 1 or 0 for constant targets."""
    errors = -neg_mean_squared_error(predicted, y, weights)
    if not np.ptp(y):
        return np.where(len(y) > 1, errors == 0, np.nan)
    return np.asarray(1 - errors / ((y - y @ weights) ** 2 @ weights))


def neg_mean_poisson_deviance(scores: Array, y: Array, weights: Array) -> Array:
    """The scores are the logarithms of the predicted means."""
    constant = (special.xlogy(y, y) - y) @ weights
    with np.errstate(over="ignore"):
        return np.asarray(-2 * (np.exp(scores) @ weights - scores @ (y * weights) + constant))


CLASSIFICATION: dict[str, Scorer] = {
    scorer.__name__: scorer for scorer in (accuracy, balanced_accuracy, neg_log_loss, roc_auc)
}
REGRESSION: dict[str, Scorer] = {
    scorer.__name__: scorer
    for scorer in (neg_mean_squared_error, neg_root_mean_squared_error, neg_mean_absolute_error, r2)
}
#: These depend on the held-out rows only through their means and covariances.
OF_SQUARED_ERRORS = ("neg_mean_squared_error", "neg_root_mean_squared_error", "r2")
