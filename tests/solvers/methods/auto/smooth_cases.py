"""Problems with a smooth loss and their optima by Clarabel, for each form of the Newton engine."""

from functools import cache

import cvxpy as cp
import numpy as np

import riskbench
from tests.support import clarabel

LOSSES = ["logistic", "squared_hinge", "least_squares", "huber", "softmax"]


L1_RATIOS = {"l2": 0.0, "l1": 1.0, "elastic_net": 0.5}


@cache
def examples(loss, n=150, d=30):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(n, d)) + 1) * (rng.random((n, d)) < 0.3) * 2.0 ** rng.integers(-2, 3, d)
    X[:, 1], X[:, 2] = X[:, 0], 0.0
    t = X[:, :6] @ rng.normal(size=6) + rng.normal(size=n)
    y = {"softmax": np.digitize(t, np.quantile(t, [0.2, 0.6])), "least_squares": t + 9, "huber": 3 * t}
    return X, y.get(loss, np.where(t > np.quantile(t, 0.7), 1.0, -1.0)), rng.uniform(0.2, 2, n)


@cache
def optimum(loss, regularizer, intercept, lam, shape=(), factors=None):
    X, y, weights = examples(loss, *shape)
    K = 3 if loss == "softmax" else 1
    W, b = cp.Variable((X.shape[1], K)), cp.Variable((1, K))
    F = X @ W + (np.ones((len(y), 1)) @ b if intercept else 0)
    if loss == "softmax":
        values = cp.log_sum_exp(F, axis=1) - cp.sum(cp.multiply(np.eye(K)[y], F), axis=1)
    else:
        margins, residuals = cp.multiply(y, F[:, 0]), F[:, 0] - y
        values = {
            "logistic": cp.logistic(-margins),
            "squared_hinge": cp.square(cp.pos(1 - margins)),
            "least_squares": cp.square(residuals) / 2,
            "huber": cp.huber(residuals) / 2,
        }[loss]
    ratio = L1_RATIOS[regularizer]
    each = cp.sum(ratio * cp.abs(W) + (1 - ratio) / 2 * cp.square(W), axis=1)
    penalty = cp.sum(each) if factors is None else np.array(factors) @ each
    return clarabel(lam * penalty + weights @ values / weights.sum())


def arguments(loss, regularizer, intercept, storage, shape=()):
    X, y, weights = examples(loss, *shape)
    options = {"problem": loss, "regularizer": regularizer, "intercept": intercept, "sample_weight": weights}
    return storage(X), y, options


def true_objective(result, X, y, options):
    """By the problem's own plain formulas, where the engine reports its own."""
    given = {"w0": result.w, "lam": result.lam, "max_iterations": 0, "solver": "fista"}
    return riskbench.solve(X, y, **options | given).objective
