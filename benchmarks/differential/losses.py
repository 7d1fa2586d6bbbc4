"""The losses of the linear problems. Each `Term` here gives one value a row."""

from itertools import permutations
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.differential.exact import ZERO, exact, log_sum_exp, positive, softplus
from benchmarks.differential.linear_model import Term
from solvers.linalg.data import Array


def mean(loss: Term, weights: Array) -> Term:
    return Term(
        lambda f: loss.convex(f) @ (weights / weights.sum()),
        lambda f: loss.exact(f)[weights > 0] @ exact(weights[weights > 0]) / exact(weights).sum(),
    )


def hinge(y: Array) -> Term:
    return Term(lambda f: cp.pos(1 - cp.multiply(y, f)), lambda f: positive(1 - exact(y) * f))


def squared_hinge(y: Array) -> Term:
    return Term(lambda f: cp.square(hinge(y).convex(f)), lambda f: hinge(y).exact(f) ** 2)


def logistic(y: Array) -> Term:
    return Term(lambda f: cp.logistic(-cp.multiply(y, f)), lambda f: softplus(-exact(y) * f))


def poisson(y: Array) -> Term:
    return Term(lambda f: cp.exp(f) - cp.multiply(y, f), lambda f: np.exp(f) - exact(y) * f)


def squares(y: Array, factor: float = 0.5) -> Term:
    return Term(lambda f: factor * cp.square(f - y), lambda f: exact(factor) * (f - exact(y)) ** 2)


def huber(y: Array, delta: float) -> Term:
    def value(f: Array) -> Array:
        r, edge = np.abs(f - exact(y)), exact(delta)
        return np.where(r <= edge, r * r / 2, edge * (r - edge / 2))

    return Term(lambda f: cp.huber(f - y, delta) / 2, value)


def insensitive(y: Array, epsilon: float) -> Term:
    return Term(
        lambda f: cp.pos(cp.abs(f - y) - epsilon), lambda f: positive(np.abs(f - exact(y)) - exact(epsilon))
    )


def pinball(y: Array, quantile: float) -> Term:
    return Term(
        lambda f: cp.maximum(quantile * (y - f), (quantile - 1) * (y - f)),
        lambda f: np.maximum(exact(quantile) * (exact(y) - f), (exact(quantile) - 1) * (exact(y) - f)),
    )


def softmax(y: Array) -> Term:
    truth = np.eye(y.max() + 1)[y]
    return Term(
        lambda f: cp.log_sum_exp(f, axis=1) - cp.sum(cp.multiply(truth, f), axis=1),
        lambda f: np.array([log_sum_exp(row) - row[label] for row, label in zip(f, y, strict=True)]),
    )


def worst_pair(y: Array, delta: Any = None) -> Term:
    """The multiclass and multilabel hinge, with Δ[predicted, true]."""
    truth = y if y.ndim == 2 else np.eye(y.max() + 1)[y]
    K = truth.shape[1]
    delta = 1 - np.eye(K) if delta is None else np.array(delta)
    pairs = [(z, c, truth[:, z] > truth[:, c]) for z, c in permutations(range(K), 2)]

    def convex(f: Any) -> Any:
        return cp.maximum(
            0, *(cp.multiply(counts, delta[c, z] + f[:, c] - f[:, z]) for z, c, counts in pairs)
        )

    def value(f: Array) -> Array:
        pieces = [np.where(counts, exact(delta[c, z]) + f[:, c] - f[:, z], ZERO) for z, c, counts in pairs]
        return positive(np.max(pieces, axis=0))

    return Term(convex, value)
